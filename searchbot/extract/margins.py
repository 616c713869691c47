"""What the first and last lines of an HTML page's text were in its markup."""

import re
from collections.abc import Sequence

from turbohtml import Document

from searchbot.extract.visible_text import one_line, split_lines
from searchbot.rules.pages.margins import PAGER_LABEL, LineKind, margin_lines

_DATA = "dt, dd, pre, caption, th, :is(td, li):not(:only-child)"
_CONTROLS = "a[href], button, option, :is(dialog, [role=dialog]) :is(p, th, td, li)"
_PAGER = "a:is([rel~=next], [rel~=prev], [rel~=up])"
_PLAIN_PARAGRAPH = "p:not([class], [id], [role], hr + p)"
_MAX_PARAGRAPHS = 4  # at each end of the page
_MAX_ELEMENTS = 400  # of one kind, at each end of the page
_MAX_TEXT_LENGTH = 1000  # a longer cell lays the page out
_MENU_SEPARATOR = re.compile(r" [|·•] |, ")


def margin_kinds(document: Document, lines: Sequence[str]) -> str:
    """One letter for each line of the margins."""
    titles = {one_line(element.text).rstrip("¶#\u200b ") for element in document.select("h1")[:_MAX_ELEMENTS]}
    links = _lines_of(document, _CONTROLS)
    bars = (one_line(link.parent.text) for link in document.select(_PAGER)[:_MAX_ELEMENTS] if link.parent)
    links.update(bar for bar in bars if len(bar) <= _MAX_TEXT_LENGTH and PAGER_LABEL.match(bar))
    data = _lines_of(document, _DATA)
    paragraphs = _outer_paragraphs(document, sum(map(len, lines)))

    def kind_of(line: str) -> str:
        if line in titles:
            return LineKind.H1
        if line in links or _is_menu(line, links):
            return LineKind.LINKS
        return LineKind.DATA if line in data else LineKind.PARAGRAPH if line in paragraphs else LineKind.TEXT

    return "".join(map(kind_of, margin_lines(lines)))


def _lines_of(document: Document, selector: str) -> set[str]:
    """Each element's text as one line, and each line that it has in the source."""
    elements = document.select(selector)
    del elements[_MAX_ELEMENTS:-_MAX_ELEMENTS]
    texts = [text for element in elements if len(text := element.text) <= _MAX_TEXT_LENGTH or element.tag == "pre"]
    pieces = split_lines("\n".join(texts))[: 10 * _MAX_ELEMENTS]
    return set(map(one_line, {*pieces, *(text for text in texts if len(text) <= _MAX_TEXT_LENGTH)}))


def _outer_paragraphs(document: Document, text_length: int) -> set[str]:
    """The first and last paragraphs that no class, link or box of their own sets apart from the page's text."""
    paragraphs = document.select(_PLAIN_PARAGRAPH)
    del paragraphs[_MAX_PARAGRAPHS:-_MAX_PARAGRAPHS]
    boxes = {box for box in {each.parent for each in paragraphs} if box and 2 * len(box.text) > text_length}
    return {one_line(each.text) for each in paragraphs if each.parent in boxes and not each.select_one("a[href]")}


def _is_menu(line: str, links: set[str]) -> bool:
    """Such as "Languages: de | en | fr". With commas, a label makes it a property."""
    if len(line) > _MAX_TEXT_LENGTH or line.endswith((".", ":")):  # prose, which most lines are
        return False
    first, *others = _MENU_SEPARATOR.split(line)
    return bool(others) and links.issuperset([first if ", " in line else first.rpartition(":")[2].strip(), *others])
