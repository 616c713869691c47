"""Outlook's MSG files (Microsoft's [MS-OXMSG]): messages, and also notes, contacts and appointments."""

import struct
from io import BytesIO

from compressed_rtf import decompress  # type: ignore[import-untyped]
from olefile import OleFileIO

from searchbot.extract.formats import compound_file, converted_html
from searchbot.extract.formats.code_pages import code_page_of_locale, codec_of
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.mail import add_envelope
from searchbot.extract.formats.office import rtf
from searchbot.extract.formats.readers import add_attachment, check_depth, inner_file
from searchbot.extract.formats.text import decode_bytes, without_encoded_data

_SUBJECT, _SENDER, _TO, _CC, _BODY, _RTF_BODY, _HTML_BODY = 0x37, 0xC1A, 0xE04, 0xE03, 0x1000, 0x1009, 0x1013
_SENDER_ADDRESSES = (0x5D01, 0xC1F, 0x65)
_TIMES = (0x39, 0xE06, 0x3007)  # sent, delivered, created
_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE, _LOCALE = 0x3FFD, 0x3FDE, 0x3FF1
_ATTACHMENT, _MEDIA_TYPE, _FILE_NAMES = 0x3701, 0x370E, (0x3707, 0x3704, 0x3001)
_CONTACT_DETAILS = range(0x3A00, 0x3A70)
_BYTES, _NARROW_TEXT, _WIDE_TEXT, _MESSAGE = 0x102, 0x1E, 0x1F, 0xD


class _Item:
    """The properties of a message or an attachment, which are the streams of one folder in the container."""

    def __init__(self, container: "OleFileIO[str]", folder: str) -> None:
        self.container, self.folder = container, folder
        # Values of a fixed size share one stream. Its header is 8, 24 or 32 bytes long, and each entry 16.
        table = self._stream("__properties_version1.0")
        entries = struct.iter_unpack("<2xH4xQ", table[len(table) % 16 :])
        self.numbers: dict[int, int] = dict(entries)

    def path(self, tag: int, kind: int) -> str:
        return f"{self.folder}__substg1.0_{tag:04X}{kind:04X}"

    def content(self, tag: int, kind: int = _BYTES) -> bytes:
        return self._stream(f"__substg1.0_{tag:04X}{kind:04X}")

    def text(self, *tags: int) -> str:
        """The first of these that is there."""
        for tag in tags:
            if wide := self.content(tag, _WIDE_TEXT):
                return wide.decode("utf-16-le", "replace").rstrip("\0")
            if narrow := self.content(tag, _NARROW_TEXT).rstrip(b"\0"):
                return decode_bytes(narrow, self.content_type(_MESSAGE_CODE_PAGE))
        return ""

    def content_type(self, tag: int) -> str:
        code_page = self.numbers.get(tag, 0) & 0xFFFF or code_page_of_locale(self.numbers.get(_LOCALE, 0))
        return f"text/plain; charset={codec_of(code_page)}" if code_page else ""

    def _stream(self, name: str) -> bytes:
        return compound_file.stream(self.container, self.folder + name)


def read(file: File, draft: Draft) -> None:
    with OleFileIO(BytesIO(file.body)) as container:
        _add_message(_Item(container, ""), file, draft)
    draft.links.clear()  # as in any other mail


def _add_message(message: _Item, file: File, draft: Draft) -> None:
    # Inside Exchange, an address is a path in its directory.
    address = next((text for text in map(message.text, _SENDER_ADDRESSES) if "@" in text), "")
    sender = message.text(_SENDER)
    headers = {
        "subject": message.text(_SUBJECT),
        "from": f"{sender} <{address}>" if sender and address not in sender else sender or address,
        "to": message.text(_TO),
        "cc": message.text(_CC),
        "date": next((compound_file.file_time(message.numbers[tag]) for tag in _TIMES if tag in message.numbers), ""),
    }
    add_envelope(headers, draft)
    for tag in _CONTACT_DETAILS:
        draft.add_text(message.text(tag))
    with inner_file("body", draft) as inner:
        _add_body(message, file, inner)
    start = f"{message.folder}__attach_version1.0_#"
    paths = ("/".join(path) for path in message.container.listdir(streams=False, storages=True))
    for folder in [path for path in paths if path.startswith(start) and "/" not in path[len(start) :]]:
        _add_attachment(_Item(message.container, f"{folder}/"), file, draft)


def _add_body(message: _Item, file: File, draft: Draft) -> None:
    if (text := message.text(_BODY)).strip():
        draft.add_text(without_encoded_data(text))
    elif html := message.content(_HTML_BODY):
        converted_html.read(file._replace(body=html, content_type=message.content_type(_INTERNET_CODE_PAGE)), draft)
    elif text := message.text(_HTML_BODY):
        converted_html.add_html(text, draft)
    elif compressed := message.content(_RTF_BODY):
        rtf.read(file._replace(body=decompress(compressed)), draft)


def _add_attachment(attachment: _Item, file: File, draft: Draft) -> None:
    name, folder = attachment.text(*_FILE_NAMES), attachment.path(_ATTACHMENT, _MESSAGE)
    if not attachment.container.exists(f"{folder}/__properties_version1.0"):
        add_attachment(name, attachment.content(_ATTACHMENT), attachment.text(_MEDIA_TYPE), file, draft)
    elif not draft.full:
        with inner_file("attached message", draft) as inner:
            check_depth(inner)
            _add_message(_Item(attachment.container, f"{folder}/"), file, inner)
