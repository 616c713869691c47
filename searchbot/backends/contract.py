"""What every back end promises about writing. An instance serves one profile and sees only its documents."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from searchbot.document import StoredDocument
from searchbot.errors import BackendError
from searchbot.search.searcher import Searcher


class RebuildRejectedError(BackendError):
    """The new index refused documents, so it did not replace the old one."""

    def __init__(self, index: str, rejections: Mapping[int, str]) -> None:
        cause = next(iter(rejections.values()))
        super().__init__(
            f"Cannot rebuild {index}: a document was rejected ({cause}). The old index goes on serving. "
            "Remove the cause, or undo the change of mappings, and run again."
        )


class Change(NamedTuple):
    """One document to write to an index, or to delete from it."""

    # The routed name; one id may stand in two indices while its page moves.
    index: str  # type: ignore[assignment]  # hides tuple.index
    id: str
    source: bytes | None  # the document and its ranking signals as one line of JSON; None deletes it
    version: int | None = None  # a cluster rejects the change if it has seen a higher one


class IndexStats(NamedTuple):
    """How many of a profile's documents an index holds, and which storage holds them."""

    documents: int
    generation: str  # differs whenever the storage behind the name was replaced


class Revision(NamedTuple):
    """How far the writes to a profile's documents in one index have come."""

    latest: int  # the number of the last write
    checksum: int  # differs after any write
    by_others: int  # documents that another writer has written since a given write


class Sample(NamedTuple):
    """A document that an index holds."""

    index: str  # type: ignore[assignment]  # hides tuple.index
    id: str
    url: str
    labels: set[str]


class Backend(Searcher, Protocol):
    """A search engine that stores one profile's documents."""

    @property
    def location(self) -> str:
        """Where documents go, in words for the user."""

    def check(self, indices: Iterable[str] = ()) -> None:
        """Raise unless the back end answers and these routed names are free or searchbot's own. Writes nothing."""

    def write(self, changes: Sequence[Change]) -> dict[int, str]:
        """Apply changes durably, creating indices as needed. Returns the cause of each rejection by position."""

    def refresh(self) -> None:
        """Make all that was written searchable."""

    def index_stats(self) -> dict[str, IndexStats]:
        """The indices that hold documents of the profile, counting all that was written."""

    def scan(self) -> Iterator[tuple[str, StoredDocument]]:
        """Every document with its id, in constant memory."""

    def outdated(self) -> list[str]:
        """The profile's indices that were built with other mappings than today's."""

    def rebuild(self, index: str, documents: Iterable[Change]) -> None:
        """Replace an index by one with today's mappings, these documents and other profiles', with no outage."""

    def label_writes(self, labels: Collection[str]) -> None:
        """Give these labels, too, to every document that is written from now on."""

    def revisions(self, writer: str, since: Mapping[str, int]) -> dict[str, Revision]:
        """By index, as of the last refresh. `writer` is a label. Empty if only one ledger can write here."""

    def sample(self, labels: Collection[str]) -> list[Sample]:
        """Some documents, first those with most of these labels. Empty if only one project can write here."""

    def overlapping_profiles(self) -> list[str]:
        """Other profiles that hold most of this one's pages in the same index."""
