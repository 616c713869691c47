"""What a reader is given, and what it fills in."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from searchbot.document import Section
from searchbot.extract.dates import timestamp
from searchbot.extract.links import mail_links
from searchbot.extract.result import MAX_TEXT_LENGTH, Extracted
from searchbot.extract.visible_text import one_line
from searchbot.rules.pages.file_types import FILE_TYPES, FileRules
from searchbot.rules.urls.addresses import normalize

MAX_PROPERTIES = 500
MAX_VALUES = 200
MAX_VALUE_LENGTH = 5000
MAX_ASIDES = 10_000
MAX_CAUSES = 20
MAX_HEADING_TITLE_LENGTH = 200

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_NOT_TEXT = re.compile("[\ud800-\uf8ff\ufffe\uffff]")  # halves of pairs, and the bullets of symbol fonts
# What programs and templates write when the author gave no title.
_JUNK_TITLE = re.compile(
    r"microsoft (office )?(word|excel|powerpoint) - .*|powerpoint[ -]pr\w+|pr\w+ powerpoint|\W*"
    r"|\(?(untitled( document| presentation| spreadsheet)?|no title|unknown( title)?|none|title|(word )?document"
    r"|presentation|slide|book|sheet)[ -]?\d*\)?"
    r"|.*\.(docx?|xlsx?|pptx?|od[tsp]|rtf|pdf|txt|indd|qxd|qxp|dvi|tex|e?ps|ai|cdr|tmp|jpe?g|tiff?)",
    re.IGNORECASE,
)


class File(NamedTuple):
    """A downloaded file with its detected type, as a reader gets it."""

    body: bytes
    type: str  # a key of FILE_TYPES
    content_type: str
    rules: FileRules


class Draft:
    """The text, headings and properties that a reader has found in a file so far."""

    def __init__(self, room: int = MAX_TEXT_LENGTH + 1, depth: int = 0) -> None:
        self.meta: dict[str, list[str]] = {}
        self.links: list[str] = []
        self.cut = False  # the file is longer than the reader takes
        self.why_empty = "the file holds none"
        self._lines: list[str] = []
        self._headings: list[str] = []
        self._sections: list[Section] = []
        self._asides: dict[str, None] = {}
        self.unread: list[str] = []
        self._top_heading = (math.inf, "")  # with its level
        self.length, self._room, self.depth = 0, room, depth

    @property
    def full(self) -> bool:
        """Whether there is more text than the index takes, so that reading can stop."""
        return self.length > self._room

    def remainder(self) -> "Draft":
        """For a file inside this one, with the room that is left."""
        return Draft(self._room - self.length, self.depth + 1)

    def include(self, inner: "Draft", label: str) -> None:
        """Takes over the text of a file inside this one. Its properties and links are not this file's."""
        inner._add_asides()
        self._lines += inner._lines
        self._headings += inner._headings
        self.length += inner.length
        self.cut |= inner.cut
        for cause in inner.unread:
            self.leave_unread(f"{label}: {cause}")

    def leave_unread(self, cause: str) -> None:
        if len(self.unread) < MAX_CAUSES and (cause := _clean(cause)) not in self.unread:
            self.unread.append(cause)

    def add_text(self, text: str) -> None:
        for match in _LINE.finditer(text):
            if self.full:
                return
            if line := _clean(match[0]):
                self._lines.append(line)
                self.length += len(line) + 1

    def add_aside(self, text: str) -> None:
        """Text from outside the flow, such as a footer. It comes last, and only once."""
        if len(self._asides) < MAX_ASIDES:
            self._asides[text] = None
        else:
            self.add_text(text)

    def _add_asides(self) -> None:
        for text in self._asides:
            self.add_text(text)

    @contextmanager
    def section(self, anchor: str) -> Iterator[None]:
        """Makes a section without a title of the text that is added meanwhile."""
        start = self.length
        yield
        if self.length > start:
            self._sections.append(Section(start, start, self.length - 1, anchor))

    def add_heading(self, text: str, level: int | None = None) -> None:
        """The first heading of the lowest level stands in for a missing title. One without a level never does."""
        if heading := _clean(text):
            self._headings.append(heading)
            is_title = len(heading) <= MAX_HEADING_TITLE_LENGTH and not _JUNK_TITLE.fullmatch(heading)
            if level is not None and level < self._top_heading[0] and is_title:
                self._top_heading = (level, heading)

    def add_property(self, name: str, value: str) -> None:
        name, value = _clean(name).lower(), _clean(value[:MAX_VALUE_LENGTH])
        if not (name and value) or (name == "title" and _JUNK_TITLE.fullmatch(value)):
            return
        if name in self.meta or len(self.meta) < MAX_PROPERTIES:
            values = self.meta.setdefault(name, [])
            for part in map(str.strip, re.split("[,;]", value)) if name == "keywords" else [value]:
                if part and part not in values and len(values) < MAX_VALUES:
                    values.append(part)

    def add_properties(self, properties: Iterable[tuple[str, str]]) -> None:
        """From one of a file's several stores of properties. What an earlier store has named stands."""
        settled = set(self.meta)
        for name, value in properties:
            if name.lower() not in settled:
                self.add_property(name, value)

    def finish(self, file_type: str, url: str) -> Extracted:
        self._add_asides()
        title, why_empty = self._first("title"), "; ".join(self.unread[:3]) or self.why_empty
        language = re.match(r"[a-z]{2,3}(?![a-z])", self._first("language").lower())
        return Extracted(
            media_type=FILE_TYPES[file_type].media_type,
            not_indexable=None if self._lines else f"no text: {why_empty}",
            title=title or self._top_heading[1],
            untitled=not title,
            headings=self._headings,
            content="\n".join(self._lines),
            sections=self._sections,
            meta={name: values for name, values in self.meta.items() if values},
            language=language[0] if language and language[0] not in ("und", "zxx") else None,
            published=self._date("date") or self._date("created"),
            modified=self._date("modified"),
            links=self._addresses(url),
            unfollowed=mail_links(dict.fromkeys(self.links)),
            cut=self.cut or self.full,
            unread=self.unread if self._lines else [],
        )

    def _first(self, name: str) -> str:
        return next(iter(self.meta.get(name, ())), "")

    def _date(self, name: str) -> str | None:
        moment = timestamp(self._first(name))
        # Programs write the start of their clock for a date that they do not know.
        return None if moment and moment.startswith(("0", "1601-", "1970-01-01")) else moment

    def _addresses(self, url: str) -> list[str]:
        addresses = dict.fromkeys(normalize(link, url) for link in dict.fromkeys(self.links))
        return [address for address in addresses if address and address != url]


def _clean(text: str) -> str:
    return one_line(text if text.isprintable() else _NOT_TEXT.sub("", text))
