"""A page's text without its boilerplate. docs/extraction.md explains the method."""

from searchbot.extract.main_text.page import PageText, page_text

__all__ = ["PageText", "page_text"]
