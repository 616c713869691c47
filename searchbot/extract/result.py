"""What extraction gives. Light to import, since the crawl's own process never parses a page."""

import msgspec

# Raise it whenever the same page and rules give another result, so that stored pages are extracted again.
EXTRACTOR_VERSION = 1

# Elasticsearch refuses to highlight a field of more than a million characters.
MAX_TEXT_LENGTH = 900_000

_HTML_TYPES = frozenset({"text/html", "application/xhtml+xml", ""})


class Extracted(msgspec.Struct, omit_defaults=True):
    title: str = ""
    headings: list[str] = []
    abstract: str = ""
    content: str = ""
    meta: dict[str, list[str]] = {}
    language: str | None = None
    published: str | None = None
    modified: str | None = None
    links: list[str] = []
    canonical: str | None = None
    matched_regions: list[int] = []  # positions in the rules that it was made with
    unclosed_regions: list[int] = []
    untitled: bool = False
    cut: bool = False


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def is_readable(content_type: str) -> bool:
    return media_type(content_type) in _HTML_TYPES
