"""When runs and visits are due."""
