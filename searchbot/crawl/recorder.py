"""Writes what a site answered into the ledger."""

import logging

from searchbot.crawl.freshness import settled_lastmod
from searchbot.crawl.frontier import Frontier
from searchbot.crawl.revisits import VisitTimes
from searchbot.indexing.guard.answers import Reply
from searchbot.indexing.guard.screening import Screen
from searchbot.ledger import Ledger
from searchbot.ledger.suspects import Cause
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.rules.reasons import Reason
from searchbot.terminal import printable

logger = logging.getLogger(__name__)


class Recorder:
    """Notes each URL's outcome. One that would remove a page is set aside for the guard instead."""

    def __init__(self, ledger: Ledger, run: int, frontier: Frontier, screen: Screen, visit_times: VisitTimes) -> None:
        self.run = run
        self._ledger = ledger
        self._frontier = frontier
        self._screen = screen
        self._visit_times = visit_times

    def record(
        self, record: UrlRecord, outcome: Outcome, note: str | None = None, *, changed: bool = False, status: int = 0
    ) -> None:
        removes = outcome not in (Outcome.PAGE, Outcome.FAILED)
        if removes and (answer := self._screen.measure(record, Reply(outcome, note, status=status))):
            self._screen.set_aside(record, Cause.SITE, answer)
            if outcome is Outcome.REDIRECT and note:
                self._frontier.follow_redirect(record, note)
        else:
            self._screen.clear(record)
            self._write(record, outcome, note, changed=changed)

    def record_reviewed(self, record: UrlRecord, outcome: Outcome, note: str | None) -> None:
        """An answer that the guard has let in."""
        self._write(record, outcome, note, changed=outcome is Outcome.PAGE)

    def drop(self, record: UrlRecord, reason: Reason) -> None:
        """The page gives no document. One that it gave goes at the end of the run."""
        self._ledger.urls.set_dropped(record, str(reason))
        self._ledger.pages.set_pending_deletion(record.id, str(reason))

    def _write(self, record: UrlRecord, outcome: Outcome, note: str | None, *, changed: bool) -> None:
        ledger = self._ledger
        record.checked_lastmod = settled_lastmod(record.lastmod)
        self._visit_times.note_answer(record, outcome, changed=changed)
        ledger.urls.record(record, self.run, outcome, note)
        if outcome is Outcome.FAILED:
            ledger.pages.set_pending_deletion(record.id, None)
        elif outcome is not Outcome.PAGE:
            ledger.responses.discard(record.id)
            ledger.urls.set_dropped(record, None)
            ledger.pages.delete(record.id)
        if record.target:
            self._frontier.follow_redirect(record, record.target)
        if outcome is not Outcome.PAGE:
            logger.info("%s: %s: %s", record.url, outcome, printable(note or ""))
