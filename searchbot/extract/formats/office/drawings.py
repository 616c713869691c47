"""The records of PPT files and of the drawings in all old Office files (Microsoft's [MS-ODRAW])."""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple
from zipfile import BadZipFile

from searchbot.extract.formats.draft import Draft
from searchbot.extract.formats.office.metafile import add_metafile
from searchbot.extract.formats.office.paragraphs import ParagraphReader
from searchbot.extract.formats.package import open_package
from searchbot.extract.formats.xml_tree import MAX_BYTES, parse_xml

SHAPE_PROPERTIES = (0xF00B, 0xF122)
_METAFILES = (0xF01A, 0xF01B)
_METAFILE_HEADER = re.compile(rb"[\x40\x50]\x3d\x1a\xf0|[\x60\x70]\x21\x1b\xf0")
_WORD_ART, _NEWER_FORM, _HAS_DATA = 0xC0, 0x3A9, 0x8000


class Record(NamedTuple):
    """An atom, or a container of other records."""

    type: int
    instance: int
    is_container: bool
    content: memoryview


def records(content: memoryview) -> Iterator[Record]:
    position = 0
    while position + 8 <= len(content):
        options, kind, size = struct.unpack_from("<HHI", content, position)
        yield Record(kind, options >> 4, options & 0xF == 0xF, content[position + 8 : position + 8 + size])
        position += 8 + size


def add_shape_text(properties: Record, draft: Draft) -> None:
    """WordArt and SmartArt keep their text among the shape's properties."""
    position = 6 * properties.instance
    for key, size in struct.iter_unpack(
        "<HI", properties.content[:position] if position <= len(properties.content) else b""
    ):
        if key & _HAS_DATA:
            value, position = properties.content[position : position + size], position + size
            if key & 0x3FFF == _WORD_ART:
                draft.add_text(str(value, "utf-16-le", "ignore"))
            elif key & 0x3FFF == _NEWER_FORM and b"diagrams/data" in bytes(value):
                _add_diagrams(bytes(value), draft)


def _add_diagrams(package: bytes, draft: Draft) -> None:
    with suppress(BadZipFile):
        archive = open_package(package)
        for name in archive.namelist():
            if "diagrams/data" in name and name.endswith(".xml"):
                ParagraphReader(draft).add(parse_xml(BytesIO(archive.read(name)), draft))


def add_pictures(store: bytes, draft: Draft) -> None:
    for picture in records(memoryview(store)):
        _add_picture(picture, draft)


def add_scattered_pictures(store: bytes, draft: Draft) -> None:
    """Word keeps them among other data, so they are found by their headers."""
    position = 0
    while header := _METAFILE_HEADER.search(store, position, len(store) - 4):
        picture = next(records(memoryview(store)[header.start() :]))
        _add_picture(picture, draft)
        position = header.end() + len(picture.content)


def _add_picture(picture: Record, draft: Draft) -> None:
    if picture.type in _METAFILES and not draft.full:
        # One or two ids come first, then 34 bytes of sizes.
        packed = picture.content[16 * (1 + picture.instance % 2) + 34 :]
        with suppress(zlib.error):
            add_metafile(zlib.decompressobj().decompress(packed, MAX_BYTES), draft)
