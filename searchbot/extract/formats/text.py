"""Plain text and CSV."""

import csv
import re
from contextlib import suppress
from io import StringIO

from turbohtml.detect import detect

from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.result import MAX_TEXT_LENGTH
from searchbot.rules.pages.header_text import CHARSET

MAX_BYTES = 5 * MAX_TEXT_LENGTH  # a character takes up to four

# Many control characters close together, of several kinds. Text has a stray one, or padding of one kind.
_CONTROL = r"\x00-\x07\x10-\x19\x1c"
_BINARY = re.compile(rf"([{_CONTROL}])(?:[^{_CONTROL}]{{0,40}}+(?!\1)[{_CONTROL}]){{12}}")
_ENCODED_DATA = re.compile(  # a list of checksums is not among it
    r"^(?:[> ]*+(?![0-9a-fA-F]++\s)[A-Za-z0-9+/]{60,76}+\r?\n){3,}+(?:[> ]*+[A-Za-z0-9+/]*+=++\r?$)?"
    r"|^(?:M[ -`]{60}\r?\n){3,}+|(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{500,}+",
    re.MULTILINE,
)


def read(file: File, draft: Draft) -> None:
    text = decode(file, draft)
    if file.type == "csv":
        _add_rows(text, draft)
    else:
        draft.add_text(without_encoded_data(text))


def _add_rows(text: str, draft: Draft) -> None:
    first_line = text[:10_000].lstrip().partition("\n")[0]
    csv.field_size_limit(MAX_BYTES)
    for row in csv.reader(StringIO(text, newline=""), delimiter=max(",;\t|", key=first_line.count)):
        if draft.full:
            break
        draft.add_text(" ".join(row))


def decode(file: File, draft: Draft, limit: int = MAX_BYTES) -> str:
    body = file.body
    if len(body) > limit:
        body, draft.cut = body[:limit].rstrip(bytes(range(0x80, 0xC0)))[:-1], True  # not inside a character
    text = decode_bytes(body, file.content_type)
    if binary := _BINARY.search(text.rstrip("\0")):
        draft.leave_unread("binary data follows its text")
        return text[: text.rfind("\n", 0, binary.start()) + 1]
    return text


def decode_bytes(body: bytes, content_type: str) -> str:
    """A byte order mark or valid UTF-8 outweighs the header, which is often just the server's default."""
    found = detect(body)
    codec = found.codec or "utf-8"
    label = charset[1].lower() if (charset := CHARSET.search(content_type)) else "utf-8"
    is_certain = found.bom or (found.encoding == "UTF-8" and not body.isascii())
    if not is_certain and label not in ("utf-8", "utf8", "us-ascii"):
        codec = _codec(label) or codec
    return body.decode(codec, "replace").removeprefix("\ufeff")


def detected_codec(body: bytes) -> str:
    return detect(body).codec or "cp1252"


def without_encoded_data(text: str) -> str:
    """Leaves out files that are written as text, in Base64 or by uuencode."""
    return _ENCODED_DATA.sub(" ", text)


def _codec(label: str) -> str | None:
    for name in (f"whatwg-{label}", label):
        with suppress(LookupError, ValueError):
            b"a".decode(name, "replace")  # which refuses the codecs that give no text
            return name
    return None
