"""The words in EMF and WMF pictures. Office shows pasted diagrams and embedded files as such pictures."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from searchbot.extract.formats.code_pages import BY_CHARSET, codec_of
from searchbot.extract.formats.draft import Draft

_EMF_MOVE, _EMF_TEXT, _GLYPH_NUMBERS = 27, 84, 0x10
_WMF_MOVE, _WMF_FONT, _WMF_TEXT, _WMF_SPACED_TEXT, _HAS_RECTANGLE = 0x214, 0x2FB, 0x521, 0xA32, 0x6
_WMF_PLACEMENT = b"\xd7\xcd\xc6\x9a"


class _Run(NamedTuple):
    """Letters that are drawn together. The width is 0 if the picture does not give it."""

    text: str
    x: int
    y: int
    width: int


def add_metafile(picture: bytes, draft: Draft) -> None:
    pieces, last = [], _Run("", 0, 0, 0)
    with suppress(struct.error):  # a damaged picture shows what comes before the damage
        for run in _emf_runs(picture) if picture[40:44] == b" EMF" else _wmf_runs(picture):
            # A word may be drawn in several runs, each of which starts where the last one ended.
            is_joined = abs(run.x - last.x - last.width) * len(last.text) * 4 <= last.width > 0
            pieces += ["\n" if run.y != last.y else "" if is_joined else " ", run.text]
            last = run
    draft.add_aside("".join(pieces))


def _emf_runs(picture: bytes) -> Iterator[_Run]:
    position, pen = 0, (0, 0)
    while position < len(picture):
        kind, size = struct.unpack_from("<II", picture, position)
        if kind == _EMF_MOVE:
            pen = struct.unpack_from("<ii", picture, position + 8)
        elif kind == _EMF_TEXT:
            record = picture[position : position + size]
            x, y, count, start, options, widths = struct.unpack_from("<iiIII16xI", record, 36)
            if count and not options & _GLYPH_NUMBERS:
                width = sum(struct.unpack_from(f"<{count}i", record, widths)) if widths else 0
                x, y = (x, y) if x or y else pen
                yield _Run(record[start : start + 2 * count].decode("utf-16-le", "ignore"), x, y, width)
        position += max(size, 8)


def _wmf_runs(picture: bytes) -> Iterator[_Run]:
    position, pen, codec = 22 * picture.startswith(_WMF_PLACEMENT), (0, 0), "cp1252"
    if picture[position + 2 : position + 4] != b"\x09\0":  # the size of the header
        return
    position += 18
    while position < len(picture):
        words, kind = struct.unpack_from("<IH", picture, position)
        record = picture[position + 6 : position + 2 * words]
        if kind == _WMF_MOVE:
            pen = struct.unpack_from("<hh", record)
        elif kind == _WMF_FONT and (code_page := BY_CHARSET.get(struct.unpack_from("13xB", record)[0])):
            codec = codec_of(code_page)
        elif kind == _WMF_TEXT:
            (count,), (y, x) = struct.unpack_from("<H", record), struct.unpack("<hh", record[-4:])
            yield _Run(record[2 : 2 + count].decode(codec, "ignore"), x, y, 0)
        elif kind == _WMF_SPACED_TEXT:
            y, x, count, options = struct.unpack_from("<hhHH", record)
            start = 16 if options & _HAS_RECTANGLE else 8
            widths = record[start + count + count % 2 :][: 2 * count]
            y, x = (y, x) if x or y else pen
            if not options & _GLYPH_NUMBERS:
                width = sum(each for (each,) in struct.iter_unpack("<h", widths))
                yield _Run(record[start : start + count].decode(codec, "ignore"), x, y, width)
        position += max(2 * words, 6)
