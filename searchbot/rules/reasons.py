"""Why a URL is not fetched, or a page gives no document. The ledger stores a reason as "kind: why"."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """What became of a URL. Code compares kinds; the rest of a reason is for people."""

    # It is not fetched.
    OTHER_SITE = "other site"
    FILTERED = "filtered"
    TRAP = "trap"
    BARREN = "nothing new"
    TOO_DEEP = "too deep"
    LOGOUT = "logout"
    ACTION = "action"
    NOT_WANTED = "not wanted"
    UNDECIDED = "undecided"
    CUT_OFF = "cut off"
    NOT_FETCHED = "not fetched yet"
    # It gives no document.
    FILE_TYPE = "file type"
    LISTING = "listing"
    LINK_PAGE = "list of links"
    REDIRECT = "redirect"
    NOINDEX = "noindex"
    EXCLUDED = "excluded"
    HIDDEN = "hidden"
    UNTITLED = "untitled"
    TOO_LARGE = "too large"
    NO_TEXT = "no text"
    DROPPED_BY_USER = "dropped by a pipeline"
    DUPLICATE = "duplicate"
    # It gives one.
    INDEXED = "indexed"
    HELD = "held"

    def is_kind_of(self, stored: str | None) -> bool:
        return stored is not None and kind_of(stored) == self


class Reason(NamedTuple):
    """A kind, and the words that name the rule or the cause."""

    kind: Kind
    why: str

    @classmethod
    def parse(cls, stored: str) -> "Reason":
        kind, _, why = stored.partition(": ")
        return cls(Kind(kind), why)

    def __str__(self) -> str:
        return f"{self.kind}: {self.why}"


def kind_of(stored: str) -> str:
    """A `Kind`, or the outcome of a request that gave no page."""
    return stored.partition(": ")[0]
