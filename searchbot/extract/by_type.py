"""Chooses the reader for a body."""

from importlib import import_module

from searchbot.extract.formats.detection import detect
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.html_page import extract_html
from searchbot.extract.result import Extracted, UnreadableError
from searchbot.rules.pages.file_types import FILE_TYPES
from searchbot.rules.pages.regions import TextRules

# Modules of formats/, by name, so that a worker loads only the libraries that it needs.
_READERS = {
    "pdf": "pdf",
    **dict.fromkeys(("doc", "docx", "xls", "xlsx", "ppt", "pptx"), "office"),
    **dict.fromkeys(("odt", "ods", "odp"), "opendocument"),
    "rtf": "rtf",
    **dict.fromkeys(("txt", "csv"), "text"),
    "md": "markdown",
    **dict.fromkeys(("xml", "rdf"), "xml_document"),
    **dict.fromkeys(("jpg", "tiff"), "image"),
}


def extract_by_type(body: bytes, content_type: str, url: str, rules: TextRules) -> Extracted:
    try:
        file_type = detect(body, content_type, url)
        if file_type != "html":
            return _extract_file(File(body, file_type, content_type, rules.files), url)
    except (UnreadableError, MemoryError, ImportError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise UnreadableError(f"it is corrupt ({type(error).__name__}: {str(error)[:200]})") from error
    return extract_html(body, content_type, url, rules)


def _extract_file(file: File, url: str) -> Extracted:
    media_type = FILE_TYPES[file.type].media_type if file.type in FILE_TYPES else file.type
    if refusal := file.rules.refusal_by_content(url, media_type):
        return Extracted(media_type=media_type, not_indexable=f"file type: {refusal}")
    draft = Draft()
    import_module(f"searchbot.extract.formats.{_READERS[file.type]}").read(file, draft)
    return draft.finish(file.type, url)
