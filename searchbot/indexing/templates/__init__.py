"""What a site repeats on its pages, and how it is taken out of them. docs/extraction.md explains the method."""
