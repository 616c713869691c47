"""The numbers of the lists and headings in an OpenDocument text."""

from collections.abc import Hashable, Iterable

from lxml import etree

from searchbot.extract.formats.numbering import Level, Numbering, whole_number

TEXT, STYLE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "style"))
_LIST, _ITEM, _HEADING = f"{TEXT}list", f"{TEXT}list-item", f"{TEXT}h"
_OUTLINE = ""  # the name under which the style of the headings is kept
_DEPTHS = range(9)


class Lists:
    """Gives each paragraph its label, in the order of reading."""

    def __init__(self, stylesheets: Iterable[etree._Element]) -> None:
        self._levels: dict[str, dict[int, Level]] = {}
        self._unnumbered: set[str | None] = set()  # paragraph styles
        for sheet in stylesheets:
            for style in sheet.iter(f"{TEXT}list-style", f"{TEXT}outline-style"):
                name = _OUTLINE if style.tag == f"{TEXT}outline-style" else style.get(f"{STYLE}name", "?")
                self._levels[name] = _levels(style)
            self._unnumbered |= {
                each.get(f"{STYLE}name") for each in sheet if each.get(f"{STYLE}list-style-name") == ""
            }
        self._numbering = Numbering()
        self._keys: dict[Hashable, Hashable] = {}  # of the lists so far: by element, by id and by style

    def next_label(self, paragraph: etree._Element) -> str:
        item = paragraph.getparent()
        if item is not None and item.tag == _ITEM and (lists := list(item.iterancestors(_LIST))):
            return self._item_label(item, lists) if item[0] is paragraph else ""
        if paragraph.tag != _HEADING or paragraph.get(f"{TEXT}is-list-header") == "true":
            return ""
        levels = {} if paragraph.get(f"{TEXT}style-name") in self._unnumbered else self._levels.get(_OUTLINE, {})
        return self._numbering.next_label(_OUTLINE, levels, whole_number(paragraph.get(f"{TEXT}outline-level"), 1) - 1)

    def _item_label(self, item: etree._Element, lists: list[etree._Element]) -> str:
        top, depth = lists[-1], len(lists) - 1
        style = top.get(f"{TEXT}style-name", "?")
        if top not in self._keys:
            continued = top.get(f"{TEXT}continue-list") or (top.get(f"{TEXT}continue-numbering") == "true" and style)
            key = self._keys.get(continued, top)
            self._keys |= dict.fromkeys((top, style, top.get("{http://www.w3.org/XML/1998/namespace}id")), key)
        if start := item.get(f"{TEXT}start-value"):
            self._numbering.restart(self._keys[top], depth, whole_number(start, 1))
        return self._numbering.next_label(self._keys[top], self._levels.get(style, {}), depth)


def _levels(style: etree._Element) -> dict[int, Level]:
    levels = {}
    for level in style.iterchildren("{*}*"):
        if (depth := whole_number(level.get(f"{TEXT}level"), 1) - 1) in _DEPTHS:
            first = max(depth + 1 - whole_number(level.get(f"{TEXT}display-levels"), 1), 0)
            numbers = ".".join(f"%{shown + 1}" for shown in range(first, depth + 1))
            pattern = level.get(f"{STYLE}num-prefix", "") + numbers + level.get(f"{STYLE}num-suffix", "")
            start = whole_number(level.get(f"{TEXT}start-value"), 1)
            levels[depth] = Level(pattern, level.get(f"{STYLE}num-format", ""), start)
    return levels
