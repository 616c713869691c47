"""The ZIP archives that Office, OpenDocument and EPUB files are."""

from io import BytesIO
from zipfile import BadZipFile, ZipFile

from searchbot.extract.result import UnreadableError
from searchbot.rules.pages.file_types import BY_MEDIA_TYPE

MAX_PARTS = 50_000
# Deflate reaches 1,032 to 1 on one repeated byte. Only large parts are judged, since small ones do no harm.
MAX_RATIO = 400
HARMLESS_BYTES = 20_000_000

_MAIN_PARTS = {"word/document": "docx", "xl/workbook.xml": "xlsx", "ppt/presentation.xml": "pptx"}


def type_of(body: bytes) -> str:
    try:
        archive = ZipFile(BytesIO(body))
    except BadZipFile:
        raise UnreadableError("it is corrupt: the ZIP archive is damaged or cut short") from None
    names = [name.replace("\\", "/") for name in archive.namelist()]
    if "mimetype" in names:
        with archive.open("mimetype") as part:
            declared = part.read(100).decode("ascii", "replace").strip().removesuffix("-template")
        if (name := BY_MEDIA_TYPE.get(declared)) in ("odt", "ods", "odp", "epub"):
            return name
    if "META-INF/container.xml" in names and any(name.endswith(".opf") for name in names):
        return "epub"
    if "xl/workbook.bin" in names:
        return "application/vnd.ms-excel.sheet.binary"
    if "[content_types].xml" in map(str.lower, names):
        for start, name in _MAIN_PARTS.items():
            if any(part_name.lower().startswith(start) for part_name in names):
                return name
    return "application/zip"


def open_package(body: bytes) -> ZipFile:
    """Python reads no more of a part than its stated size, so the sizes can be trusted."""
    archive = ZipFile(BytesIO(body))
    parts = archive.infolist()
    if len(parts) > MAX_PARTS:
        raise UnreadableError(f"it has more than {MAX_PARTS:,} parts")
    size = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels", "html", ".htm")))
    if size > max(HARMLESS_BYTES, MAX_RATIO * len(body)):
        raise UnreadableError(f"it expands to {size // 1_000_000:,} MB, like a ZIP bomb")
    return archive
