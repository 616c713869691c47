"""What the user configured, and whether it is valid."""
