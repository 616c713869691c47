"""What the rules say about a URL."""
