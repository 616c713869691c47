"""The pages that past runs added, changed, moved and removed."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from searchbot.ledger.database import Database
from searchbot.ledger.findings import ChangeKind

MAX_CHANGES_OF_A_KIND = 10_000  # for each run
MAX_CHANGES = 100_000  # for all runs together

_BATCH = 500
_CIRCUMSTANCES = """SELECT u.url, found_on.url, u.redirects > 0, u.orphan = 1,
        CASE WHEN p.indexed_at >= (SELECT started_at FROM runs WHERE id = ?) THEN p.changed_fields END,
        (SELECT min(url) FROM documents
            WHERE index_name = p.index_name AND duplicate_group = p.duplicate_group AND wanted IS NOT NULL)
    FROM urls u LEFT JOIN urls found_on ON found_on.id = u.parent LEFT JOIN pages p ON p.url_id = u.id
    WHERE u.url IN ?"""


class PastChange(NamedTuple):
    """What a run did to one page, and why."""

    kind: str  # a ChangeKind
    url: str
    reason: str


class Circumstances(NamedTuple):
    """What the ledger knows of a page that bears on why it changed."""

    parent: str | None = None
    was_redirected: bool = False
    is_orphan: bool = False
    changed_fields: str | None = None  # in this run
    indexed_as: str | None = None  # the URL of its duplicate group's document


class History:
    """The table of changes. Its size is bounded, so the oldest runs keep only their counts."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def circumstances(self, run: int, urls: Iterable[str]) -> dict[str, Circumstances]:
        found: dict[str, Circumstances] = {}
        urls = iter(urls)
        while batch := list(islice(urls, _BATCH)):
            found |= {url: Circumstances(*rest) for url, *rest in self._db.rows(_CIRCUMSTANCES, run, batch)}
        return found

    def record(self, run: int, changes: Sequence[PastChange]) -> None:
        """Replaces what a worker that left the crawl has recorded."""
        self._db.execute("DELETE FROM run_changes WHERE run = ?", run)
        if changes:
            rows = ((run, position, *change) for position, change in enumerate(changes))
            self._db.execute_many("INSERT INTO run_changes VALUES (?, ?, ?, ?, ?)", rows)
            self._db.execute(
                "DELETE FROM run_changes WHERE run <= (SELECT run FROM run_changes ORDER BY run DESC LIMIT 1 OFFSET ?)",
                MAX_CHANGES,
            )

    def changes(self, run: int, kind: ChangeKind) -> Iterator[PastChange]:
        sql = "SELECT kind, url, reason FROM run_changes WHERE run = ? AND kind = ? ORDER BY position"
        return map(PastChange._make, self._db.stream(sql, run, str(kind)))
