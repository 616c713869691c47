"""What a body really is. Its content decides; the header and the name only tell kinds of text apart."""

import codecs
import re

from searchbot.extract.result import UnreadableError
from searchbot.rules.pages.file_types import (
    BY_EXTENSION,
    BY_MEDIA_TYPE,
    CODE_EXTENSIONS,
    FILE_TYPES,
    extension_of,
    media_type,
)

UNKNOWN = "application/octet-stream"
_HEAD_BYTES = 4096
_TEXT_TYPES = ("html", "txt", "md", "csv", "xml", "rdf")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SIGNATURES = re.compile(
    rb"(?P<pdf>(?:\xef\xbb\xbf)?\s*%PDF-)|(?P<rtf>(?:\xef\xbb\xbf)?\s*\{\\rtf)|(?P<jpg>\xff\xd8\xff)"
    rb"|(?P<tiff>II[*+]\0|MM\0[*+])|(?P<zip>PK\x03\x04)|(?P<compound>\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1)"
    rb"|(?P<xls>\x09[\0\x02\x04\x08][\x04\x06\x08\x10]\0..[\x05\x10\0][\0\x01])"  # up to Excel 4, with no container
)
_OLD_WORD_SIGNATURES = (b"\xdb\xa5\x2d\0", b"\x9b\xa5\x21\0", b"\x31\xbe\0\0", b"\xfe\x37\0")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Declarations and comments, then the first element.
_ROOT = re.compile(rb"(?:\s|<\?[^>]*>|<!--.*?-->|<![^>]*>|\]\s*>)*+<(?:[\w.-]+:)?([^\s/>!?]+)[\s/>]", re.DOTALL)
_HTML_DOCTYPE = re.compile(rb"(?:\s|<\?[^>]*>|<!--.*?-->)*+<!doctype\s+html", re.DOTALL)
_HTML_ROOTS = (b"html", b"head", b"body")
_HTML_FRAGMENT = re.compile(rb"a|b|br|center|div|font|h[1-6]|link|meta|p|pre|script|span|style|table|title|ul")
# The line before each message of a mailbox names a sender and a time, or nothing.
MAILBOX_SEPARATOR = rb"From (?:-? ?|[^\n]{0,200}\d\d:\d\d[^\n]{0,50})\r?\n"
_MAIL_HEADER = re.compile(rb"^([!-9;-~]+):", re.MULTILINE)
# A memo may begin with From and Subject too, but only a mail program writes these.
_MAIL_PROGRAM_HEADERS = {b"mime-version", b"message-id", b"received", b"return-path", b"content-transfer-encoding"}
_MAIL_TYPES = ("eml", "mbox", "mhtml")


def detect(body: bytes, content_type: str, url: str) -> str:
    """A key of FILE_TYPES, or else a media type that has no reader."""
    if signature := _SIGNATURES.match(body):
        if signature.lastgroup not in ("zip", "compound"):
            return str(signature.lastgroup)
        from searchbot.extract.formats import compound_file, package

        return package.type_of(body) if signature.lastgroup == "zip" else compound_file.type_of(body)
    if body.startswith(_OLD_WORD_SIGNATURES):
        raise UnreadableError("it is older than Word 6, which is too old; save it in a newer format")
    head = body[:_HEAD_BYTES]
    if b"%PDF-" in head[:1024] and b"%%EOF" in body[-32:]:  # viewers skip what a script printed before it
        return "pdf"

    declared, extension = BY_MEDIA_TYPE.get(media_type(content_type)), extension_of(url)
    named = BY_EXTENSION.get(extension)
    if mail_type := _mail_type(body, named if named in _MAIL_TYPES else declared):
        return mail_type

    if head.startswith(_UTF16_MARKS):
        head = head.decode("utf-16", "replace").encode()
    elif wide := re.search(r"utf-16([bl]e)?", content_type, re.IGNORECASE):
        head = head.decode(wide[0], "replace").encode()
    head = head.removeprefix(codecs.BOM_UTF8).lower()
    if _HTML_DOCTYPE.match(head):
        return "html"
    root = match[1] if (match := _ROOT.match(head)) else b""
    if root in _HTML_ROOTS:
        return "html"
    if not root and len(_CONTROL_BYTE.findall(head)) > 1 + len(head) // 100:
        return _unreadable(named or (declared if declared not in _TEXT_TYPES else None))
    if declared == "html":
        return _served_as_html(head, root, named)
    if extension in CODE_EXTENSIONS:
        return CODE_EXTENSIONS[extension]
    return _markup_type(head, root, declared, named) or _text_type(head, declared, named)


