"""Links such as "Skip to content", which are there for keyboards and screen readers."""

import re
from itertools import compress, islice

from turbohtml import Document, Element

from searchbot.extract.visible_text import Outline

_OPENING_BLOCKS = 6  # a wiki puts its title and tagline first
_MAX_LENGTH = 150
_MAX_LINKS = 20
_WORDS = re.compile(r"\s*(skip|jump) (to|over|past|navigation)\b", re.IGNORECASE)
_LABEL = re.compile(r"(skip|jump) to:.{,40}$", re.IGNORECASE)  # before links that are single words
_NAME = re.compile("skip|jump-?(link|to)|sr-only|screen-?reader|visually-?hidden|assistive", re.IGNORECASE)
_TARGET = re.compile(r"#(main|content|main[-_]?content|inhalt)", re.IGNORECASE)


def skip_links(document: Document, outline: Outline, kept: list[bool]) -> list[int]:
    """Which of the first kept blocks hold nothing but such links."""
    found = []
    for index in islice(compress(range(len(kept)), kept), _OPENING_BLOCKS):
        block = outline.blocks[index]
        if outline.link_shares[index] > 0.5 and _LABEL.match(block):
            found.append(index)
        elif outline.link_shares[index] and len(block) < _MAX_LENGTH:
            rest = "".join(block.split())
            for link in (outline.boxes[outline.owners[index]].element or document).select("a[href*='#']")[:_MAX_LINKS]:
                if _is_skip_link(link, is_first=index == 0):
                    rest = rest.replace("".join(link.text.split()), "", 1)
            if rest != "".join(block.split()) and not any(map(str.isalnum, rest)):
                found.append(index)
    return found


def _is_skip_link(link: Element, is_first: bool) -> bool:
    """Words tell only in English. Names and targets tell in any language."""
    return bool(
        _WORDS.match(link.text)
        or _NAME.search(link.attr("class") or "")
        or (is_first and _TARGET.fullmatch(link.attr("href") or ""))
    )
