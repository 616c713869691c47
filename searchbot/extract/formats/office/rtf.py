"""Rich Text Format: groups in braces, which hold text and control words."""

import re
from dataclasses import dataclass, field

from searchbot.extract.formats.code_pages import BY_CHARSET, codec_of
from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.office import rtf_words as words
from searchbot.extract.formats.office.word_fields import read_instruction
from searchbot.extract.result import UnreadableError

MAX_DEPTH = 1000

# A control word with its number; text, where \'e9 is a byte; a brace or a control symbol.
_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|([{}]|\\.?)", re.DOTALL
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n\0]+", re.DOTALL)
_IN_SKIPPED_GROUP = re.compile(rb"([{}])|\\bin(\d{1,10}) ?|\\.", re.DOTALL)
_GROUP_START = re.compile(rb"\s*\{")
_WORD_ART = re.compile(rb"\s*\{\\sn gtextUNICODE\}")
_HEADING_STYLE = re.compile(r"\s*(?:title|heading ([1-9]))\s*[;,]", re.IGNORECASE)
_TIME_PARTS = (b"yr", b"mo", b"dy", b"hr", b"min")


@dataclass(slots=True)
class _Group:
    """The state that a group inherits, and that ends with it."""

    destination: bytes = b""  # what its text is for; none for the body
    pieces: list[str] = field(default_factory=list)  # of the paragraph; shared until a destination starts
    numbers: dict[bytes, int] = field(default_factory=dict)  # the last value of each control word; copied on change


def read(file: File, draft: Draft) -> None:
    _Reader(file.body, draft).read()


