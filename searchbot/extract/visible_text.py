"""The words that a reader sees: blocks of text and the boxes that enclose them, from one walk over the tree."""

import re
from typing import NamedTuple

from turbohtml import Element, Node, Text

# Some hidden parts do get shown: tabs, folded panels, and what React streams in after the rest of the page.
INVISIBLE = (
    "head, title, script, style, template, applet, noframes, noembed, svg, textarea, datalist, rt, rp, "
    "iframe:not([srcdoc]), span.mw-editsection, "
    "[hidden]:not([hidden=until-found], [role=tabpanel], [role=region], div[id^='S:'])"
)
BLOCKS = frozenset(
    "address article aside blockquote br button caption center dd details dialog dir div dl dt fieldset figcaption "  # noqa: SIM905
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr label legend li main menu nav ol optgroup option p pre "
    "search section select summary table td th tr ul".split()
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_MORE_THAN_TEXT = ":not(span, code, b, i, em, strong, var)"
_MAX_PIECES = 1_000_000  # more words or lines than a document holds, and each takes memory
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\ufeff\ufdd0-\ufdef]")
_WORD_END = re.compile(r"[^\W\d_]{3}")  # either end; units and chemical elements are shorter
_PERMALINK_MARK = re.compile("[¶#§🔗⚓\u200b\ue000-\uf8ff]\ufe0f?")


class Box(NamedTuple):
    """A block element, which holds the blocks from `start` up to `stop`."""

    tag: str
    classes: str = ""
    id: str = ""
    role: str = ""
    parent: int = 0
    start: int = 0
    stop: int = 0
    element: Element | None = None


_PAGE = Box("body")
_new_tuple = tuple.__new__  # a NamedTuple's own constructor takes twice as long


def one_line(text: str) -> str:
    if "  " not in (line := text.strip().replace("\n", " ")) and line.isprintable():  # no other space is printable
        return line
    line = " ".join(line.split(maxsplit=_MAX_PIECES)[:_MAX_PIECES])
    return line if line.isprintable() else " ".join(_UNPRINTABLE.sub("", line).split())


def split_lines(text: str) -> list[str]:
    return text.split("\n", _MAX_PIECES)[:_MAX_PIECES]


def tidy_lines(text: str) -> list[str]:
    return list(filter(None, map(one_line, split_lines(text))))


def visible_lines(root: Node) -> list[str]:
    """The caller has removed what is INVISIBLE."""
    return [line for block in Outline(root).blocks for line in block.split("\n")]


class Outline:
    """The caller has removed what is INVISIBLE."""

    def __init__(self, root: Node) -> None:
        self.blocks: list[str] = []  # one line each, unless preformatted
        self.owners: list[int] = []  # each block's innermost box
        self.link_shares: list[float] = []  # how much of each block is link text
        self.boxes = [_PAGE]  # those with text, in document order; the first is the whole page
        self.images: list[int] = []  # the block that each image is in or before
        self.image_texts: list[tuple[int, str]] = []  # each with the block that it is in or after
        self.inline_classes: list[str] = []  # of the inline elements that each block begins with
        self.permalinks: list[Element] = []  # whose marks were left out
        self._pieces: list[str] = []
        self._inline_classes = ""
        self._linked = 0
        preformatted = isinstance(root, Element) and root.tag == "pre"
        self._walk(root, 0, False, preformatted)
        self._end_block(0, preformatted)
        self.boxes[0] = _PAGE._replace(stop=len(self.blocks))

    def _walk(self, parent: Node, box: int, in_link: bool, preformatted: bool) -> None:
        # The parser nests at most 512 elements, which bounds the recursion.
        pieces = self._pieces
        previous_tag = ""
        for node in parent:
            if type(node) is Text:
                previous_tag, text = "", node.data
                if pieces or not text.isspace():
                    pieces.append(text)
                    if in_link:
                        self._linked += len(text.strip())
            elif type(node) is Element:
                tag = node.tag
                if tag in BLOCKS:
                    if pieces:
                        self._end_block(box, preformatted)
                    blocks, boxes = self.blocks, self.boxes
                    start, inner, inner_preformatted = len(blocks), len(boxes), preformatted or tag == "pre"
                    boxes.append(_PAGE)
                    if not in_link and (len(node) == 1 or tag == "pre") and _is_plain(node):
                        pieces.append(node.text)
                    else:
                        self._walk(node, inner, in_link, inner_preformatted)
                    if pieces:
                        self._end_block(inner, inner_preformatted)
                    if len(blocks) > start:
                        classes, id_, role = node.attr("class") or "", node.attr("id") or "", node.attr("role") or ""
                        boxes[inner] = _new_tuple(Box, (tag, classes, id_, role, box, start, len(blocks), node))
                    else:
                        boxes.pop()
                elif tag == "img":
                    self.images.append(len(self.blocks))
                    if alt := node.text.strip():
                        self.image_texts.append((len(self.blocks) - (not pieces), alt))
                    if pieces:
                        pieces.append(" ")
                else:
                    first = len(pieces)
                    self._walk(node, box, in_link or (tag == "a" and node.attr("href") is not None), preformatted)
                    if len(pieces) > first and not preformatted:
                        if not first:
                            self._inline_classes += f" {node.attr('class') or tag}"
                        if tag == "a" and len(pieces) == first + 1 and _is_permalink(node, pieces[first]):
                            self._linked -= len(pieces.pop().strip())
                            self.permalinks.append(node)
                        elif previous_tag and first and _are_apart(previous_tag, pieces[first - 1], tag, pieces[first]):
                            pieces[first] = " " + pieces[first]
                        if tag == "sup":
                            _set_note_mark_apart(node, pieces, first, in_link)
                previous_tag = tag

    def _end_block(self, box: int, preformatted: bool) -> None:
        text = "".join(self._pieces)
        if text := "\n".join(tidy_lines(text)) if preformatted else one_line(text):
            self.blocks.append(text)
            self.owners.append(box)
            self.inline_classes.append(self._inline_classes)
            self.link_shares.append(min(self._linked / len(text), 1.0) if self._linked > 0 else 0.0)
        self._pieces.clear()
        self._linked, self._inline_classes = 0, ""


def _is_plain(block: Element) -> bool:
    """Whether its text needs no walk. Highlighted code has an element for each word."""
    return block.select_one(_MORE_THAN_TEXT) is None if block.tag == "pre" else type(block[0]) is Text


def _is_permalink(link: Element, text: str) -> bool:
    return bool(_PERMALINK_MARK.fullmatch(text.strip())) and (text == "¶" or (link.attr("href") or "").startswith("#"))


def _set_note_mark_apart(raised: Element, pieces: list[str], first: int, in_link: bool) -> None:
    """A footnote's mark is no part of the word that it touches. An exponent or an ordinal's ending is."""
    mark = pieces[first]
    if mark[:1].isdigit() or (mark.isalnum() and (in_link or raised.select_one("a[href]") is not None)):
        if first and _WORD_END.fullmatch(pieces[first - 1][-3:]):
            pieces[first] = " " + pieces[first]
        if type(after := raised.next_sibling) is Text and _WORD_END.match(after.data):
            pieces.append(" ")


def _are_apart(left_tag: str, left: str, right_tag: str, right: str) -> bool:
    """Whether two touching inline elements are separate words that a style sheet holds apart."""
    last, first = left[-1:], right[:1]
    if not (last.isalnum() and first.isalnum()) or right_tag in ("sub", "sup"):
        return False
    # Editors also split single words into several spans, so it takes a sign of a new word.
    return left_tag == right_tag == "a" or last.isdigit() != first.isdigit() or (last.islower() and first.isupper())
