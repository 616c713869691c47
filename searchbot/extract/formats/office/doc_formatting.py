"""What the formatting of a DOC file says about its text: which is hidden or deleted, and which is a heading."""

import struct
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

# Positions in the file's list of its parts.
_STYLES, _CHARACTER_PAGES, _PARAGRAPH_PAGES, PIECES = 1, 12, 13, 33
_PAGE_BYTES = 512
_LEVELS = {62: 0, **{level: level for level in range(1, 10)}}  # of the built-in styles for the title and headings
_OF_PARAGRAPHS = 1  # a kind of style
_CHARACTER_STYLE, _HIDDEN, _AS_STYLE = 0x4A30, 0x083C, 0x80
_TABLE_ROW = 0xD608  # the one change whose size takes two bytes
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

    def place(self, number: int) -> tuple[int, ...]:
        return struct.unpack_from("<II", self.stream, (0x58 if self.is_old else 0x9A) + 8 * number)

    def part(self, number: int) -> bytes:
        start, size = self.place(number)
        return self.table[start : start + size]


class Style(NamedTuple):
    """An entry of the style sheet."""

    built_in: int
    based_on: int
    changes: bytes  # to the formatting of a paragraph or a run, by its kind
    run_changes: bytes


def hidden_spans(word: WordFile) -> list[int]:
    """The start and the end of each, in turn, as rising positions in the stream."""
    spans, hiding = list[tuple[int, int]](), set()
    with suppress(struct.error, IndexError):
        hiding = {number for number, style in styles(word) if _hides(style.run_changes, word.is_old)}
        spans += [(start, end) for start, end, style_number, _ in paragraphs(word) if style_number in hiding]
    with suppress(struct.error, IndexError):  # damaged formatting must not cost the text
        for start, end, page, offset in _runs(word, _CHARACTER_PAGES, 1):
            if _hides(page[offset + 1 : offset + 1 + page[offset]], word.is_old, hiding):
                spans.append((start, end))
    limits: list[int] = []
    for start, end in sorted(spans):
        if limits and start < limits[-1]:
            limits[-1] = max(limits[-1], end)
        elif start < end:
            limits += [start, end]
    return limits


def heading_ends(word: WordFile) -> dict[int, int]:
    """The level of each heading, by the position at which it ends. A title has level 0."""
    ends = {}
    with suppress(struct.error, IndexError):
        levels = {number: _LEVELS[style.built_in] for number, style in styles(word) if style.built_in in _LEVELS}
        for _, end, style_number, _ in paragraphs(word):
            if style_number in levels:
                ends[end] = levels[style_number]
    return ends


def paragraphs(word: WordFile) -> Iterator[tuple[int, int, int, bytes]]:
    """The positions at which each starts and ends, its style's number, and its own changes of formatting."""
    for start, end, page, offset in _runs(word, _PARAGRAPH_PAGES, 7 if word.is_old else 13):
        at, size = (offset + 1, 2 * page[offset] - 1) if page[offset] else (offset + 2, 2 * page[offset + 1])
        yield start, end, struct.unpack_from("<H", page, at)[0], page[at + 2 : at + size]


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


def changes_in(changes: bytes, is_old: bool) -> Iterator[tuple[int, bytes]]:
    """The code and operand of each change of formatting."""
    position, code_size = 0, 1 if is_old else 2
    while position + code_size < len(changes):
        code = int.from_bytes(changes[position : position + code_size], "little")
        position += code_size
        size = _OLD_SIZES.get(code, 1) if is_old else _SIZES[code >> 13]
        if code == _TABLE_ROW:
            size = 1 + int.from_bytes(changes[position : position + 2], "little")
        elif size is None:
            size = 1 + changes[position]
        yield code, changes[position : position + size]
        position += size


def _hides(changes: bytes, is_old: bool, hiding_styles: Container[int] = ()) -> bool:
    values = {code: int.from_bytes(operand, "little") for code, operand in changes_in(changes, is_old)}
    if values.get(_CHARACTER_STYLE, -1) in hiding_styles:
        values[_HIDDEN] = values.get(_HIDDEN, _AS_STYLE) in (1, _AS_STYLE)
    return any(values.get(code, 0) & 1 for code in _HIDING)


def styles(word: WordFile) -> Iterator[tuple[int, Style]]:
    """Each with its number."""
    sheet = word.part(_STYLES)
    header_size, count, name_start = struct.unpack_from("<HHH", sheet)
    position = 2 + header_size
    for number in range(count):
        (size,) = struct.unpack_from("<H", sheet, position)
        entry, position = sheet[position + 2 : position + 2 + size], position + 2 + size
        built_in, kind, name_length = (int.from_bytes(entry[at : at + 2], "little") for at in (0, 2, name_start))
        # After the name come a size and the formatting. That of a paragraph begins with the style's number.
        rest = b"" if word.is_old else entry[name_start + 4 + 2 * name_length :]
        end = 2 + int.from_bytes(rest[:2], "little")
        changes = run_changes = rest[2:end]
        if kind & 0xF == _OF_PARAGRAPHS:  # the formatting of its runs follows, at an even position
            changes, rest = changes[2:], rest[end + end % 2 :]
            run_changes = rest[2 : 2 + int.from_bytes(rest[:2], "little")]
        yield number, Style(built_in & 0xFFF, kind >> 4, changes, run_changes)
