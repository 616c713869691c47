"""Which kinds of file are indexed."""

from dataclasses import dataclass, field
from typing import NamedTuple


class FileType(NamedTuple):
    """A kind of file that searchbot reads, by its media type and its extensions."""

    media_type: str
    extensions: str  # separated by spaces


_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPENDOCUMENT = "application/vnd.oasis.opendocument"
FILE_TYPES = {
    "html": FileType("text/html", "html htm xhtml"),
    "pdf": FileType("application/pdf", "pdf"),
    "doc": FileType("application/msword", "doc"),
    "docx": FileType(f"{_OFFICE}.wordprocessingml.document", "docx docm dotx dotm"),
    "xls": FileType("application/vnd.ms-excel", "xls"),
    "xlsx": FileType(f"{_OFFICE}.spreadsheetml.sheet", "xlsx xlsm xltx xltm"),
    "ppt": FileType("application/vnd.ms-powerpoint", "ppt pps"),
    "pptx": FileType(f"{_OFFICE}.presentationml.presentation", "pptx pptm ppsx ppsm potx potm"),
    "odt": FileType(f"{_OPENDOCUMENT}.text", "odt ott"),
    "ods": FileType(f"{_OPENDOCUMENT}.spreadsheet", "ods ots"),
    "odp": FileType(f"{_OPENDOCUMENT}.presentation", "odp otp"),
    "rtf": FileType("application/rtf", "rtf"),
    "eml": FileType("message/rfc822", "eml"),
    "mbox": FileType("application/mbox", "mbox mbx"),
    "msg": FileType("application/vnd.ms-outlook", "msg"),
    "mhtml": FileType("multipart/related", "mhtml mht"),
    "epub": FileType("application/epub+zip", "epub"),
    "txt": FileType("text/plain", "txt text"),
    "md": FileType("text/markdown", "md markdown"),
    "csv": FileType("text/csv", "csv tsv"),
    "xml": FileType("application/xml", "xml"),
    "rdf": FileType("application/rdf+xml", "rdf owl"),
    "jpg": FileType("image/jpeg", "jpg jpeg"),
    "tiff": FileType("image/tiff", "tiff tif"),
}
BY_EXTENSION = {extension: name for name, kind in FILE_TYPES.items() for extension in kind.extensions.split()}
BY_MEDIA_TYPE = {kind.media_type: name for name, kind in FILE_TYPES.items()} | {
    "application/xhtml+xml": "html",
    "application/x-mimearchive": "mhtml",
    "text/rtf": "rtf",
    "text/tab-separated-values": "csv",
    "text/x-markdown": "md",
    "text/xml": "xml",
}
IMAGES = ("jpg", "tiff")
# A page may be called /wiki/Node.js, so on the web these are judged by what the server sends.
CODE_EXTENSIONS = {
    **dict.fromkeys(("js", "mjs", "cjs"), "text/javascript"),
    **dict.fromkeys(("json", "map", "webmanifest"), "application/json"),
    "css": "text/css",
}

_NEVER_TEXT = frozenset(
    "7z aac apk arw avi avif bin bmp bz2 cr2 css deb dll dmg dng eot exe flac gif gz heic ico iso jar m4a m4v mkv "  # noqa: SIM905
    "mov mp3 mp4 mpeg mpg msi nef ogg otf png psd rar rpm svg tar tgz ttf wasm wav webm webp wmv woff woff2 xz "
    "zip".split()
)
_NEVER_TEXT_FAMILIES = ("audio/", "font/", "image/", "model/", "multipart/", "video/")
_NEVER_TEXT_SUBTYPES = frozenset(
    "7z-compressed bzip2 css ecmascript event-stream font-woff gzip iso9660-image java-archive javascript json "  # noqa: SIM905
    "mpegurl ndjson ogg rar-compressed tar vnd.android.package-archive vnd.apple.mpegurl vnd.ms-fontobject vnd.rar "
    "wasm xz zstd".split()
)


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def extension_of(url: str) -> str:
    _, dot, extension = url.partition("#")[0].partition("?")[0].rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


@dataclass(frozen=True)
class FileRules:
    """Each refusal names the type. URLs may be file: URLs, which come with an empty Content-Type."""

    types: frozenset[str] = frozenset(FILE_TYPES)
    web_images: bool = False
    ocr_languages: tuple[str, ...] = ()  # with none, there is no OCR
    pdf_passwords: tuple[str, ...] = field(default=(), repr=False)

    def refusal_by_url(self, url: str) -> str | None:
        """Before the request."""
        extension = extension_of(url)
        if extension in _NEVER_TEXT or (extension in CODE_EXTENSIONS and url.startswith("file:")):
            return f".{extension}"
        name = BY_EXTENSION.get(extension, "html")
        # Pages are fetched for their links even when they are not indexed.
        return None if name == "html" else self._refusal(url, name, f".{extension}")

    def refusal_by_header(self, url: str, content_type: str) -> str | None:
        """Decides before the body is downloaded. Servers mislabel files, so an unclear type is let through."""
        declared = media_type(content_type)
        name = BY_MEDIA_TYPE.get(declared)
        if name == "html":
            return None
        if (named := BY_EXTENSION.get(extension_of(url))) and not self._refusal(url, named, named):
            return None
        if name in ("pdf", "mhtml", *IMAGES):
            return self._refusal(url, name, declared)
        subtype = declared.partition("/")[2].removeprefix("x-").rpartition("+")[2]
        return declared[:100] if declared.startswith(_NEVER_TEXT_FAMILIES) or subtype in _NEVER_TEXT_SUBTYPES else None

    def refusal_by_content(self, url: str, actual_type: str) -> str | None:
        """Once extraction has found out what it is."""
        name = BY_MEDIA_TYPE.get(actual_type)
        return self._refusal(url, name, actual_type) if name else actual_type

    def meaning(self) -> str:
        """What extraction depends on. It is stored, hashed, so it holds no password."""
        left_out = sorted(FILE_TYPES.keys() - self.types)
        return repr((left_out, self.web_images, self.ocr_languages, len(self.pdf_passwords)))

    def _refusal(self, url: str, name: str, label: str) -> str | None:
        if name not in self.types:
            return f"{label} is not in file_types"
        if name in IMAGES and not (self.web_images or url.startswith("file:")):
            return f"{label} needs web_images: true"
        return None
