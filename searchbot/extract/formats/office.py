"""Word, Excel and PowerPoint files, old and new."""

import re
from io import BytesIO
from zipfile import ZipFile

from lxml import etree
from office_oxide import Document, OfficeOxideError

from searchbot.extract.formats import compound_file
from searchbot.extract.formats.converted_html import add_html
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.package import open_package
from searchbot.extract.formats.xml_properties import office_properties
from searchbot.extract.formats.xml_tree import MAX_BYTES, parse_xml
from searchbot.extract.result import UnreadableError

# The library needs ten or more times as much memory as the XML is long.
MAX_XML_BYTES = 150_000_000

_BINARY_PART = re.compile(r"/(media|embeddings|fonts)/|\.(bin|data)$|/pivotCacheRecords\d*\.xml$|/calcChain\.xml$")
_LONG_PARTS = ("word/document.xml", "xl/sharedStrings.xml")  # a workbook's texts are in the order of their first use
_SHEET_PART = re.compile(r"xl/worksheets/[^/]+\.xml")
# Word breaks runs in the middle of words, and the library numbers slides that have no title.
_HTML_NOISE = re.compile(r"</?span\b[^>]*>|<h2>Slide \d+</h2>")
_PRINT_FIELD = re.compile(r"&\[\w+\]")
_COMMENT_ANCHOR = re.compile(rb"<xdr:(\w+)>\d+</xdr:\1>")


def read(file: File, draft: Draft) -> None:
    body = file.body
    if file.type in ("doc", "xls", "ppt"):
        draft.add_properties(compound_file.properties(body))
    else:
        archive = open_package(body)
        draft.add_properties(office_properties(archive))
        body = _text_parts(archive, draft)
    try:
        document = Document.from_bytes(body, file.type)  # type: ignore[arg-type]
    except OfficeOxideError as error:
        if re.search("encrypt|password", str(error), re.IGNORECASE):
            raise UnreadableError("it is locked with a password") from None
        raise
    if file.type in ("xls", "xlsx"):
        _add_sheets(document.plain_text(), draft)
    else:  # only the HTML has headings, links and a PPT's notes
        add_html(_HTML_NOISE.sub("", document.to_html()), draft)


def _add_sheets(text: str, draft: Draft) -> None:
    for row in text.split("\n"):
        if draft.full:
            return
        draft.add_text(_PRINT_FIELD.sub("", " ".join(row.split())))
    # The library writes a tab for each empty cell, up to a limit of its own.
    if "output truncated" in text[-200:]:
        raise UnreadableError("its sheets span hundreds of millions of empty cells")


def _text_parts(archive: ZipFile, draft: Draft) -> bytes:
    """A copy of bounded size: without pictures, and with only the beginning of a very long text or sheet."""
    room, room_for_sheets = MAX_XML_BYTES, MAX_BYTES
    copy = BytesIO()
    with ZipFile(copy, "w") as target:
        for name, part in {part.filename: part for part in archive.infolist()}.items():
            if _BINARY_PART.search(name):
                content = b""
            elif _SHEET_PART.fullmatch(name) and part.file_size > room_for_sheets:
                with archive.open(part) as sheet:
                    content = _whole_rows(sheet.read(room_for_sheets))
                draft.cut = True
            elif name in _LONG_PARTS and part.file_size > MAX_BYTES:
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
