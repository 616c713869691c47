"""The sections of an HTML page: its headings and definition terms that a link can point at."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from turbohtml import Element, Node, Text

from searchbot.document import Section
from searchbot.extract.visible_text import HEADINGS, Box, Outline

MAX_ANCHOR_LENGTH = 300

_TITLES = HEADINGS | {"dt"}
_SECTION_TAGS = frozenset({"section", "article", "details", "dd", "li"})
_ASIDES = frozenset({"nav", "aside", "footer"})  # what follows one is never its heading's text
_MAX_LABEL_LENGTH = 30  # of what stands beside a heading and is not its text, such as "Step 1" or "[edit]"
_MAX_EMPTY_NODES = 8  # looked at before a heading
_ANCHORS = "[id], a[name]"


def find_sections(outline: Outline, kept: Sequence[bool]) -> list[Section]:
    """In the text that the kept blocks make, one a line."""
    titles = [box for box in outline.boxes if box.tag in _TITLES and kept[box.start]]
    if not titles:
        return []
    lengths = (len(block) + 1 if is_kept else 0 for block, is_kept in zip(outline.blocks, kept, strict=True))
    offsets = [0, *accumulate(lengths)]
    sections: dict[str, Section] = {}
    for title, stop in zip(titles, _stops(titles, outline.boxes, offsets), strict=True):
        # A browser goes to the first element with an id.
        for anchor in _anchors(title, stop, outline.boxes, offsets):
            if anchor and anchor not in sections and len(anchor) <= MAX_ANCHOR_LENGTH and anchor.isprintable():
                # A heading whose end tag is missing holds the text after it too.
                title_end = offsets[title.stop if title.stop - title.start <= 2 else title.start + 1] - 1
                sections[anchor] = Section(offsets[title.start], title_end, offsets[stop] - 1, anchor)
                break
    return list(sections.values())


def _stops(titles: list[Box], boxes: list[Box], offsets: list[int]) -> list[int]:
    """The block after each section. It ends with its container, or at the next title of its rank in that container."""
    stops: list[int] = []
    unfinished: list[int] = []
    for number, title in enumerate(titles):
        container = boxes[title.parent] if title.tag == "dt" else _container(title, boxes, offsets)
        while unfinished:
            earlier = titles[last := unfinished[-1]]
            if stops[last] > title.start:
                if earlier.start < container.start or not _ends(title, earlier):
                    break
                stops[last] = title.start
            unfinished.pop()
        stops.append(container.stop)
        unfinished.append(number)
    return stops


def _ends(title: Box, earlier: Box) -> bool:
    if earlier.stop > title.start:
        return False
    return earlier.tag == "dt" or (title.tag != "dt" and title.tag <= earlier.tag)


def _container(heading: Box, boxes: list[Box], offsets: list[int]) -> Box:
    """The innermost box that holds the heading's text too."""
    index = heading.parent
    while index:
        box = boxes[index]
        following = offsets[box.stop] - offsets[heading.stop]
        if box.tag in _ASIDES:
            break
        if box.tag not in ("header", "hgroup") and following > (0 if box.tag in _SECTION_TAGS else _MAX_LABEL_LENGTH):
            break
        index = box.parent
    return boxes[index]


def _anchors(title: Box, stop: int, boxes: list[Box], offsets: list[int]) -> Iterator[str]:
    """Those that lead to a title, the likeliest to be meant for it first."""
    yield title.id
    outermost = title
    while outermost.parent:
        box = boxes[outermost.parent]
        if box.stop > stop or offsets[title.start] - offsets[box.start] > _MAX_LABEL_LENGTH:
            break
        yield box.id
        outermost = box
    assert title.element, "only the page's own box has none"
    yield from map(_name, sorted(title.element.select(_ANCHORS), key=lambda inner: not inner.text))
    yield from _anchors_before(title.element)


def _anchors_before(element: Element) -> Iterator[str]:
    """Of the empty elements between the text before it and the element, and of a link around it."""
    node: Node = element
    for _ in range(_MAX_EMPTY_NODES):
        if (previous := node.previous_sibling) is None:
            if not isinstance(parent := node.parent, Element):
                return
            if parent.tag == "a":
                yield _name(parent)
            node = parent
            continue
        node = previous
        if isinstance(node, Text | Element) and node.text.strip():
            return
        if isinstance(node, Element):
            # An element that a rule emptied still holds a space, and its id may repeat the words that were removed.
            empty = [inner for inner in (node, *node.select(_ANCHORS)) if inner.tag == "a" or not inner.text]
            yield from map(_name, reversed(empty))


def _name(element: Element) -> str:
    return (element.tag == "a" and element.attr("name")) or element.attr("id") or ""
