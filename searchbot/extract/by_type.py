"""Chooses the reader for a body."""

from searchbot.extract.html_page import extract_html
from searchbot.extract.result import Extracted
from searchbot.rules.regions import TextRules


def extract_by_type(body: bytes, content_type: str, url: str, rules: TextRules) -> Extracted:
    return extract_html(body, content_type, url, rules)
