"""The history of crawls, and single facts that outlive a run."""

from typing import Any, NamedTuple

import msgspec

from searchbot.ledger.database import Database
from searchbot.ledger.encoding import now


class PastRun(NamedTuple):
    id: int
    kind: str
    started_at: str
    finished_at: str | None
    complete: bool
    exit_code: int | None
    result: str | None
    counts: dict[str, int]  # empty for a run that was killed


class Runs:
    def __init__(self, database: Database) -> None:
        self._db = database

    def begin(self, kind: str) -> int:
        return int(self._db.value("INSERT INTO runs (kind, started_at) VALUES (?, ?) RETURNING id", kind, now()))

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
        return int(
            self._db.value(
                "SELECT coalesce(min(id), (SELECT max(id) FROM runs)) FROM runs WHERE started_at >= ?", moment
            )
        )

    def recent(self, limit: int) -> list[PastRun]:
        runs = map(PastRun._make, self._db.rows("SELECT * FROM runs ORDER BY id DESC LIMIT ?", limit))
        return [run._replace(counts=msgspec.json.decode(str(run.counts))) for run in runs]

    def fact(self, name: str) -> Any:
        return msgspec.json.decode(self._db.value("SELECT value FROM facts WHERE name = ?", name) or "null")

    def set_fact(self, name: str, value: object) -> None:
        self._db.execute(
            "INSERT INTO facts VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            name,
            msgspec.json.encode(value).decode(),
        )
