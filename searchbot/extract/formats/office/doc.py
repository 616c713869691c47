"""Word 6 to 2003 (Microsoft's [MS-DOC]). The body, notes, headers, comments and text boxes are one run of text."""

import re
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from typing import NamedTuple

from olefile import OleFileIO

from searchbot.extract.formats import compound_file
from searchbot.extract.formats.code_pages import code_page_of_locale, codec_of
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.numbering import labelled
from searchbot.extract.formats.office.doc_formatting import PIECES, WordFile, heading_ends, hidden_spans
from searchbot.extract.formats.office.doc_lists import list_items
from searchbot.extract.formats.office.drawings import add_scattered_pictures
from searchbot.extract.formats.office.word_fields import read_instruction
from searchbot.extract.formats.office.word_lists import WordLists
from searchbot.extract.formats.text import detected_codec
from searchbot.extract.result import MAX_TEXT_LENGTH, UnreadableError

MAX_CHARACTERS = 10 * MAX_TEXT_LENGTH  # with the instructions of fields

_IS_FAST_SAVED, _IS_ENCRYPTED, _USES_TABLE_1 = 0x4, 0x100, 0x200
_IS_NARROW = 1 << 30
_DELETED_PIECE = 0x182  # a piece's own formatting: a tracked deletion
_MAX_FIELD_DEPTH = 20
_INNERMOST_FIELD = re.compile("\x13([^\x13-\x15]*+)(?:\x14([^\x13-\x15]*+))?\x15")
_NOT_FIELD_MARKS = re.compile("[^\x13-\x15]+")
# A heading's paragraph mark is replaced by a noncharacter that tells its level.
_FIRST_LEVEL_MARK = 0xFDD0
_LABEL_MARK = "\ufdda"  # between a list item's text and its label
_PARAGRAPH = re.compile("([^\r\x07\x0c\x0e\ufdd0-\ufdd9]+)([\ufdd0-\ufdd9])?")
_MARKS = str.maketrans({"\x1e": "\u2011", "\x1f": None, "\x01": " ", "\x08": " "})


class _Piece(NamedTuple):
    """Where a stretch of the text is in the stream."""

    start: int
    end: int
    is_wide: bool


def read(file: File, draft: Draft) -> None:
    draft.add_properties(compound_file.properties(file.body))
    with OleFileIO(BytesIO(file.body)) as container:
        stream = compound_file.stream(container, "WordDocument")
        version, flags = struct.unpack_from("<2xH6xH", stream)
        if flags & _IS_ENCRYPTED:
            raise UnreadableError("it is locked with a password")
        is_old = version < 106  # Word 6 and 95
        table = stream if is_old else compound_file.stream(container, "1Table" if flags & _USES_TABLE_1 else "0Table")
        pictures = compound_file.stream(container, "Data")
    word = WordFile(stream, table, is_old)
    text = "".join(_shown_text(word, list(_pieces(word, flags, draft))))
    for _ in range(_MAX_FIELD_DEPTH):
        text, count = _INNERMOST_FIELD.subn(lambda field: read_instruction(field[1], draft) + (field[2] or ""), text)
        if not count:
            break
    for paragraph in _PARAGRAPH.finditer(text.translate(_MARKS)):
        line, _, label = paragraph[1].partition(_LABEL_MARK)
        draft.add_text(labelled(label, line))
        if paragraph[2]:
            draft.add_heading(line, ord(paragraph[2]) - _FIRST_LEVEL_MARK)
    for store in (stream, pictures):  # of those that float, and of those in a line
        add_scattered_pictures(store, draft)


def _pieces(word: WordFile, flags: int, draft: Draft) -> Iterator[_Piece]:
    if word.is_old and not flags & _IS_FAST_SAVED:
        start, end = struct.unpack_from("<II", word.stream, 0x18)
        yield _Piece(start, end, is_wide=False)
        return
    table, position = word.part(PIECES), 0
    while table[position : position + 1] == b"\x01":  # formatting comes first
        position += 3 + struct.unpack_from("<H", table, position + 1)[0]
    if table[position : position + 1] != b"\x02":
        raise UnreadableError("it is corrupt: the table of its text is missing")
    count = (struct.unpack_from("<I", table, position + 1)[0] - 4) // 12
    limits, room = struct.unpack_from(f"<{count + 1}I", table, position + 5), MAX_CHARACTERS
    for number, (first, last) in enumerate(pairwise(limits)):
        place, formatting = struct.unpack_from("<2xIH", table, position + 9 + 4 * count + 8 * number)
        start = (place - _IS_NARROW) // 2 if place & _IS_NARROW else place
        is_wide, length = not (word.is_old or place & _IS_NARROW), max(last - first, 0)
        if start + length * (1 + is_wide) > len(word.stream):
            draft.leave_unread("a part of its text is damaged or missing")
        elif formatting != _DELETED_PIECE:
            draft.cut |= length > room
            yield _Piece(start, start + min(length, room) * (1 + is_wide), is_wide)
            room -= min(length, room)


def _shown_text(word: WordFile, pieces: list[_Piece]) -> Iterator[str]:
    hidden, levels, lists = hidden_spans(word), heading_ends(word), WordLists()
    items = list_items(word, lists)
    cuts = sorted({*hidden, *levels, *items})
    codec = _old_codec(word, pieces) if word.is_old else "cp1252"
    for piece in pieces:
        inside = cuts[bisect_right(cuts, piece.start) : bisect_left(cuts, piece.end)]
        for start, end in pairwise([piece.start, *inside, piece.end]):
            text = word.stream[start:end].decode("utf-16-le" if piece.is_wide else codec, "ignore")
            if bisect_right(hidden, start) % 2:
                yield _NOT_FIELD_MARKS.sub(lambda run: "\r" * ("\x07" in run[0] or "\r" in run[0]), text)
            elif text.endswith(("\r", "\x07")):
                label = _LABEL_MARK + lists.next_label(*items[end]) if end in items else ""
                yield text[:-1] + label + (chr(_FIRST_LEVEL_MARK + levels[end]) if end in levels else text[-1])
            else:
                yield text


def _old_codec(word: WordFile, pieces: list[_Piece]) -> str:
    """The file names only the language of the program, and an English Word wrote in any code page."""
    language, character_set = struct.unpack_from("<6xH12xH", word.stream)
    if code_page := 10000 if character_set == 256 else code_page_of_locale(language):
        return codec_of(code_page)
    text = b"".join(word.stream[piece.start : piece.end] for piece in pieces)
    return detected_codec(re.sub(rb"[\0-\x1f]", b" ", text[:100_000]))
