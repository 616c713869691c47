"""Text in the markup that no visitor reads as words: line numbers, icons' names and the labels of permalinks."""

import re

from turbohtml import Document, Element

from searchbot.extract.visible_text import HEADINGS

_ICON = (
    "[class*=material- i]"
    ":is(.material-icons, .material-icons-outlined, .material-symbols-outlined, .material-symbols-rounded)"
)
_UNSEEN = (
    "[aria-hidden=true], [class*=sr-only], [class*=visually i][class*=hidden i], [class*=screen-reader], [class*=icon]"
)
_PERMALINK_LABEL = re.compile(r"(?i)\W*(perma(nent )?link|(direct |copy |anchor )?link|anchor)( (to|for) .*)?\W*")
_CODE = "pre, code, div.line"
_GUTTER = (
    "[class*=ln i]:is(.ln, .lnt, .lnr, .hljs-ln-numbers), .gutter, "
    "[class*=line i]:is([class*=lineno i], [class*=num i])"
)
_LETTER = re.compile(r"\w")
_NUMBERS = re.compile(r"\s*\d[\d\s.:|]*")


def remove_decorations(document: Document) -> None:
    """The elements stay, since a section's anchor may be one of them."""
    for icon in document.select(_ICON):
        if re.fullmatch(r"\s*[a-z0-9_]+\s*", icon.text):
            icon.clear()
    for tag in sorted(HEADINGS):
        for heading in document.select(tag):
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
        if not _LETTER.search(link.text):  # such as "¶", which most are
            continue
        is_label = link.matches(_UNSEEN) or (link.matches("[href^='#']") and _PERMALINK_LABEL.fullmatch(link.text))
        for label in [link] if is_label else link.select(_UNSEEN):
            if _LETTER.search(label.text) and _LETTER.search(_text_beside(label, heading)):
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
