"""Plain text and CSV."""

import codecs
import csv
from contextlib import suppress
from io import StringIO

from turbohtml.detect import detect

from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.result import MAX_TEXT_LENGTH
from searchbot.rules.pages.header_text import CHARSET

MAX_BYTES = 5 * MAX_TEXT_LENGTH  # a character takes up to four


def read(file: File, draft: Draft) -> None:
    text = decode(file, draft)
    if file.type == "csv":
        _add_rows(text, draft)
    else:
        draft.add_text(text)


def _add_rows(text: str, draft: Draft) -> None:
    first_line = text[:10_000].lstrip().partition("\n")[0]
    csv.field_size_limit(MAX_BYTES)
    for row in csv.reader(StringIO(text, newline=""), delimiter=max(",;\t|", key=first_line.count)):
        if draft.full:
            break
        draft.add_text(" ".join(row))


def decode(file: File, draft: Draft) -> str:
    """A byte order mark or valid UTF-8 outweighs the header, which is often just the server's default."""
    body = file.body
    if len(body) > MAX_BYTES:
        body, draft.cut = body[:MAX_BYTES].rstrip(bytes(range(0x80, 0xC0)))[:-1], True  # not inside a character
    found = detect(body)
    codec = found.codec or "utf-8"
    label = CHARSET.search(file.content_type)
    if label and not found.bom and found.encoding != "UTF-8" and label[1].lower() not in ("utf-8", "utf8", "us-ascii"):
        with suppress(LookupError):
            codec = codecs.lookup(f"whatwg-{label[1]}").name
    return body.decode(codec, "replace").removeprefix("\ufeff")
