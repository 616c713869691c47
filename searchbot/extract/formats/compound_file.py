"""The container of DOC, XLS, PPT and MSG files, and its property sets (Microsoft's [MS-OLEPS])."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from io import BytesIO

from olefile import OleFileIO

from searchbot.extract.formats.code_pages import codec_of
from searchbot.extract.result import UnreadableError

_MAIN_STREAMS = {
    "WordDocument": "doc",
    "Workbook": "xls",
    "Book": "xls",
    "PowerPoint Document": "ppt",
    "__properties_version1.0": "msg",
}
_STANDARD_NAMES = {
    "\x05SummaryInformation": {
        2: "title",
        3: "subject",
        4: "author",
        5: "keywords",
        6: "description",
        8: "last-modified-by",
        12: "created",
        13: "modified",
        18: "generator",
    },
    "\x05DocumentSummaryInformation": {2: "category", 14: "manager", 15: "company", 27: "status", 28: "language"},
}
_NAMES_ID, _CODE_PAGE_ID = 0, 1
_INTEGER, _REAL, _BOOLEAN, _STRING, _WIDE_STRING, _TIME = 3, 5, 11, 30, 31, 64


def type_of(body: bytes) -> str:
    with OleFileIO(BytesIO(body)) as container:
        if container.exists("EncryptedPackage"):
            raise UnreadableError("it is locked with a password")
        found = (name for main, name in _MAIN_STREAMS.items() if container.exists(main))
        return next(found, "application/x-ole-storage")


def stream(container: "OleFileIO[str]", name: str) -> bytes:
    """Empty if there is none."""
    return container.openstream(name).read() if container.exists(name) else b""


def properties(body: bytes) -> Iterator[tuple[str, str]]:
    """olefile ignores the code page, and does not read custom properties reliably."""
    with OleFileIO(BytesIO(body)) as container:
        for store, names in _STANDARD_NAMES.items():
            # Missing or damaged properties must not cost the text.
            with suppress(OSError, struct.error, LookupError, OverflowError):
                content = stream(container, store)
                for number in range(min(_number(content, 24), 2)):  # the second section is the user's own
                    yield from _section(content[_number(content, 44 + 20 * number) :], {} if number else names)


def file_time(ticks: int) -> str:
    """Windows counts tenths of microseconds. It writes zero, or a year far ahead, for no time."""
    is_set = 0 < ticks < 1 << 59
    return f"{datetime(1601, 1, 1) + timedelta(seconds=ticks // 10**7):%Y-%m-%dT%H:%M:%SZ}" if is_set else ""


def _section(section: bytes, names: dict[int, str]) -> Iterator[tuple[str, str]]:
    offsets = dict(struct.iter_unpack("<II", section[8 : 8 + 8 * min(_number(section, 4), 1000)]))
    code_page = _number(section, offsets[_CODE_PAGE_ID] + 4) & 0xFFFF if _CODE_PAGE_ID in offsets else 1252
    codec = codec_of(code_page)
    if not names and _NAMES_ID in offsets:
        names = dict(_custom_names(section, offsets[_NAMES_ID], codec))
    for identifier, name in names.items():
        if identifier in offsets:
            yield name, _value(section, offsets[identifier], codec)


def _custom_names(section: bytes, start: int, codec: str) -> Iterator[tuple[int, str]]:
    position, is_wide = start + 4, codec == "utf-16-le"
    for _ in range(min(_number(section, start), 1000)):
        size = _number(section, position + 4) * (2 if is_wide else 1)
        yield _number(section, position), _string(section, position + 8, size, codec)
        position += 8 + size + (-size % 4 if is_wide else 0)


def _value(section: bytes, offset: int, codec: str) -> str:
    kind, start = _number(section, offset) & 0xFFFF, offset + 4
    if kind == _STRING:
        return _string(section, start + 4, _number(section, start), codec)
    if kind == _WIDE_STRING:
        return _string(section, start + 4, 2 * _number(section, start), "utf-16-le")
    if kind == _TIME:
        return file_time(struct.unpack_from("<Q", section, start)[0])
    if kind in (_INTEGER, _REAL):
        return f"{struct.unpack_from('<i' if kind == _INTEGER else '<d', section, start)[0]:.15g}"
    if kind == _BOOLEAN:
        return "true" if _number(section, start) & 0xFFFF else "false"
    return ""


def _string(section: bytes, start: int, size: int, codec: str) -> str:
    return section[start : start + min(size, 20_000)].decode(codec, "replace").partition("\0")[0]


def _number(content: bytes, offset: int) -> int:
    return int(struct.unpack_from("<I", content, offset)[0])
