"""The syntax tree of a search. Its leaves hold text as typed; each back end analyses that like a document's."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TypeAlias


@dataclass(frozen=True)
class Word:
    """Text without spaces. If punctuation divides it (`max_wal_size`), its parts must stand together."""

    text: str
    field: str | None = None  # None is any


@dataclass(frozen=True)
class Phrase:
    """Quoted words, which must stand together, in order and in the same form."""

    text: str
    field: str | None = None


@dataclass(frozen=True)
class Prefix:
    """Matches words that begin with the text, as `tele*` does."""

    text: str
    field: str | None = None


@dataclass(frozen=True)
class Similar:
    """Any word within so many edits. It cannot be typed: it serves spelling suggestions."""

    text: str
    edits: int


@dataclass(frozen=True)
class Label:
    """`site:`, `filetype:` or `lang:`."""

    name: str
    value: str


@dataclass(frozen=True)
class Category:
    """`Author:Smith`. Where there is no such category it is only text, as in `error:timeout`."""

    name: str
    value: str


@dataclass(frozen=True)
class Period:
    """Matches documents whose date lies in a range."""

    field: str
    start: datetime | None
    end: datetime | None  # the first moment after it


@dataclass(frozen=True)
class Not:
    """Matches documents that its part does not match."""

    part: "Query"


@dataclass(frozen=True)
class Synonym:
    """What stands in for the words typed, and counts for less."""

    part: "Query"


@dataclass(frozen=True)
class AnyOf:
    """Matches documents that at least one of its parts matches."""

    parts: tuple["Query", ...]


@dataclass(frozen=True)
class SomeOf(AnyOf):
    """The meaningful words of a relaxed search. It cannot be typed, and stands first in the search's `AllOf`."""

    left_out: tuple[str, ...] = ()  # the other words
    is_required: bool = True  # beside a phrase, the words only rank the pages that have the phrase


@dataclass(frozen=True)
class AllOf:
    """Every part must match, each in any searchable field. With no parts, every document matches."""

    parts: tuple["Query", ...] = ()


Text: TypeAlias = Word | Phrase | Prefix
Query: TypeAlias = Text | Similar | Label | Category | Period | Not | Synonym | AnyOf | AllOf
MATCH_ALL = AllOf()


def relaxed_terms(query: Query) -> SomeOf | None:
    first = query.parts[0] if isinstance(query, AllOf) and query.parts else None
    return first if isinstance(first, SomeOf) else None


def binding_parts(relaxed: Query) -> tuple[Query, ...]:
    """The phrases, filters and exclusions of a relaxed search."""
    return relaxed.parts[1:] if isinstance(relaxed, AllOf) else ()


def leaves(query: Query) -> Iterator[Query]:
    """Excluded ones too."""
    match query:
        case Not(part) | Synonym(part):
            yield from leaves(part)
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from leaves(part)
        case _:
            yield query


def wanted_texts(query: Query) -> Iterator[Text]:
    """The text that a hit may hold, in the order typed."""
    match query:
        case Word() | Phrase() | Prefix():
            yield query
        case Synonym(part):
            yield from wanted_texts(part)
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from wanted_texts(part)
