"""Trim, extract, route and index."""
