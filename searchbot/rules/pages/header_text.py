"""Header values as text that a database can store, and that gives the same bytes back."""

import re

# A byte that is not UTF-8 stands as a private-use character: neither database stores Python's lone surrogates.
_BYTE_BASE = 0x10FE00
_HIGH_BYTES = range(0x80, 0x100)
_CONTROLS_AS_SPACES = dict.fromkeys((*range(9), *range(10, 32), 127), " ")  # RFC 9110 §5.5
_AS_PRIVATE_USE = {0xDC00 + byte: chr(_BYTE_BASE + byte) for byte in _HIGH_BYTES} | _CONTROLS_AS_SPACES
_AS_ESCAPES = {0xDC00 + byte: f"%{byte:X}" for byte in _HIGH_BYTES} | _CONTROLS_AS_SPACES
_STAND_IN = re.compile(rb"\xf4\x8f[\xba\xbb][\x80-\xbf]")
CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)


def header_text(value: bytes) -> str:
    text = value.decode(errors="surrogateescape")
    return text if text.isprintable() else text.translate(_AS_PRIVATE_USE)


def address_text(value: bytes) -> str:
    """For a header that holds a URL, where a percent escape stands for the byte."""
    return value.decode(errors="surrogateescape").translate(_AS_ESCAPES)


def original_bytes(encoded: bytes) -> bytes:
    """Undoes `header_text` in text that has been encoded as UTF-8."""
    return _STAND_IN.sub(lambda found: bytes([ord(found[0].decode()) - _BYTE_BASE]), encoded)
