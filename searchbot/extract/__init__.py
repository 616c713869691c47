"""Bytes in; title, text, meta tags and links out. Pure."""
