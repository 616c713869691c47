"""The format jsonl."""

import re

# In UTF-8: the C1 controls, line separators and bidirectional controls. JSON itself escapes only the C0 controls.
_CONTROL = re.compile(rb"\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")


def json_line(document: bytes) -> bytes:
    """The same JSON value, written so that it cannot steer a terminal."""
    if not document.isascii():
        document = _CONTROL.sub(lambda found: rb"\u%04x" % ord(found[0].decode()), document)
    return document + b"\n"
