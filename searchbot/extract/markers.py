"""Markup with which sites steer site-search products."""

import re
from collections.abc import Iterator

from turbohtml import Document, Text

from searchbot.extract.trim import blank_text
from searchbot.extract.visible_text import visible_lines
from searchbot.rules.pages.regions import Span

_NO_WORDS = "div.nospy, div.nospytext"
_ELASTIC = "[data-elastic-exclude], [data-elastic-include]"
_GOOGLE = re.compile(r"<!--\s*google(off|on)\s*:\s*(\w+)\s*-->", re.IGNORECASE)
# These two start with a rare character, which is quick to find.
_GOOGLEOFF = re.compile(rb"!--\s*(?i:googleoff)")
_SERVER_CODE_START = re.compile(rb"%(?<=<%)")
_SERVER_CODE = re.compile(r"<%(?:[^%<]|%(?!>)|<(?!%))*+%>")


def has_source_markers(body: bytes) -> bool:
    """A quick look that spares most pages the second parse. UTF-16 hides the markers from it."""
    return b"\0" in body[:4] or bool(_SERVER_CODE_START.search(body) or _GOOGLEOFF.search(body))


def without_source_markers(source: str) -> str:
    """Server code that leaked into the page, and what googleoff comments keep out of the index."""
    source = _SERVER_CODE.sub(" ", source)
    pieces, position = [], 0
    for start, stop, _ in _switched_off(source, "all"):
        pieces += [source[position:start], re.sub(r"(?i)<(a|area)(?=\s)", r"<\1 spy=ignore", source[start:stop])]
        position = stop
    source = "".join(pieces) + source[position:]
    return blank_text(source, [*_switched_off(source, "all"), *_switched_off(source, "index")])


def without_snippets(source: str) -> str:
    return blank_text(source, _switched_off(source, "snippet"))


def has_abstract_markers(source: str, document: Document) -> bool:
    return any(_switched_off(source, "snippet")) or document.select_one("div.nospyabstract") is not None


def has_unquotable_text(document: Document, opening: str) -> bool:
    """Most such text is boilerplate that has gone already, and then the page need not be read a second time."""
    marked = document.select("[data-nosnippet]:not([data-nosnippet] *)")
    return any(line[:100] in opening for element in marked for line in visible_lines(element))


def remove_marked_text(document: Document) -> list[str]:
    """Returns the lines that data-elastic-include asks for."""
    if document.select_one(f"{_NO_WORDS}, {_ELASTIC}") is None:
        return []
    for element in document.select(_NO_WORDS):
        element.text = " "
    for excluded in document.select("[data-elastic-exclude]:not([data-elastic-exclude] *)"):
        for node in excluded.descendants:
            nearest = node.parent.closest(_ELASTIC) if isinstance(node, Text) and node.parent else None
            if isinstance(node, Text) and nearest and "data-elastic-exclude" in nearest.attrs:
                node.data = " "
    included = document.select("[data-elastic-include]:not([data-elastic-include] *)")
    return [line for element in included for line in visible_lines(element.remove("script, style"))]


def _switched_off(source: str, flag: str) -> Iterator[Span]:
    start = None
    for comment in _GOOGLE.finditer(source):
        switch, subject = comment[1].lower(), comment[2].lower()
        if switch == "off" and subject == flag and start is None:
            start = comment.start()
        elif switch == "on" and subject in (flag, "all") and start is not None:
            yield Span(start, comment.end())
            start = None
    if start is not None:
        yield Span(start, len(source), closed=False)
