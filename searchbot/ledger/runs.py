"""The history of crawls, and single facts that outlive a run."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from searchbot.ledger.database import Database, upsert
from searchbot.ledger.encoding import now

REFRESH = "refresh"  # the stored kind of an incremental crawl, which visits only some URLs
MAX_PROBLEMS = 20
MAX_PROBLEM_LENGTH = 5000

_IS_PARTIAL = f"(option IS NOT NULL OR kind = '{REFRESH}')"
_IS_UNEVENTFUL = f"{_IS_PARTIAL} AND coalesce(exit_code, 1) = 0 AND result LIKE '%(no change)'"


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
    option: str | None = None  # --url or --due
    problems: Sequence[str] = ()

    @property
    def name(self) -> str:
        return f"crawl {self.option}" if self.option else self.kind


class Runs:
    """The table of runs, and the table of facts: named values that later runs need."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def begin(self, kind: str, option: str | None = None) -> int:
        """Ids have no gaps, not even after a dry run."""
        sql = """INSERT INTO runs (id, kind, option, started_at)
            SELECT coalesce(max(id), 0) + 1, ?, ?, ? FROM runs RETURNING id"""
        return int(self._db.value(sql, kind, option, now()))

    def last_full_run(self) -> int:
        """The last run that was not incremental, even if it was interrupted."""
        return int(self._db.value("SELECT max(id) FROM runs WHERE kind != ?", REFRESH) or 0)

    def mark_complete(self, run: int) -> None:
        self._db.execute("UPDATE runs SET complete = 1 WHERE id = ?", run)

    def describe(self, run: int, result: str, counts: dict[str, int], problems: Iterable[str]) -> None:
        kept = [problem[:MAX_PROBLEM_LENGTH] for problem in islice(problems, MAX_PROBLEMS)]
        sql = "UPDATE runs SET result = ?, counts = ?, problems = ? WHERE id = ?"
        self._db.execute(sql, result, *(msgspec.json.encode(value).decode() for value in (counts, kept)), run)

    def end(self, run: int, exit_code: int) -> None:
        self._db.execute("UPDATE runs SET finished_at = ?, exit_code = ? WHERE id = ?", now(), exit_code, run)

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

    def notable(self, limit: int) -> list[PastRun]:
        """The latest run, and up to `limit` each of crawls, applies, and partial crawls that changed a page or failed.

        They are counted apart, so that frequent runs of one kind do not push the others out. The newest is first.
        """
        kinds = (f"kind = 'crawl' AND NOT {_IS_PARTIAL}", "kind = 'apply'", f"{_IS_PARTIAL} AND NOT ({_IS_UNEVENTFUL})")
        runs = [run for kind in kinds for run in self._select(f"WHERE {kind} ORDER BY id DESC LIMIT ?", limit)]
        return sorted({run.id: run for run in runs + self.recent(1)}.values(), key=lambda run: -run.id)

    def get(self, run: int) -> PastRun:
        return self._select("WHERE id = ?", run)[0]

    def find(self, number: str) -> PastRun | None:
        """By its id as a user typed it."""
        is_id = number.isascii() and number.isdigit() and len(number) < 16
        return next(iter(self._select("WHERE id = ?", int(number))), None) if is_id else None

    def last_ended(self) -> PastRun | None:
        return next(iter(self._select("WHERE finished_at IS NOT NULL ORDER BY id DESC LIMIT ?", 1)), None)

    def _select(self, clause: str, parameter: int) -> list[PastRun]:
        runs = map(PastRun._make, self._db.rows(f"SELECT * FROM runs {clause}", parameter))
        decode = msgspec.json.decode
        return [run._replace(counts=decode(str(run.counts)), problems=decode(str(run.problems))) for run in runs]

    def fact(self, name: str) -> Any:
        return msgspec.json.decode(self._db.value("SELECT value FROM facts WHERE name = ?", name) or "null")

    def set_fact(self, name: str, value: object) -> None:
        self._db.execute(upsert("facts", "name", "value"), name, msgspec.json.encode(value).decode())
