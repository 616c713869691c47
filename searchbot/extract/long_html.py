"""A page with more markup than fits in memory: its beginning gives the text, and the rest only links."""

import re
from collections.abc import Sequence

import turbohtml
from turbohtml import Document

from searchbot.extract.links import add_links
from searchbot.extract.result import Extracted

# Tags are counted, not bytes: they take the memory, and much text may follow a large picture or script.
MAX_TAGS = 500_000
MAX_LATER_LINKS = 200_000

_SAMPLE_BYTES = 100_000
_HIGH_BYTES = bytes(range(0x80, 0x100))
_NOT_ASCII = re.compile(rb"[\x80-\xff].{0,%d}" % _SAMPLE_BYTES, re.DOTALL)
_REFERENCE = re.compile("href|src", re.IGNORECASE)


def has_too_many_tags(body: bytes) -> bool:
    return len(body) > MAX_TAGS and body.count(b"<") > MAX_TAGS


def sample_for_encoding(body: bytes) -> bytes:
    """The head, and the first bytes that are not ASCII, wherever they are. It ends between characters."""
    head = body[: max(body.rfind(b"<", 0, _SAMPLE_BYTES), 0)]
    telling = _NOT_ASCII.search(body, len(head))
    return head + (telling[0].rstrip(_HIGH_BYTES) if telling else b"")


def split_at_tags(source: str) -> list[str]:
    """Parts of up to MAX_TAGS tags. A comment, script or style sheet counts as one, and stays whole."""
    tag = r"<(?:!--.*?(?:-->|\Z)|script\b.*?(?:</script|\Z)|style\b.*?(?:</style|\Z))?"
    return re.findall(rf"(?is)(?!\Z)[^<]*+(?:{tag}[^<]*+){{0,{MAX_TAGS}}}+", source)


def add_later_links(page: Extracted, beginning: Document, later_parts: Sequence[str], url: str, encoding: str) -> None:
    """If they are too many, the last ones count, since a pager or footer stands there."""
    base = element.html if (element := beginning.select_one("base[href]")) else ""
    links: list[str] = []
    for source in filter(_REFERENCE.search, reversed(later_parts)):
        part = Extracted()
        add_links(part, turbohtml.parse(base + source, positions=False), url, encoding)
        links = part.links + links
        if len(links) >= MAX_LATER_LINKS:
            break
    page.links = list(dict.fromkeys([*page.links, *links[-MAX_LATER_LINKS:]]))
