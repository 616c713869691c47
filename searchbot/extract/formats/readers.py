"""Chooses the reader for a file, and for each file that is attached to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from urllib.parse import quote

from searchbot.extract.formats.detection import detect
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.result import UnreadableError
from searchbot.rules.pages.file_types import FILE_TYPES, IMAGES

MAX_DEPTH = 10  # of attachments within attachments

# Modules by name, so that a worker loads only the libraries that it needs.
_READERS = {
    "html": "converted_html",
    "pdf": "pdf",
    **{name: f"office.{name}" for name in ("doc", "ppt", "rtf")},
    **dict.fromkeys(("docx", "pptx"), "office.ooxml"),
    **dict.fromkeys(("xls", "xlsx"), "office.excel"),
    **dict.fromkeys(("odt", "ods", "odp"), "opendocument"),
    **dict.fromkeys(("eml", "mbox", "mhtml"), "mail"),
    "msg": "outlook",
    "epub": "epub",
    **dict.fromkeys(("txt", "csv"), "text"),
    "md": "markdown",
    **dict.fromkeys(("xml", "rdf"), "xml_document"),
    **dict.fromkeys(IMAGES, "image"),
}
# Logos and signatures, which hold no text that anyone misses.
_DECORATION = ("image/", "font/", "text/css", "application/pgp-", "application/pkcs7-sig", "application/x-pkcs7-sig")


def read(file: File, draft: Draft) -> None:
    if file.type in ("doc", "docx", "odt", "rtf", "ppt", "pptx", "odp"):
        draft.why_empty = "the file holds none, apart from any in pictures and embedded files"
    import_module(f"searchbot.extract.formats.{_READERS[file.type]}").read(file, draft)


@contextmanager
def damage_as_unreadable() -> Iterator[None]:
    try:
        yield
    except (UnreadableError, MemoryError, ImportError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise UnreadableError(f"it is corrupt ({type(error).__name__}: {str(error)[:200]})") from error


@contextmanager
def inner_file(label: str, draft: Draft) -> Iterator[Draft]:
    """A draft for a file inside another. Its text joins the parent's, and its failure costs only itself."""
    inner = draft.remainder()
    try:
        with damage_as_unreadable():
            yield inner
    except UnreadableError as error:
        inner.leave_unread(str(error))
    draft.include(inner, label)


def check_depth(draft: Draft) -> None:
    if draft.depth > MAX_DEPTH:
        raise UnreadableError(f"attachments are nested more than {MAX_DEPTH} deep")


def add_attachment(
    name: str, body: bytes, content_type: str, parent: File, draft: Draft, *, is_named: bool = True
) -> None:
    url = f"file:///{quote(name, safe='', errors='replace')}"
    is_decoration = content_type.lower().startswith(_DECORATION) or url.lower().endswith((".png", ".gif", ".jpg"))
    if draft.full or is_decoration or not body:
        return
    draft.add_text(name if is_named else "")
    with inner_file(f"attachment {name[:100] or 'without a name'}", draft) as inner:
        check_depth(inner)
        if refusal := parent.rules.refusal_by_url(url):
            raise UnreadableError(f"file type: {refusal}")
        file_type = detect(body, content_type, url)
        media_type = FILE_TYPES[file_type].media_type if file_type in FILE_TYPES else file_type
        if refusal := parent.rules.refusal_by_content(url, media_type):
            raise UnreadableError(f"file type: {refusal}")
        if file_type not in IMAGES:
            read(File(body, file_type, content_type, parent.rules), inner)
