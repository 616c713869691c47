"""Java's regular expressions, and finding the lines that may match a URL."""
