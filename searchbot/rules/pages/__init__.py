"""What the rules say about a page."""
