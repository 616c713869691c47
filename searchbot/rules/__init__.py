"""What the rules say about a URL or page, and which line says so. Pure."""
