"""XML parsed within bounds, and with nothing fetched."""

import re
from typing import IO, Literal

from lxml import etree

from searchbot.extract.formats.draft import Draft
from searchbot.extract.result import UnreadableError

# A spreadsheet, the wordiest kind, takes about twenty bytes for each character of text.
MAX_BYTES = 24_000_000
_CHUNK_BYTES = 1 << 20
_TOO_LONG = re.compile("too long|too big|huge text|size limit", re.IGNORECASE)  # one text or value of over 10 MB


def parse_xml(stream: IO[bytes], draft: Draft) -> etree._Element:
    """The root. Of a larger file than MAX_BYTES only the beginning is read, and the draft is marked as cut."""
    try:
        try:
            return _parse(stream, draft, entities="internal")
        except etree.XMLSyntaxError as error:
            if "not defined" not in error.msg:
                raise
            stream.seek(0)  # its entities are in other files, so they stay references
            return _parse(stream, draft, entities=False)
    except etree.XMLSyntaxError as error:
        if "amplification" in error.msg or "entity reference loop" in error.msg:
            raise UnreadableError("its XML entities expand without end") from None
        raise UnreadableError(f"its XML is not well-formed: {error.msg[:200]}") from None


def _parse(stream: IO[bytes], draft: Draft, entities: Literal["internal", False]) -> etree._Element:
    parser = etree.XMLPullParser(
        ["start"], resolve_entities=entities, no_network=True, remove_comments=True, remove_pis=True
    )
    root, size = None, 0
    while chunk := stream.read(_CHUNK_BYTES):
        try:
            parser.feed(chunk if size else chunk.lstrip(b" \t\r\n"))
        except etree.XMLSyntaxError as error:
            if root is None or not _TOO_LONG.search(error.msg):
                raise
            size = MAX_BYTES
        for _, element in parser.read_events():
            root = element if root is None else root
        size += len(chunk)
        if size > MAX_BYTES and isinstance(root, etree._Element):
            draft.cut = True
            return root
    return parser.close()


def local_name(name: object) -> str:
    """Of an element's tag or an attribute. An entity reference has none."""
    return name.rpartition("}")[2] if isinstance(name, str) else ""
