"""MIME: a message (EML), a mailbox of messages (MBOX), or a web page saved with its parts (MHTML)."""

import codecs
import re
from collections.abc import Iterator, Mapping
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect, HeaderParseError
from email.header import decode_header
from email.message import Message

from searchbot.extract.formats import converted_html
from searchbot.extract.formats.detection import MAILBOX_SEPARATOR
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.readers import add_attachment, check_depth, inner_file
from searchbot.extract.formats.text import decode, decode_bytes, without_encoded_data
from searchbot.extract.result import MAX_TEXT_LENGTH

MAX_HEADER_LENGTH = 20_000

_SEPARATOR = re.compile(rb"^%b(?=[!-9;-~]+:|\r?$)" % MAILBOX_SEPARATOR, re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_ENCODED_WORD = r"=\?[\w*.:-]+\?[bBqQ]\?[ ->@-~]*\?="
_ENCODED_WORDS = re.compile(f"{_ENCODED_WORD}(?: ?{_ENCODED_WORD})*")
_IDLE_SHIFT = re.compile(rb"\x1b\([BJ](?=\x1b)")  # between two words in ISO-2022-JP; decoders take it for an error
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_PLAIN_TYPES = ("text/plain", "text/rfc822-headers")


def read(file: File, draft: Draft) -> None:
    body = file.body.removeprefix(codecs.BOM_UTF8).lstrip()
    if file.type == "mbox":
        _add_mailbox(body, file, draft)
    elif file.type == "mhtml":
        _add_saved_page(message_from_bytes(body), file, draft)
    else:
        _add_message(message_from_bytes(body), file, draft)
    draft.links.clear()  # one of them may unsubscribe or confirm, and those of a saved page start elsewhere


def add_envelope(headers: Mapping[str, str], draft: Draft) -> None:
    """What a mail program shows above a message. Blind copies are not among it."""
    draft.add_properties([("title", headers["subject"]), ("author", headers["from"]), *headers.items()])
    draft.add_heading(headers["subject"])
    for name in ("subject", "from", "to", "cc"):
        draft.add_text(headers[name])


def _add_mailbox(body: bytes, file: File, draft: Draft) -> None:
    sources = list(filter(None, _SEPARATOR.split(body)))
    if len(sources) == 1:
        _add_message(message_from_bytes(_ESCAPED_FROM.sub(rb"\1", sources.pop())), file, draft)
    for number, source in enumerate(sources, 1):
        if draft.full:
            return
        with inner_file(f"message {number}", draft) as inner:
            _add_message(message_from_bytes(_ESCAPED_FROM.sub(rb"\1", source)), file, inner)


def _add_saved_page(archive: Message, file: File, draft: Draft) -> None:
    """The page and its frames. Its scripts, styles and pictures are not attachments."""
    parts = list(archive.walk())
    pages = [part for part in parts if part.get_content_type() in ("text/html", "application/xhtml+xml")]
    for part in pages or [part for part in parts if part.get_content_type() == "text/plain"]:
        _add_body(part, file, draft)
    draft.add_properties([("title", _header(archive, "subject")), ("date", _header(archive, "date"))])
    _report_missing_end(archive, draft)


def _add_message(message: Message, file: File, draft: Draft) -> None:
    add_envelope({name: _header(message, name) for name in ("subject", "from", "to", "cc", "date")}, draft)
    _add_part(message, file, draft)
    _report_missing_end(message, draft)


def _report_missing_end(message: Message, draft: Draft) -> None:
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        draft.leave_unread("it is cut short")


def _add_part(part: Message, file: File, draft: Draft) -> None:
    kind, name = part.get_content_type(), _file_name(part)
    if draft.full:
        return
    if kind in _ENCRYPTED:
        draft.leave_unread("its body is encrypted, or wrapped in an S/MIME signature")
    elif kind == "multipart/alternative" and part.is_multipart():
        _add_alternatives(list(_children(part)), file, draft)
    elif kind.startswith("message/") and part.is_multipart():
        for message in _children(part):
            with inner_file("attached message", draft) as inner:
                check_depth(inner)
                _add_message(_decoded(message, part), file, inner)
    elif part.is_multipart():
        for child in _children(part):
            _add_part(child, file, draft)
    elif not name and (kind in (*_PLAIN_TYPES, "text/html") or kind.startswith("multipart/")):
        _add_body(part, file, draft)  # a multipart whose boundary never comes is plain text
    else:
        add_attachment(name, _content(part), _content_type(part), file, draft)


def _add_alternatives(parts: list[Message], file: File, draft: Draft) -> None:
    """They should say the same, so the last is read, which is the richest. Another follows only if it says more."""
    shown = [part for part in parts if part.is_multipart() or part.get_content_type() in ("text/plain", "text/html")]
    before = draft.length
    for part in reversed(shown or parts):
        if draft.length == before or _letters_in_plain_text(part) > draft.length - before:
            _add_part(part, file, draft)


def _letters_in_plain_text(part: Message) -> int:
    """Without the addresses of links, which only plain text spells out."""
    text = decode_bytes(_content(part), _content_type(part)) if part.get_content_type() == "text/plain" else ""
    return sum(sum(map(str.isalpha, word)) for word in text[:MAX_TEXT_LENGTH].split() if "://" not in word)


def _decoded(message: Message, holder: Message) -> Message:
    """Python does not decode an attached message that is in Base64, and so finds no headers in it."""
    is_encoded = str(holder.get("content-transfer-encoding")).strip().lower() == "base64" and not message.keys()
    if not is_encoded:
        return message
    message["content-transfer-encoding"] = "base64"
    return message_from_bytes(_content(message))


def _add_body(part: Message, file: File, draft: Draft) -> None:
    content = file._replace(body=_content(part), content_type=_content_type(part))
    if "html" in part.get_content_subtype() and file.type == "mhtml":
        converted_html.read(content, draft)
    elif "html" in part.get_content_subtype():
        with inner_file("body", draft) as inner:  # its title is a template's, not the message's
            converted_html.read(content, inner)
    else:
        text = decode(content, draft)
        if str(part.get_param("delsp")).lower() == "yes":  # RFC 3676: such a line ends inside a word
            text = re.sub(r" \r?\n", "", text)
        draft.add_text(without_encoded_data(text))


def _children(part: Message) -> Iterator[Message]:
    return (child for child in part.get_payload() if isinstance(child, Message))


def _content(part: Message) -> bytes:
    if encoding := part.get("content-transfer-encoding"):  # Python decodes nothing if a space follows the name
        part.replace_header("content-transfer-encoding", str(encoding).strip())
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _content_type(part: Message) -> str:
    charset = part.get_content_charset()
    return part.get_content_type() + (f"; charset={charset}" if charset else "")


def _file_name(part: Message) -> str:
    return _decode_words(part.get_filename(""), "")


def _header(message: Message, name: str) -> str:
    value = next((value for key, value in message.raw_items() if key.lower() == name), "")
    return _decode_words(value, _content_type(message))


def _decode_words(value: str, content_type: str) -> str:
    """Headers hold encoded words (RFC 2047), and often plain bytes in the body's encoding too."""
    text = " ".join(decode_bytes(value[:MAX_HEADER_LENGTH].encode("utf-8", "surrogateescape"), content_type).split())
    return _ENCODED_WORDS.sub(_decode_run, text)


def _decode_run(words: re.Match[str]) -> str:
    try:
        pieces = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(
        decode_bytes(_IDLE_SHIFT.sub(b"", piece), f"text/plain; charset={charset}")
        if isinstance(piece, bytes)
        else piece
        for piece, charset in pieces
    )
