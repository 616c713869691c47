"""The lists of a DOC file, from Word 97 on."""

import struct
from contextlib import suppress
from io import BytesIO

from searchbot.extract.formats.numbering import Level
from searchbot.extract.formats.office.doc_formatting import WordFile, changes_in, paragraphs, styles
from searchbot.extract.formats.office.word_lists import Item, WordList, WordLists

_DEFINITIONS, _LISTS = 73, 74  # positions in the file's list of its parts
_LIST_NUMBER, _DEPTH = 0x460B, 0x260A
_HAS_ONE_LEVEL, _ONLY_DIGITS, _HAS_START, _HAS_LEVEL = 0x1, 0x4, 0x10, 0x20
_STYLES = {1: "I", 2: "i", 3: "A", 4: "a", 22: "01", 23: "", 255: ""}
_PLACEHOLDERS = {depth: f"%{depth + 1}" for depth in range(9)}


def list_items(word: WordFile, lists: WordLists) -> dict[int, tuple[int, int]]:
    """The list and depth of each item, by the position at which it ends."""
    ends = {}
    with suppress(struct.error, IndexError):  # damaged formatting must not cost the text
        if not word.is_old and word.part(_LISTS):
            _add_lists(word, lists)
            lists.styles = {number: _item(style.changes, style.based_on) for number, style in styles(word)}
            for _, end, style_number, changes in paragraphs(word):
                if place := lists.resolve(_item(changes, style_number)):
                    ends[end] = place
    return ends


def _item(changes: bytes, based_on: int) -> Item:
    values = {code: int.from_bytes(operand, "little") for code, operand in changes_in(changes, is_old=False)}
    return Item(values.get(_LIST_NUMBER), values.get(_DEPTH), based_on)


def _add_lists(word: WordFile, lists: WordLists) -> None:
    source = BytesIO(word.table)
    source.seek(word.place(_DEFINITIONS)[0])  # the levels lie beyond the part's stated end
    headers = [_take(source, "<i22xBx") for _ in range(_take(source, "<H")[0])]
    definitions = {
        key: {depth: _level(source) for depth in range(1 if flags & _HAS_ONE_LEVEL else 9)} for key, flags in headers
    }
    source = BytesIO(word.part(_LISTS))
    headers = [_take(source, "<i8xB3x") for _ in range(_take(source, "<I")[0])]
    for number, (key, changed_levels) in enumerate(headers, 1):
        lists.lists[number] = entry = WordList(key, dict(definitions.get(key, {})), {})
        source.read(4)
        for _ in range(changed_levels):
            start, flags = _take(source, "<iI")
            if flags & _HAS_LEVEL:
                entry.levels[flags & 0xF] = level = _level(source)
                start = level.start
            if flags & _HAS_START:
                entry.restarts[flags & 0xF] = start


def _level(source: BytesIO) -> Level:
    start, style, flags, *formatting_sizes = _take(source, "<iBB18xBB2x")
    source.read(sum(formatting_sizes))
    pattern = source.read(2 * _take(source, "<H")[0]).decode("utf-16-le", "ignore")
    return Level(pattern.translate(_PLACEHOLDERS), _STYLES.get(style, "1"), start, bool(flags & _ONLY_DIGITS))


def _take(source: BytesIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, source.read(struct.calcsize(layout)))
