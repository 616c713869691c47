"""The text of an XLS file that is in no cell: headers, footers, text boxes and charts (Microsoft's [MS-XLS])."""

import re
import struct
from collections.abc import Iterator
from io import BytesIO

from olefile import MAGIC, OleFileIO

from searchbot.extract.formats import compound_file

_HEADER, _FOOTER, _CONTINUE, _TEXT_OBJECT, _LABEL, _CHART_TEXT = 0x14, 0x15, 0x3C, 0x1B6, 0x204, 0x100D
_OLD_LABEL = 0x4
# Fonts, sizes, colours and fields, as in &"Arial,Bold"&12&KFF0000&P.
_PRINT_CODE = re.compile(r'&(?:"[^"]*"|\d+|K[0-9A-Fa-f+-]{6}|[A-Za-z])|&(&)')


def workbook_stream(body: bytes) -> bytes:
    """Files of Excel 4 and older have no container."""
    if not body.startswith(MAGIC):
        return body
    with OleFileIO(BytesIO(body)) as container:
        return compound_file.stream(container, "Workbook") or compound_file.stream(container, "Book")


def is_before_excel_97(stream: bytes) -> bool:
    return not (stream.startswith(b"\x09\x08") and stream[4:6] == b"\x00\x06")


def texts_outside_cells(stream: bytes) -> Iterator[str]:
    missing, text = 0, ""
    for kind, record in _records(stream):
        if kind in (_HEADER, _FOOTER):
            yield _PRINT_CODE.sub(lambda code: code[1] or " ", _string(record[2:]))
        elif kind == _CHART_TEXT:
            yield _string(record[3:])
        elif kind == _LABEL:  # a chart's own copy of a cell
            yield _string(record[8:])
        elif kind == _TEXT_OBJECT:  # its text is in the records that follow
            missing, text = int.from_bytes(record[10:12], "little"), ""
        elif kind == _CONTINUE and len(text) < missing:
            text += _string(record)
            if len(text) >= missing:
                yield text[:missing]
        else:
            missing = 0


def old_labels(stream: bytes, codec: str) -> Iterator[str]:
    """The text cells of Excel 5 and 95, whatever kind of sheet they are in."""
    return (record[8:].decode(codec, "ignore") for kind, record in _records(stream) if kind in (_LABEL, _OLD_LABEL))


def _records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, position)
        yield kind, stream[position + 4 : position + 4 + size]
        position += 4 + size


def _string(content: bytes) -> str:
    """The first byte says whether a character takes two."""
    return content[1:].decode("utf-16-le" if content[:1] == b"\x01" else "latin-1", "ignore")