def _mail_type(body: bytes, claimed: str | None) -> str | None:
    start = body[:_HEAD_BYTES].removeprefix(codecs.BOM_UTF8).lstrip()
    if re.match(MAILBOX_SEPARATOR + (b"" if claimed == "mbox" else _MAIL_HEADER.pattern[1:]), start):
        return "eml" if claimed == "eml" else "mbox"
    if start.startswith(b"<") or not _MAIL_HEADER.match(start):
        return None
    header = re.split(rb"\n\r?\n", body[:100_000].removeprefix(codecs.BOM_UTF8).lstrip(), maxsplit=1)[0].lower()
    names = set(_MAIL_HEADER.findall(header))
    if claimed not in _MAIL_TYPES and not (len(names) > 1 and names & _MAIL_PROGRAM_HEADERS):
        return None
    is_page = b"multipart/related" in header and not names & {b"to", b"received"}
    return "mhtml" if is_page or claimed == "mhtml" else "eml"


def _served_as_html(head: bytes, root: bytes, named: str | None) -> str:
    is_xml = root and (head.startswith(b"<?xml") or named in ("xml", "rdf"))
    if is_xml and not _HTML_FRAGMENT.fullmatch(root) and b"<html" not in head:
        return _xml_type(root)
    return named if named in ("txt", "md", "csv") and not re.search(rb"</\w+>|<br", head) else "html"


def _markup_type(head: bytes, root: bytes, declared: str | None, named: str | None) -> str | None:
    has_declaration = head.lstrip().startswith(b"<?xml")
    if not has_declaration and ("md" in (declared, named) or named in ("txt", "csv")):  # these may begin with a tag
        return None
    if named == "html" and not has_declaration:
        return "html"
    if has_declaration or named in ("xml", "rdf") or declared in ("xml", "rdf"):
        return _xml_type(root) if head.lstrip().startswith(b"<") else None
    if _HTML_FRAGMENT.fullmatch(root):
        return "html"
    return _xml_type(root) if root and b"</" in head else None


def _xml_type(root: bytes) -> str:
    return {b"rdf": "rdf", b"svg": "image/svg+xml"}.get(root, "xml")


def _text_type(head: bytes, declared: str | None, named: str | None) -> str:
    if re.match(rb"\s*-----begin ", head):  # a key in a shared folder must not become searchable
        return "application/x-pem-file"
    if head.startswith(b"%!ps"):
        return "application/postscript"
    if named in ("md", "csv"):
        return named
    if declared in ("md", "csv"):
        return declared
    if "xls" in (named, declared) and head:  # many programs export CSV under Excel's name
        return "csv"
    claimed = named or declared
    if (
        claimed and claimed not in _TEXT_TYPES and not (claimed in ("doc", "msg", *_MAIL_TYPES) and head)
    ):  # or plain text
        return _unreadable(claimed)
    return "application/json" if re.match(rb'\s*(\[\s*)?\{\s*"', head) and named != "txt" else "txt"


def _unreadable(claimed: str | None) -> str:
    """A file that should be a document is damaged, and keeps its last good version. Any other is of no interest."""
    if claimed in FILE_TYPES:
        raise UnreadableError(f"it is corrupt: its content is not {claimed.upper()}")
    return UNKNOWN
