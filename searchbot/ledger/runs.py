"""The history of crawls, and single facts that outlive a run."""

from typing import Any, NamedTuple

import msgspec

from searchbot.ledger.database import Database, upsert
from searchbot.ledger.encoding import now

REFRESH = "refresh"  # the stored kind of an incremental crawl, which visits only some URLs


class PastRun(NamedTuple):
    """One crawl, apply or refresh, finished or not."""

    id: int
    kind: str
    started_at: str
    finished_at: str | None
    complete: bool
    exit_code: int | None
    result: str | None
    counts: dict[str, int]  # empty for a run that was killed


class Runs:
    """The table of runs, and the table of facts: named values that later runs need."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def begin(self, kind: str) -> int:
        """Ids have no gaps, not even after a dry run."""
        sql = "INSERT INTO runs (id, kind, started_at) SELECT coalesce(max(id), 0) + 1, ?, ? FROM runs RETURNING id"
        return int(self._db.value(sql, kind, now()))

    def last_full_run(self) -> int:
        """The last run that was not incremental, even if it was interrupted."""
        return int(self._db.value("SELECT max(id) FROM runs WHERE kind != ?", REFRESH) or 0)

    def mark_complete(self, run: int) -> None:
        self._db.execute("UPDATE runs SET complete = 1 WHERE id = ?", run)

    def end(self, run: int, exit_code: int, result: str, counts: dict[str, int]) -> None:
        sql = "UPDATE runs SET finished_at = ?, exit_code = ?, result = ?, counts = ? WHERE id = ?"
        self._db.execute(sql, now(), exit_code, result, msgspec.json.encode(counts).decode(), run)

    def last_complete(self, kind: str | None = None) -> int:
        return int(
            self._db.value("SELECT max(id) FROM runs WHERE complete = 1 AND kind = coalesce(?, kind)", kind) or 0
        )

    def interrupted_since(self) -> int | None:
        """The first of the crawls that were cut short after the last complete one."""
        sql = "SELECT min(id) FROM runs WHERE kind = 'crawl' AND id > ?"
        first: int | None = self._db.value(sql, self.last_complete("crawl"))
        return first

    def first_since(self, moment: str) -> int:
        """The first run since then, or else the last run. A run whose clock was ahead does not count."""
        sql = "SELECT coalesce(min(id), (SELECT max(id) FROM runs)) FROM runs WHERE started_at BETWEEN ? AND ?"
        return int(self._db.value(sql, moment, now()))

    def recent(self, limit: int) -> list[PastRun]:
        return self._select("ORDER BY id DESC LIMIT ?", limit)

    def get(self, run: int) -> PastRun:
        return self._select("WHERE id = ?", run)[0]

    def last_ended(self) -> PastRun | None:
        return next(iter(self._select("WHERE finished_at IS NOT NULL ORDER BY id DESC LIMIT ?", 1)), None)

    def _select(self, clause: str, parameter: int) -> list[PastRun]:
        runs = map(PastRun._make, self._db.rows(f"SELECT * FROM runs {clause}", parameter))
        return [run._replace(counts=msgspec.json.decode(str(run.counts))) for run in runs]

    def fact(self, name: str) -> Any:
        return msgspec.json.decode(self._db.value("SELECT value FROM facts WHERE name = ?", name) or "null")

    def set_fact(self, name: str, value: object) -> None:
        self._db.execute(upsert("facts", "name", "value"), name, msgspec.json.encode(value).decode())
