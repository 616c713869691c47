"""Which version of a page counts: the site's new answer, or the stored one."""

import time
from dataclasses import dataclass

from searchbot.crawl.frontier import Frontier
from searchbot.crawl.plan import RunPlan
from searchbot.crawl.problems import Problems
from searchbot.crawl.recorder import Recorder
from searchbot.crawl.soft_404s import Soft404s
from searchbot.extract.pool.extractors import ExtractionError
from searchbot.indexing.guard.answers import Answer, Reply, indexed_text
from searchbot.indexing.guard.screening import Screen
from searchbot.indexing.processor import PageProcessor, ReadPage
from searchbot.indexing.readers import is_row_with_other_readers
from searchbot.indexing.text_edits import TextEdits
from searchbot.ledger import Ledger
from searchbot.ledger.responses import Head, Stored
from searchbot.ledger.suspects import Cause
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.rules.pages.likeness import Text, has_shrunk
from searchbot.rules.pages.readers import ReaderRules
from searchbot.rules.patterns.pattern import RunawayPatternError
from searchbot.rules.reasons import Kind


class _SetAsideError(Exception):
    """The site's answer waits for the guard."""


@dataclass(frozen=True)
class Intake:
    """Reads each page, stores its response unless the guard has to see it first, and follows its links."""

    plan: RunPlan
    ledger: Ledger
    processor: PageProcessor
    screen: Screen
    recorder: Recorder
    frontier: Frontier
    text_edits: TextEdits
    problems: Problems
    soft_404s: Soft404s
    readers: ReaderRules

    async def take(self, record: UrlRecord, head: Head | None, body: bytes | None) -> ReadPage | None:
        """The page, if it should give a document. Without a head, the stored response is meant."""
        known = self.ledger.responses.get(record.id)
        try:
            latest = await self._latest(record, head, body, known)
            # If nothing can be read, the document stays as it is, and the last good links still lead on.
            if (usable := latest or known) is None or (record.second_look and latest == known):
                return None
            verdict = self.processor.judge(record, page := ReadPage.of(usable))
            if head and not known and await self.soft_404s.drops(record, page.extracted):
                return None
            self.frontier.follow(record, page.extracted, verdict)
        except _SetAsideError:
            return None
        except RunawayPatternError as error:
            self.problems.report_runaway(error)
            return None
        if latest:
            self.text_edits.note_matches(record.url, page.extracted)
        # What a page asked before it stopped answering is no evidence.
        is_stale = record.outcome == Outcome.FAILED and verdict.drops_as(Kind.NOINDEX)
        if verdict.dropped and (latest or verdict.drops_as(Kind.HIDDEN)) and not is_stale:
            self.recorder.drop(record, verdict.dropped)
        return page if latest and not verdict.dropped else None

    def take_unchanged(self, record: UrlRecord, robots: str) -> bool:
        """After a 304: follows the stored links. Returns False if the page has to go through the pipelines."""
        plan = self.plan
        was_indexed = record.outcome == Outcome.PAGE and not record.dropped
        if not (was_indexed and record.checked_run >= plan.earlier_full_run and plan.skips_unchanged):
            return False
        stored = self.ledger.responses.of_staying_page(record.id)
        if not stored or stored.head.robots != robots:
            return False
        try:
            verdict = self.processor.judge(record, page := ReadPage.of(stored))
            self.frontier.follow(record, page.extracted, verdict)
        except RunawayPatternError:
            return False
        if not verdict.dropped:
            self.recorder.record(record, Outcome.PAGE)
        return not verdict.dropped

    async def _latest(
        self, record: UrlRecord, head: Head | None, body: bytes | None, known: Stored | None
    ) -> Stored | None:
        """The newest version that can be read under today's rules."""
        if head:
            try:
                stored = await self._extract(record, head, body, known)
            except ExtractionError as error:
                self.recorder.record(record, Outcome.FAILED, str(error))
            else:
                return self._take_answer(record, stored, body, known)
        try:
            return known and self._take_edit(record, await self._extract(record, known.head, None, known), known)
        except ExtractionError as error:
            self.ledger.urls.record(record, record.checked_run, Outcome.FAILED, str(error))
            if not self.plan.crawls:
                self.problems.report("Some stored pages could not be read again, and keep their text. See the report.")
            return None

    async def _extract(self, record: UrlRecord, head: Head, body: bytes | None, known: Stored | None) -> Stored:
        try:
            return await self.processor.extract(record, head, record.id if body is None else body, known)
        except RunawayPatternError as error:
            self.problems.report_runaway(error)
            raise ExtractionError(f"{error.line} was stopped") from None

    def _take_answer(
        self, record: UrlRecord, stored: Stored, body: bytes | None, known: Stored | None
    ) -> Stored | None:
        same_body = known is not None and known.head.digest == stored.head.digest
        same_answer = known is not None and same_body and known.head.robots == stored.head.robots
        new_body = None if same_body else body
        if self.screen.is_needed and (not same_answer or record.outcome == Outcome.FAILED):
            self._screen_answer(record, stored, new_body, only_noindex=same_answer)
        # Only now that it is read, since a crawl that goes on after a kill does not fetch it again.
        self.recorder.record(record, Outcome.PAGE, changed=not known or known.extract != stored.extract)
        if known and same_answer:
            if body and (stored.head.etag or stored.head.last_modified):
                self.ledger.responses.note_download(record.id, time.time())
            return self._take_edit(record, stored, known)
        self.ledger.responses.save(record.id, stored, new_body, downloaded_at=time.time() if body else None)
        return stored

    def _screen_answer(self, record: UrlRecord, stored: Stored, body: bytes | None, *, only_noindex: bool) -> None:
        verdict = self.processor.judge(record, page := ReadPage.of(stored))
        if verdict.drops_as(Kind.HIDDEN) or (only_noindex and not verdict.drops_as(Kind.NOINDEX)):
            return
        if answer := self.screen.measure(record, Reply.of_page(page.extracted, verdict)):
            if is_row_with_other_readers(self.ledger, self.readers, record, page.extracted):
                self.ledger.pages.delete(record.id)  # held, its old text would stay with its old readers
                return
            self.screen.set_aside(record, Cause.SITE, answer, stored, body)
            if answer.before:  # or an error page that links to ever new addresses would lead on without end
                self.frontier.follow(record, page.extracted, verdict)
            raise _SetAsideError

    def _take_edit(self, record: UrlRecord, stored: Stored, known: Stored) -> Stored | None:
        """The stored body under today's rules. None if they take most of its text, which waits for the guard."""
        if stored.extract != known.extract and (old := indexed_text(self.ledger, record.id)):
            page = ReadPage.of(stored).extracted
            self.text_edits.note_edit(record.url, old.content, page.content)
            if has_shrunk(old, new := Text(page.title, page.content)):
                self.text_edits.note_matches(record.url, page)
                if self.ledger.suspects.get(record.id) is None:
                    answer = Answer.of(record.url, Reply(Outcome.PAGE, text=new), old)
                    self.screen.set_aside(record, Cause.RULES, answer, stored)
                return None
        if stored != known:
            self.ledger.responses.save(record.id, stored)
        return stored
