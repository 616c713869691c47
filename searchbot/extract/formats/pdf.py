"""The text, pages, bookmarks and links of a PDF."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, PdfTextPage, raw  # type: ignore[import-untyped]

from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.ocr import recognize
from searchbot.extract.formats.pdf_properties import pdf_properties
from searchbot.extract.formats.pdf_text import page_text
from searchbot.extract.formats.readers import add_attachment
from searchbot.extract.result import UnreadableError

MAX_BOOKMARKS = 1000
# A scanned page may still have a stamp or a page number as text.
MAX_STAMP_LENGTH = 50


def read(file: File, draft: Draft) -> None:
    document, password = _open(file.body, file.rules.pdf_passwords)
    with closing(document):
        for properties in pdf_properties(file.body, password):
            draft.add_properties(properties)
        bookmarks = list(islice(document.get_toc(), MAX_BOOKMARKS))
        has_one_top = sum(bookmark.level == 0 for bookmark in bookmarks) == 1  # or the first names only a chapter
        for bookmark in bookmarks:
            draft.add_heading(
                _wide_string(raw.FPDFBookmark_GetTitle, bookmark), bookmark.level if has_one_top else None
            )
        scans = 0
        for number in range(len(document)):
            if draft.full:
                break
            try:
                with closing(document[number]) as page, draft.section(f"page={number + 1}"):
                    scans += not _add_page(page, draft, file.rules.ocr_languages)
            except PdfiumError:
                draft.leave_unread(f"page {number + 1} is damaged")
        if draft.unread and not draft.length:
            raise UnreadableError("it is corrupt: its pages are damaged")
        if scans and draft.length:
            draft.leave_unread(f"{scans} of its {len(document)} pages show only a picture; set ocr: true to read them")
        for number in range(document.count_attachments()):
            attachment = document.get_attachment(number)
            with suppress(PdfiumError):  # it is empty
                add_attachment(attachment.get_name(), bytes(attachment.get_data()), "", file, draft)


def _open(body: bytes, passwords: Sequence[str]) -> tuple[PdfDocument, str]:
    for password in ("", *passwords):
        try:
            return PdfDocument(body, password=password), password
        except PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise UnreadableError("it is locked by a certificate or by rights management") from None
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise UnreadableError("it is corrupt: the PDF is damaged or cut short") from None
    remedy = "none of pdf_passwords opens it" if passwords else "add it to pdf_passwords"
    raise UnreadableError(f"it is locked with a password; {remedy}")


def _add_page(page: PdfPage, draft: Draft, ocr_languages: Sequence[str]) -> bool:
    """Returns whether the page was read, which a scan is not without OCR."""
    with closing(page.get_textpage()) as layer:
        text = page_text(page, layer)
        links = list(_links(page))
        # A printed address may be only the first line of a link.
        draft.links += [*links, *(url for url in _printed_urls(layer) if not any(url in link for link in links))]
    is_scan = len(text.strip()) <= MAX_STAMP_LENGTH and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    if is_scan:
        draft.why_empty = "OCR found none" if ocr_languages else "a scanned PDF; set ocr: true to read it"
        if ocr_languages:
            text = max(recognize(page, ocr_languages), text, key=len)
    draft.add_text(text)  # which drops U+FFFE, PDFium's mark for a hyphen at the end of a line
    for note in _comments_and_answers(page):
        draft.add_text(note)
    return bool(ocr_languages or text.strip()) or not is_scan


def _links(page: PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        if action := raw.FPDFLink_GetAction(link):
            uri = _bytes(raw.FPDFAction_GetURIPath, page.pdf, action) or _bytes(raw.FPDFAction_GetFilePath, action)
            yield uri.decode("utf-8", "replace").rstrip("\0")


def _printed_urls(layer: PdfTextPage) -> Iterator[str]:
    found = raw.FPDFLink_LoadWebLinks(layer)
    try:
        for number in range(raw.FPDFLink_CountWebLinks(found)):
            buffer = (ctypes.c_ushort * raw.FPDFLink_GetURL(found, number, None, 0))()
            raw.FPDFLink_GetURL(found, number, buffer, len(buffer))
            yield bytes(buffer).decode("utf-16-le", "replace").rstrip("\0’”».,;")
    finally:
        raw.FPDFLink_CloseWebLinks(found)


def _comments_and_answers(page: PdfPage) -> Iterator[str]:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        key = b"V" if kind == raw.FPDF_ANNOT_WIDGET else b"Contents"
        is_text = raw.FPDFAnnot_GetValueType(annotation, key) == raw.FPDF_OBJECT_STRING
        if is_text and kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            yield _wide_string(raw.FPDFAnnot_GetStringValue, annotation, key)
        raw.FPDFPage_CloseAnnot(annotation)


def _wide_string(function: Callable[..., int], *arguments: object) -> str:
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _bytes(function: Callable[..., int], *arguments: object) -> bytes:
    """PDFium is called twice: for the size, then for the value."""
    buffer = ctypes.create_string_buffer(function(*arguments, None, 0))
    function(*arguments, buffer, len(buffer))
    return buffer.raw
