"""The syntax tree of a search. Its leaves hold text as typed; each back end analyses that like a document's."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Word:
    """Text without spaces. If punctuation divides it (`max_wal_size`), its parts must stand together."""

    text: str


@dataclass(frozen=True)
class Phrase:
    """Quoted words, which must stand together and in order."""

    text: str


@dataclass(frozen=True)
class AllOf:
    """Every part must match, each in any searchable field. With no parts, every document matches."""

    parts: tuple["Query", ...] = ()


Query: TypeAlias = Word | Phrase | AllOf
MATCH_ALL = AllOf()
