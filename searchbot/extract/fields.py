"""The values that the profile's fields select in a page."""

from collections.abc import Iterator, Sequence
from copy import copy

from turbohtml import Document, Element, Node

from searchbot.extract.dates import written_date
from searchbot.extract.metadata import language_in
from searchbot.extract.result import Extracted
from searchbot.extract.visible_text import INVISIBLE, one_line, visible_lines
from searchbot.rules.pages.categories import MAX_VALUE_LENGTH, MAX_VALUES
from searchbot.rules.pages.regions import DocumentField, PageField


def add_fields(page: Extracted, document: Document, fields: Sequence[PageField]) -> None:
    """Of several entries for one field of the document, the first that finds a usable value decides."""
    # The language comes first, since dates are read in it.
    for position, field in sorted(enumerate(fields), key=lambda entry: entry[1].fills != "language"):
        if not (values := _values(document, field)):
            continue
        page.meta[field.tag] = values
        if field.fills and field.fills not in page.filled_by and (value := _usable(values, field.fills, page.language)):
            if field.fills == "title":
                page.full_title, page.untitled = page.full_title or page.title, False
            setattr(page, field.fills, value)
            page.filled_by[field.fills] = position


def _usable(values: list[str], name: DocumentField, language: str | None) -> str | None:
    if name in ("published", "modified"):
        return next(filter(None, (written_date(value, language) for value in values)), None)
    return next(filter(None, map(language_in, values)), None) if name == "language" else values[0]


def _values(document: Document, field: PageField) -> list[str]:
    values: dict[str, None] = {}
    for text in _texts(document, field):
        if value := one_line(text)[:MAX_VALUE_LENGTH]:
            values[value] = None
            if len(values) == MAX_VALUES:
                break
    return list(values)


def _texts(document: Document, field: PageField) -> Iterator[str]:
    found = document.select(field.css) if field.css else document.xpath(field.xpath or "")
    if isinstance(found, list):
        yield from (node if isinstance(node, str) else _text(node, field.attribute) for node in found)
    elif found == found:  # not NaN, which number() gives for what is missing
        yield found if isinstance(found, str) else str(found).lower().removesuffix(".0")


def _text(node: Node, attribute: str | None) -> str:
    if not isinstance(node, Element):
        return getattr(node, "data", None) or node.text
    if attribute:
        return node.attr(attribute) or ""
    return " ".join(visible_lines(copy(node).remove(INVISIBLE) if node.select_one(INVISIBLE) else node))
