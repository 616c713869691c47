"""Every known URL: how it was reached, whether it is due, and what the site answered."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from searchbot.ledger.database import Database

FOUND_IN_INDEX = 0  # the parent of URLs that only the index knew

_BATCH = 500


class Outcome(StrEnum):
    PAGE = "page"
    REDIRECT = "redirect"  # the note is the target
    BROKEN = "broken"
    DISALLOWED = "robots.txt"
    OTHER_TYPE = "file type"
    FAILED = "failed"  # no evidence either way


class Arrival(NamedTuple):
    """One way of reaching a URL."""

    url: str
    site: str
    parent: int | None
    depth: int
    redirects: int = 0
    named: bool = False
    orphan: bool = False
    skip: str | None = None


@dataclass
class Visit:
    """A URL's row."""

    id: int
    url: str
    site: str
    run: int
    parent: int | None
    depth: int
    redirects: int
    named: bool
    orphan: bool
    skip: str | None
    due: int
    checked_run: int
    outcome: str | None
    note: str | None
    dropped: str | None

    @property
    def second_look(self) -> bool:
        return self.due == 2


class Urls:
    def __init__(self, database: Database) -> None:
        self._db = database

    def find(self, url: str) -> Visit | None:
        row = self._db.row("SELECT * FROM urls WHERE url = ?", url)
        return Visit(*row) if row else None

    def get(self, url_id: int | None) -> Visit | None:
        row = self._db.row("SELECT * FROM urls WHERE id = ?", url_id)
        return Visit(*row) if row else None

    def reached(self, urls: Sequence[str], run: int) -> dict[str, Visit]:
        found = {}
        for start in range(0, len(urls), _BATCH):
            batch = urls[start : start + _BATCH]
            sql = f"SELECT * FROM urls WHERE run = ? AND url IN ({','.join('?' * len(batch))})"
            found.update({row[1]: Visit(*row) for row in self._db.rows(sql, run, *batch)})
        return found

    def arrive(self, arrivals: Iterable[Arrival], run: int) -> None:
        """Records the way to each URL. One that is new to the run, or was skipped in it, becomes due."""
        self._db.execute_many(
            """INSERT INTO urls (url, site, parent, depth, redirects, named, orphan, skip, run, due)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (url) DO UPDATE SET
                due = CASE WHEN urls.run = excluded.run AND urls.skip IS NULL THEN urls.due ELSE excluded.due END,
                parent = excluded.parent, depth = excluded.depth, redirects = excluded.redirects,
                named = excluded.named, orphan = excluded.orphan, skip = excluded.skip, run = excluded.run""",
            ((*arrival, run, arrival.skip is None) for arrival in arrivals),
        )

    def adopt(self, url: str, site: str) -> int:
        return int(
            self._db.value(
                """INSERT INTO urls (url, site, run, parent, depth) VALUES (?, ?, 0, ?, 0)
                ON CONFLICT (url) DO UPDATE SET parent = excluded.parent RETURNING id""",
                url,
                site,
                FOUND_IN_INDEX,
            )
        )

    def lease(self, site: str, limit: int) -> list[Visit]:
        rows = self._db.rows("SELECT * FROM urls WHERE due > 0 AND site = ? ORDER BY depth, id LIMIT ?", site, limit)
        self._db.execute_many("UPDATE urls SET due = 0 WHERE id = ?", (row[:1] for row in rows))
        return [Visit(*row) for row in rows]

    def count_due(self) -> int:
        return int(self._db.value("SELECT count(*) FROM urls WHERE due > 0"))

    def clear_due(self) -> None:
        self._db.execute("UPDATE urls SET due = 0 WHERE due > 0")

    def make_due(self, url_id: int) -> None:
        self._db.execute("UPDATE urls SET due = 1 WHERE id = ?", url_id)

    def make_due_for_second_look(self, since: int, run: int) -> list[str]:
        """What earlier runs fetched and this one can check without a download. Returns their sites."""
        self._db.execute(
            """UPDATE urls SET due = 2 WHERE run = ? AND skip IS NULL AND checked_run >= ? AND checked_run < run
            AND (outcome != 'page' OR EXISTS (
                SELECT 1 FROM responses WHERE url_id = urls.id AND coalesce(etag, last_modified) IS NOT NULL))""",
            run,
            since,
        )
        return [site for (site,) in self._db.rows("SELECT DISTINCT site FROM urls WHERE due > 0")]

    def record(self, visit: Visit, run: int, outcome: Outcome, note: str | None = None) -> None:
        visit.checked_run, visit.outcome, visit.note = run, outcome, note
        self._db.execute(
            "UPDATE urls SET checked_run = ?, outcome = ?, note = ? WHERE id = ?", run, outcome, note, visit.id
        )

    def set_dropped(self, visit: Visit, reason: str | None) -> None:
        if visit.dropped != reason:
            visit.dropped = reason
            self._db.execute("UPDATE urls SET dropped = ? WHERE id = ?", reason, visit.id)

    def orphans(self, run: int) -> Iterator[list[tuple[Visit, int | None]]]:
        """Batches of URLs that the run has not reached although it reached their parents, with the parent's depth."""
        after = 0
        while rows := self._db.rows(
            """SELECT u.*, p.depth FROM urls u LEFT JOIN urls p ON p.id = u.parent
            WHERE u.id > ? AND u.run < ? AND (u.parent = ? OR (p.run = ? AND p.skip IS NULL))
            AND (u.outcome IS NOT NULL OR EXISTS (SELECT 1 FROM pages WHERE url_id = u.id))
            ORDER BY u.id LIMIT ?""",
            after,
            run,
            FOUND_IN_INDEX,
            run,
            _BATCH,
        ):
            after = rows[-1][0]
            yield [(Visit(*row[:-1]), row[-1]) for row in rows]

    def forget_dead_ends(self, complete_run: int) -> None:
        """Forgets URLs that nothing links to and that nothing else in the ledger rests on."""
        self._db.execute(
            """DELETE FROM urls WHERE (run < ? OR (orphan = 1 AND outcome != 'failed'))
            AND id NOT IN (SELECT parent FROM urls WHERE parent IS NOT NULL)
            AND id NOT IN (SELECT url_id FROM responses) AND id NOT IN (SELECT url_id FROM pages)
            AND id NOT IN (SELECT url_id FROM documents)""",
            complete_run,
        )
