"""Readers for the formats of Microsoft Office."""
