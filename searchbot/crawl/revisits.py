"""When each URL is next worth a visit."""

import time
from typing import Self

import msgspec

from searchbot.ledger import Ledger
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.profile.loader import Setup
from searchbot.profile.revisits import read_revisits
from searchbot.rules.schedule.revisit import is_in_future, next_interval

FULL_RUN_SECONDS = 86400  # the longest time between full runs, which alone find cut-off pages and link texts

_CONTINUITY = "continuous crawl"
_DEAD = (Outcome.FAILED, Outcome.BROKEN, Outcome.DELETED)


class Continuity(msgspec.Struct, rename={"full_run": "walk", "full_run_at": "walked_at"}):
    """What the last complete crawl stores for the next one with --due. Two fields are stored under other names."""

    run: int
    rules: dict[str, str]
    full_run: int
    full_run_at: float
    due_by: float  # every URL that was due by then has been visited
    deleted: int  # documents, since the last crawl that asked for every page
    needs_whole_crawl: bool

    @classmethod
    def read(cls, ledger: Ledger) -> Self | None:
        fact = ledger.runs.fact(_CONTINUITY)
        if not fact:
            return None
        continuity = msgspec.convert(fact, cls)
        if is_in_future(max(continuity.full_run_at, continuity.due_by)):
            continuity.full_run_at, continuity.due_by, continuity.needs_whole_crawl = 0, 0, True
        return continuity

    def is_latest(self, ledger: Ledger) -> bool:
        """No other run has begun since."""
        return self.run == ledger.runs.recent(1)[0].id

    def write(self, ledger: Ledger) -> None:
        ledger.runs.set_fact(_CONTINUITY, self)


class VisitTimes:
    """Sets each URL's next visit by how often it changes."""

    def __init__(self, ledger: Ledger, setup: Setup) -> None:
        self._ledger = ledger
        self._revisits = read_revisits(setup)

    def note_answer(self, record: UrlRecord, outcome: Outcome, *, changed: bool) -> None:
        now, dead = time.time(), outcome in _DEAD
        if is_in_future(record.checked_at):
            record.checked_at, record.dead_since, record.revisit_after = None, None, 0
        since = record.dead_since if dead else record.checked_at
        interval = next_interval(None if since is None else now - since, changed=changed, dead=dead)
        # An early visit that finds no change does not undo what is known of a quiet page.
        keeps_history = not (changed or dead or record.dead_since)
        record.revisit_after = max(interval, record.revisit_after) if keeps_history else interval
        record.checked_at, record.dead_since = now, (record.dead_since or now) if dead else None
        record.next_visit = self._next_visit(record)

    def is_due(self, record: UrlRecord, moment: float) -> bool:
        """First works out the next visit again, since the profile's bounds may have been edited."""
        self._ledger.urls.set_next_visit(record, self._next_visit(record))
        return record.next_visit <= moment

    def _next_visit(self, record: UrlRecord) -> float:
        if record.checked_at is None or is_in_future(record.checked_at):
            return 0
        return record.checked_at + self._revisits.bounds(record.url).clamp(record.revisit_after)


def next_due(ledger: Ledger) -> float | None:
    """When a crawl with --due next has something to do. None before the first complete crawl."""
    if (continuity := Continuity.read(ledger)) is None:
        return None
    if continuity.needs_whole_crawl or not continuity.is_latest(ledger):
        return continuity.due_by
    next_full_run = continuity.full_run_at + FULL_RUN_SECONDS
    if ledger.suspects.any():
        return continuity.due_by
    return min(ledger.urls.first_visit_after(continuity.due_by, continuity.full_run) or next_full_run, next_full_run)
