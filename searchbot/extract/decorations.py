"""Text in the markup that no visitor reads as words: line numbers, icons' names and the labels of permalinks."""

import re

from turbohtml import Document, Element

_HEADING = "h1, h2, h3, h4, h5, h6"
_ICON = ".material-icons, .material-icons-outlined, .material-symbols-outlined, .material-symbols-rounded"
_UNSEEN = (
    "[aria-hidden=true], [class*=sr-only], [class*=visually i][class*=hidden i], [class*=screen-reader], [class*=icon]"
)
_PERMALINK_LABEL = re.compile(r"(?i)\W*(perma(nent )?link|(direct |copy |anchor )?link|anchor)( (to|for) .*)?\W*")
_CODE = "pre, code, div.line"
_GUTTER = ".ln, .lnt, .lnr, .gutter, .hljs-ln-numbers, [class*=lineno i], [class*=line i][class*=num i]"
_NUMBERS = re.compile(r"\s*\d[\d\s.:|]*")


def remove_decorations(document: Document) -> None:
    """The elements stay, since a section's anchor may be one of them."""
    for icon in document.select(_ICON):
        if re.fullmatch(r"\s*[a-z0-9_]+\s*", icon.text):
            icon.clear()
    for heading in document.select(_HEADING):
        _remove_permalink_labels(heading)
    if document.select_one(_CODE) is not None:
        for gutter in document.select(_GUTTER):
            if _NUMBERS.fullmatch(gutter.text) and _stands_beside_code(gutter):
                gutter.clear()


def _remove_permalink_labels(heading: Element) -> None:
    """The link stands in the heading, or just after it."""
    links = heading.select("a[href*='#']")
    after = heading.next_sibling
    if isinstance(after, Element) and after.matches("a[href^='#']"):
        links.append(after)
    for link in links:
        is_label = link.matches(_UNSEEN) or (link.matches("[href^='#']") and _PERMALINK_LABEL.fullmatch(link.text))
        for label in [link] if is_label else link.select(_UNSEEN):
            if re.search(r"\w", label.text) and re.search(r"\w", _text_beside(label, heading)):
                label.clear()


def _text_beside(label: Element, heading: Element) -> str:
    return heading.text.replace(label.text, "", 1)


def _stands_beside_code(gutter: Element) -> bool:
    """A block of code may have such a class itself, and hold nothing but a number."""
    if gutter.tag in ("pre", "code") or not isinstance(parent := gutter.parent, Element):
        return False
    if parent.closest(_CODE):
        return True
    if gutter.tag == "td":
        return parent.select_one("pre, code") is not None
    return gutter.select_one("pre") is None and parent.select_one(":scope > pre") is not None