class _Reader:
    """Reads one file, token by token."""

    def __init__(self, source: bytes, draft: Draft) -> None:
        self._source, self._draft = source, draft
        self._position = source.index(b"{")
        self._group = _Group()
        self._outer: list[_Group] = []
        self._codec = "cp1252"
        self._font_codecs: dict[int, str] = {}
        self._style_levels: dict[int, int] = {}
        self._property_name = ""
        self._bytes = bytearray()  # not yet decoded, since a character may take two
        self._substitutes = 0  # characters to skip, which stand in for the last \u in older programs

    def read(self) -> None:
        previous, last_paragraph = b"", self._source.rfind(b"\\par")
        while (token := _TOKEN.match(self._source, self._position)) and not self._draft.full:
            self._position = token.end()
            word, number, text, symbol = token.groups()
            if text:
                self._add_bytes(text)
                previous = previous if text.isspace() else b""
                continue
            if self._bytes:
                self._decode()
            if word:
                self._control_word(word, int(number or 1), is_optional=previous == b"{\\*")
            elif symbol == b"{":
                self._open()
            elif symbol == b"}":
                self._close()
                if not self._outer and self._position > last_paragraph:
                    break  # what follows the last brace is padding, unless that brace was one too many
            elif symbol in words.CHARACTERS:
                self._control_word(symbol, 1, is_optional=False)
            previous = previous[:1] + symbol if symbol == b"\\*" else symbol or b""
        self._finish()

    def _finish(self) -> None:
        if self._outer and not self._draft.full:
            if len(self._outer) > 1 or not self._source.rstrip(b"\0\x1a \t\r\n").endswith(b"}"):
                raise UnreadableError("it is corrupt: the RTF is cut short")
            self._draft.leave_unread("a closing brace is missing, so it may be cut short")
        while self._outer:
            self._close()
        self._end_paragraph()

    def _open(self) -> None:
        if len(self._outer) >= MAX_DEPTH:
            raise UnreadableError(f"its groups are nested more than {MAX_DEPTH:,} deep")
        self._outer.append(self._group)
        self._group = _Group(self._group.destination, self._group.pieces, self._group.numbers)
        self._substitutes = 0

    def _close(self) -> None:
        if not self._outer:
            return
        group, outer = self._group, self._outer.pop()
        if group.pieces is not outer.pieces or group.destination == b"stylesheet":
            outer.pieces.append(self._end_destination())
        self._group, self._substitutes = outer, 0

    def _skip_group(self) -> None:
        depth = 1
        while depth and (found := _IN_SKIPPED_GROUP.search(self._source, self._position)):
            self._position = found.end() + int(found[2] or 0)
            depth += {b"{": 1, b"}": -1}.get(found[1], 0)
        if depth:
            self._position = len(self._source)
        else:
            self._close()

    def _control_word(self, word: bytes, number: int, *, is_optional: bool) -> None:
        group = self._group
        if word in words.STATE:
            group.numbers = group.numbers | {word: number}
            if group.destination == b"fonttbl" and word in (b"fcharset", b"cpg"):
                self._define_font(number if word == b"cpg" else BY_CHARSET.get(number))
        elif word in words.RESETS:
            group.numbers = {name: value for name, value in group.numbers.items() if name not in words.RESETS[word]}
        elif word in words.CHARACTERS:
            self._add_character(words.CHARACTERS[word])
        elif word in words.PARAGRAPH_ENDS:
            self._end_paragraph()
        elif word == b"u":
            self._substitutes = 0
            self._add_character(chr(number & 0xFFFF))
            self._substitutes = max(group.numbers.get(b"uc", 1), 0)
        elif word == b"bin":
            self._position += max(number, 0)
        elif word in words.CODE_PAGES:
            self._codec = codec_of(words.CODE_PAGES[word] or number)
        elif word == b"upr":  # its first group is for older programs, and the ud after it has the same in Unicode
            if first := _GROUP_START.match(self._source, self._position):
                self._position = first.end()
                self._open()
                self._skip_group()
        elif word == b"sp" and (name := _WORD_ART.match(self._source, self._position)):  # a shape's property
            self._position = name.end()
            group.destination, group.pieces = b"shptxt", []
        elif word in words.DESTINATIONS and self._outer:
            group.destination, group.pieces = word, []
        elif word in words.SKIPPED or (is_optional and word not in words.TRANSPARENT):
            self._skip_group()

    def _define_font(self, code_page: int | None) -> None:
        if code_page:
            self._font_codecs[self._group.numbers.get(b"f", 0)] = codec_of(code_page)

    def _add_bytes(self, text: bytes) -> None:
        text = _ESCAPE.sub(lambda escape: bytes([int(escape[1], 16)]) if escape[1] else escape[2] or b"", text)
        self._bytes += text[self._substitutes :]
        self._substitutes = max(self._substitutes - len(text), 0)

    def _decode(self) -> None:
        numbers = self._group.numbers
        codec = self._font_codecs.get(numbers.get(b"f", numbers.get(b"deff", 0)), self._codec)
        self._add_character(self._bytes.decode(codec, "ignore"))
        self._bytes.clear()

    def _add_character(self, text: str) -> None:
        numbers = self._group.numbers
        if self._substitutes:
            self._substitutes -= 1
        elif not (numbers.get(b"deleted") or numbers.get(b"v")):
            self._group.pieces.append(text)

    def _take_text(self) -> str:
        """A character beyond 16 bits is written as its two halves."""
        text = "".join(self._group.pieces).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
        self._group.pieces.clear()
        return text

    def _end_paragraph(self) -> None:
        numbers, destination = self._group.numbers, self._group.destination
        if destination in words.ASIDES:
            self._draft.add_aside(self._take_text())
        elif destination:
            self._group.pieces.append(" ")
        else:
            self._draft.add_text(text := self._take_text())
            outline = numbers.get(b"outlinelevel", 9)
            if (level := outline + 1 if 0 <= outline < 9 else self._style_levels.get(numbers.get(b"s", 0))) is not None:
                self._draft.add_heading(text, level)

    def _end_destination(self) -> str:
        """Returns what it shows in the text around it."""
        destination, numbers, text = self._group.destination, self._group.numbers, self._take_text()
        if destination in words.ASIDES:
            self._draft.add_aside(text)
        elif destination == b"fldinst":
            return read_instruction(text, self._draft)
        elif destination in (b"listtext", b"pntext"):  # a number is text, and a bullet is not
            return f"{text} " if re.search(r"\d|\w[.)]|\w\w", text) else ""
        elif destination == b"stylesheet" and b"s" in numbers and (style := _HEADING_STYLE.match(text)):
            self._style_levels[numbers[b"s"]] = int(style[1] or 0)
        elif destination == b"propname":
            self._property_name = text
        elif destination in words.PROPERTIES:
            if b"yr" in numbers:
                text = "{:04}-{:02}-{:02}T{:02}:{:02}:00".format(*(numbers.get(part, 0) for part in _TIME_PARTS))
            # The first one stands: LibreOffice names the last editor as a second author.
            self._draft.add_properties([(words.PROPERTIES[destination] or self._property_name, text)])
        return ""
