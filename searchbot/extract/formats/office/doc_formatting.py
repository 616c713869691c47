"""What the formatting of a DOC file says about its text: which is hidden or deleted, and which is a heading."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

# Positions in the file's list of its parts.
_STYLES, _CHARACTER_PAGES, _PARAGRAPH_PAGES, PIECES = 1, 12, 13, 33
_PAGE_BYTES = 512
_TITLE_STYLE = 62  # the built-in styles 1 to 9 are the headings
_HIDING = (0x0800, 0x083C, 65, 92)  # deleted and hidden, then the same in Word 6
# An operand's size, by the top three bits of its code. None means that the operand starts with its size.
_SIZES = (1, 1, 2, 4, 2, 2, None, 3)
_OLD_SIZES = {
    **dict.fromkeys((68, 74, 81, 82, 103, 105, 106, 108)),
    **dict.fromkeys((69, 72, 80, 93, 96, 97, 99, 101, 107, 109, 110, 111, 112, 113, 114), 2),
    70: 4,
    73: 3,
    83: 0,
    95: 3,
}


class WordFile(NamedTuple):
    """The two streams of a DOC file. In Word 6 and 95, which are old, they are one."""

    stream: bytes
    table: bytes
    is_old: bool

    def part(self, number: int) -> bytes:
        start, size = struct.unpack_from("<II", self.stream, (0x58 if self.is_old else 0x9A) + 8 * number)
        return self.table[start : start + size]


def hidden_spans(word: WordFile) -> list[int]:
    """The start and the end of each, in turn, as rising positions in the stream."""
    spans = []
    with suppress(struct.error, IndexError):  # damaged formatting must not cost the text
        for start, end, page, offset in _runs(word, _CHARACTER_PAGES, 1):
            if _hides(page[offset + 1 : offset + 1 + page[offset]], word.is_old):
                spans.append((start, end))
    limits: list[int] = []
    for start, end in sorted(spans):
        if start < end and (not limits or limits[-1] <= start):
            limits += [start, end]
    return limits


def heading_ends(word: WordFile) -> dict[int, int]:
    """The level of each heading, by the position at which it ends. A title has level 0."""
    ends = {}
    with suppress(struct.error, IndexError):
        levels = _style_levels(word.part(_STYLES))
        for _, end, page, offset in _runs(word, _PARAGRAPH_PAGES, 7 if word.is_old else 13):
            (style,) = struct.unpack_from("<H", page, offset + (1 if page[offset] else 2))
            if style in levels:
                ends[end] = levels[style]
    return ends


def _runs(word: WordFile, part: int, entry_size: int) -> Iterator[tuple[int, int, bytes, int]]:
    """The start and end of each formatted run, with the page and the offset at which its formatting is."""
    index, code = word.part(part), "H" if word.is_old else "I"
    count = max(len(index) - 4, 0) // (4 + struct.calcsize(code))
    for number in dict.fromkeys(struct.unpack_from(f"<{count}{code}", index, 4 * count + 4)):
        page = word.stream[number * _PAGE_BYTES : (number + 1) * _PAGE_BYTES]
        limits = struct.unpack_from(f"<{page[-1] + 1}I", page)
        for run, (start, end) in enumerate(pairwise(limits)):
            if offset := 2 * page[4 * len(limits) + run * entry_size]:
                yield start, end, page, offset


def _hides(changes: bytes, is_old: bool) -> bool:
    position, code_size = 0, 1 if is_old else 2
    while position + code_size < len(changes):
        code = int.from_bytes(changes[position : position + code_size], "little")
        position += code_size
        if code in _HIDING and changes[position] & 1:
            return True
        size = _OLD_SIZES.get(code, 1) if is_old else _SIZES[code >> 13]
        position += 1 + changes[position] if size is None else size
    return False


def _style_levels(styles: bytes) -> dict[int, int]:
    header_size, count = struct.unpack_from("<HH", styles)
    levels, position = {}, 2 + header_size
    for number in range(count):
        (size,) = struct.unpack_from("<H", styles, position)
        built_in = int.from_bytes(styles[position + 2 : position + 2 + min(size, 2)], "little") & 0xFFF
        if 1 <= built_in <= 9 or built_in == _TITLE_STYLE:
            levels[number] = built_in % _TITLE_STYLE
        position += 2 + size
    return levels
