"""Excel workbooks. A library reads the cells, with numbers and dates as their formats show them."""

import re
from io import BytesIO, StringIO
from typing import Literal
from zipfile import ZipFile

from lxml import etree
from office_oxide import Document, OfficeOxideError
from olefile import MAGIC

from searchbot.extract.formats import compound_file
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.office import xls_records
from searchbot.extract.formats.office.ooxml import Package
from searchbot.extract.formats.package import open_package
from searchbot.extract.formats.xml_properties import office_properties
from searchbot.extract.formats.xml_tree import MAX_BYTES, parse_xml
from searchbot.extract.result import MAX_TEXT_LENGTH, UnreadableError

# The library needs ten or more times as much memory as the XML is long.
MAX_XML_BYTES = 150_000_000

_WITHOUT_CELLS = re.compile(
    r"/(media|embeddings|drawings|charts|diagrams)/|\.(bin|data)$|/pivotCacheRecords\d*\.xml$|/calcChain\.xml$"
)
_TEXTS_PART = "xl/sharedStrings.xml"  # they are in the order of their first use
_SHEET_PART = re.compile(r"xl/worksheets/[^/]+\.xml")
_DRAWING = re.compile(r"xl/drawings/[^/]+\.xml")
_BOOK_START = b"\x09\x08\x08\0"
_LAST_DAY = 2_950_000  # in the year 9976
_PRINT_FIELD = re.compile(r"&\[\w+\]")
_COMMENT_ANCHOR = re.compile(rb"<xdr:(\w+)>\d+</xdr:\1>")


def read(file: File, draft: Draft) -> None:
    if file.type == "xlsx":
        _add_xlsx(file, draft)
        return
    draft.add_properties(compound_file.properties(file.body) if file.body.startswith(MAGIC) else ())
    stream = xls_records.workbook_stream(file.body)
    if xls_records.is_before_excel_97(stream):
        _add_old_cells(stream, draft)
    else:
        cells = _add_cells(file.body, "xls", draft)[:MAX_TEXT_LENGTH]
        for text in xls_records.texts_outside_cells(stream):
            if text not in cells:  # which include comments
                draft.add_aside(text)


def _add_xlsx(file: File, draft: Draft) -> None:
    archive = open_package(file.body)
    draft.add_properties(office_properties(archive))
    _add_cells(_cell_parts(archive, draft), "xlsx", draft)
    package = Package(archive, file, draft)
    for name in filter(_DRAWING.fullmatch, archive.namelist()):
        package.add_part(name.lower())


def _add_old_cells(stream: bytes, draft: Draft) -> None:
    """office-oxide drops sheets of Excel 5 and 95, and refuses older ones."""
    import xlrd  # type: ignore[import-untyped]

    if not stream:
        raise UnreadableError("it is corrupt: its workbook is empty")
    if stream.startswith(_BOOK_START):  # some programs write a version number that xlrd does not know
        stream = stream.replace(stream[:6], _BOOK_START + b"\0\x05")
    try:
        book = xlrd.open_workbook(file_contents=stream, logfile=StringIO(), ragged_rows=True)
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableError("it is locked with a password") from None
        raise
    if not book.nsheets:  # xlrd passes over the data sheet of a chart
        draft.add_text("\n".join(xls_records.old_labels(stream, book.encoding)))
    for sheet in book.sheets():
        draft.add_text(sheet.name)
        for row in sheet.get_rows():
            values = []
            for cell in row:
                if cell.ctype == xlrd.XL_CELL_DATE and 0 < cell.value < _LAST_DAY:
                    values.append(str(xlrd.xldate_as_datetime(cell.value, book.datemode)).removesuffix(" 00:00:00"))
                elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    values.append(f"{cell.value:.15g}")
                elif cell.ctype == xlrd.XL_CELL_TEXT:
                    values.append(cell.value)
            draft.add_text(" ".join(values))


def _add_cells(body: bytes, file_type: Literal["xls", "xlsx"], draft: Draft) -> str:
    try:
        text = Document.from_bytes(body, file_type).plain_text()
    except OfficeOxideError as error:
        if re.search("encrypt|password", str(error), re.IGNORECASE):
            raise UnreadableError("it is locked with a password") from None
        raise
    for row in text.split("\n"):
        if draft.full:
            return text
        draft.add_text(_PRINT_FIELD.sub("", " ".join(row.split())))
    # The library writes a tab for each empty cell, up to a limit of its own.
    if "output truncated" in text[-200:]:
        raise UnreadableError("its sheets span hundreds of millions of empty cells")
    return text


def _cell_parts(archive: ZipFile, draft: Draft) -> bytes:
    """A copy of bounded size: without drawings, and with only the beginning of a very long text or sheet."""
    room, room_for_sheets = MAX_XML_BYTES, MAX_BYTES
    copy = BytesIO()
    with ZipFile(copy, "w") as target:
        for name, part in {part.filename: part for part in archive.infolist()}.items():
            if _WITHOUT_CELLS.search(name):
                content = b""
            elif _SHEET_PART.fullmatch(name) and part.file_size > room_for_sheets:
                with archive.open(part) as sheet:
                    content = _whole_rows(sheet.read(room_for_sheets))
                draft.cut = True
            elif name == _TEXTS_PART and part.file_size > MAX_BYTES:
                with archive.open(part) as text:
                    content = etree.tostring(parse_xml(text, draft), encoding="utf-8")
            elif part.file_size <= room:
                with archive.open(part) as whole:
                    content = whole.read(part.file_size)
            else:
                raise UnreadableError(f"it expands to more than {MAX_XML_BYTES // 1_000_000} MB of XML")
            if _SHEET_PART.fullmatch(name):
                room_for_sheets = max(room_for_sheets - part.file_size, 0)
            elif name.startswith("xl/comments"):  # the library would glue a comment's position to its last word
                content = _COMMENT_ANCHOR.sub(b"", content)
            room -= len(content)
            target.writestr(name, content)
    return copy.getvalue()


def _whole_rows(beginning: bytes) -> bytes:
    prefix = root[1] if (root := re.search(rb"<(\w+:|)worksheet\b", beginning[:1000])) else b""
    rows, end, _ = beginning.rpartition(b"</%brow>" % prefix)
    return rows + end + b"</%bsheetData></%bworksheet>" % (prefix, prefix) if end else b"<worksheet/>"
