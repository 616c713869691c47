"""What both back ends index of a document, besides the document itself."""

import math
import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

import msgspec

from searchbot.document import SEARCH_WEIGHTS, TEASER_PRIORITY
from searchbot.search.analysis import fold, language_code
from searchbot.search.names import joined_words, names_of
from searchbot.search.translations import Translation
from searchbot.search.vector_header import VECTOR_LABEL, vector_labels
from searchbot.search.word_parts import PART_FIELDS, parts_in

SIGNALS = ("emphasis", "link_text")  # they come with a document, but are no part of it
SECTIONS = "section_anchors"  # comes with a document too, and is stored beside it
VECTORS = "passage_vectors"  # likewise, for search by meaning
TRANSLATION_KEY = "translation_key"
STATIC_BOOST = "standing"  # the name under which existing indices store it
# Keys that are sent to Elasticsearch and kept out of `_source`.
_DERIVED = ("stems", *PART_FIELDS.values(), "url_words", "line_starts", "filter_labels", "sort_date", STATIC_BOOST)
INDEX_ONLY = (*SIGNALS, *_DERIVED, TRANSLATION_KEY, SECTIONS, VECTORS)
RESTRICTED = "readers"  # the label of each document that has readers
JOINED_FIELDS = ("title", "content")

_URL = re.compile(r"(?:[^:/]*://[^/]*)?(?P<path>[^?#]*?)(?:\.(?P<extension>[A-Za-z]\w{1,4}))?(?P<query>[?#].*)?", re.S)
_LINE_START = re.compile(r"\n(\w+)")
_WORD = re.compile(r"[^\W_]+")
_OFFICE = "application/vnd.openxmlformats-officedocument"
_FILE_TYPES = {
    "application/epub+zip": "epub",
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    "application/vnd.ms-outlook": "msg",
    "application/vnd.ms-powerpoint": "ppt",
    "application/vnd.oasis.opendocument.presentation": "odp",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "application/vnd.oasis.opendocument.text": "odt",
    f"{_OFFICE}.presentationml.presentation": "pptx",
    f"{_OFFICE}.spreadsheetml.sheet": "xlsx",
    f"{_OFFICE}.wordprocessingml.document": "docx",
    "application/xhtml+xml": "html",
    "image/jpeg": "jpg",
    "message/rfc822": "eml",
    "multipart/related": "mhtml",
    "text/markdown": "md",
    "text/plain": "txt",
}
_LONGEST_KEY = 32_000  # bytes
_LONGEST_LABEL = 1000  # no search is longer

Texts = list[str] | str | None


class Fields(msgspec.Struct):
    """The part of a document that an engine indexes, and what is derived from it. `texts` reads a text field."""

    url: str | None = None
    host: str | None = None
    profile: str | None = None
    categories: dict[str, Texts] | None = None
    language: str | None = None
    translation_group: str | None = None
    hreflang: str | None = None
    content_type: str | None = None
    published: str | None = None
    modified: str | None = None
    priority: int | None = None
    readers: list[str] | None = None
    passage_vectors: str = ""

    @property
    def date(self) -> str | None:
        return self.published or self.modified

    @property
    def url_words(self) -> str:
        """Without the host and extension, which many pages share."""
        parts = self._url_parts()
        return unquote(parts["path"] + (parts["query"] or ""))

    @property
    def line_starts(self) -> str:
        return " ".join(set(_LINE_START.findall("\n".join(["", *self.texts("content")]))))

    @property
    def static_boost(self) -> float:
        """Multiplies a score: by up to 4.8 for priority, and by up to 2.7 for links in many different words."""
        return priority_boost(self.priority) * math.pow(1 + len(self.texts("link_text")), 0.25)

    @property
    def translation_key(self) -> str | None:
        """None if the page has no translations, or more categories than an engine can list."""
        if not self.translation_group:
            return None
        categories = {name: as_list(values) for name, values in (self.categories or {}).items()}
        key = Translation(self.translation_group, self.hreflang or "", self.url or "", categories).key()
        return key if len(key.encode()) <= _LONGEST_KEY else None

    def texts(self, field: str) -> list[str]:
        return as_list(getattr(self, field))

    def labels(self) -> list[str]:
        """What `site:`, `filetype:`, `lang:` and a category's name find, and who may find the page."""
        host = (self.host or "").split(".")
        media_type = self.content_type or ""
        file_types = (_FILE_TYPES.get(media_type) or media_type.rpartition("/")[2], self._url_parts()["extension"])
        languages = (re.split("[-_]", self.language)[0], language_code(self.language)) if self.language else ()
        return [
            *([RESTRICTED, *reader_labels(self.readers)] if self.readers else []),
            *(label(VECTOR_LABEL, value) for value in vector_labels(self.passage_vectors)),
            *(label("site", ".".join(host[start:])) for start in range(len(host))),
            *{label("filetype", file_type) for file_type in file_types if file_type},
            *{label("lang", code) for code in languages},
            *{
                category_label(name, text)
                for name, values in (self.categories or {}).items()
                for value in map(fold, as_list(values))
                for text in (value, *value.split(), *_WORD.findall(value))
            },
        ]

    def search_labels(self, default_language: str = "en") -> list[str]:
        """What finds the page by its whole title or a whole keyword, and by a hyphenated word that is typed as one."""
        titles = [" ".join(self.texts("title")), *self.texts("keywords")]
        language = language_code(self.language or default_language)
        names = [name for title in titles for name in names_of(title, language)]
        return [
            *(label("name", name) for name in names),
            *(label(f"joined.{f}", word) for f in JOINED_FIELDS for word in joined_words("\n".join(self.texts(f)))),
        ]

    def word_parts(self, default_language: str) -> dict[str, str]:
        """The fields of parts that are not empty."""
        language = language_code(self.language or default_language)
        parts = {name: parts_in("\n".join(self.texts(field)), language) for field, name in PART_FIELDS.items()}
        return {name: text for name, text in parts.items() if text}

    def _url_parts(self) -> re.Match[str]:
        parts = _URL.fullmatch(self.url or "")
        assert parts, "the pattern matches any text"
        return parts


_TEXT_FIELDS: list[Any] = [(name, Texts, None) for name in (*SEARCH_WEIGHTS, *SIGNALS)]
_WITH_TEXTS: Any = msgspec.defstruct("FieldsWithTexts", _TEXT_FIELDS, bases=(Fields,))
# Raises ValueError if the source is not JSON, or a field has the wrong type.
decode_fields: Callable[[bytes], Fields] = msgspec.json.Decoder(_WITH_TEXTS).decode


def with_empty_fields(source: dict[str, Any]) -> dict[str, Any]:
    """Elasticsearch 8.6 to 8.15 drop empty lists and objects from a filtered `_source`. This puts them back."""
    source.setdefault("headings", [])
    source.setdefault("categories", {})
    return source


def priority_boost(priority: object) -> float:
    return math.log2(2 + min(max(TEASER_PRIORITY, priority), 255) / 10) if isinstance(priority, int) else 1.0


def label(name: str, value: str) -> str:
    return f"{name}:{value}".lower()[:_LONGEST_LABEL]


def reader_labels(groups: Iterable[str]) -> list[str]:
    return [label(RESTRICTED, group) for group in sorted(groups)]


def category_label(name: str, value: str) -> str:
    return label(f"categories.{name}", fold(value))


def epoch_seconds(date: str) -> int:
    moment = datetime.fromisoformat(date)
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def as_list(value: Texts) -> list[str]:
    return [value] if isinstance(value, str) else value or []
