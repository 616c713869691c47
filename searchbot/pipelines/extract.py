"""Trimming and boilerplate removal, unless the ledger has their result already."""

from searchbot.crawl.documents import decode_extract, extract_stamp, text_rules_for
from searchbot.crawl.jobs import Job
from searchbot.crawl.order import Mode
from searchbot.crawl.verdicts import NOINDEX
from searchbot.crawl.workers import ExtractionError
from searchbot.items import Page
from searchbot.ledger.responses import Head, Stored
from searchbot.ledger.urls import Outcome, Visit
from searchbot.pipelines.base import NoDocument, RunPipeline, current_page
from searchbot.rules.pattern import RunawayPatternError


class ExtractPipeline(RunPipeline):
    async def process_item(self, item: object) -> object:
        current_page.set(item if isinstance(item, Page) else None)
        if not isinstance(item, Page):
            return item
        run, visit = self.run, item.visit
        known = run.ledger.responses.get(visit.id)
        stored = await self._latest(item, known)
        item.body = None
        # If nothing can be read, the document stays as it is, and the last good links still lead on.
        if (usable := stored or known) is None or (visit.second_look and stored == known):
            raise NoDocument("nothing new to read")
        item.head, item.stamp, item.extracted = usable.head, usable.stamp, decode_extract(usable.extract)
        try:
            reason = run.frontier.follow(visit, item.head, item.extracted).dropped
        except RunawayPatternError as error:
            run.runaway(error)
            raise NoDocument(str(error)) from None
        # What a page asked before it stopped answering is no evidence.
        if reason and stored and (visit.outcome != Outcome.FAILED or reason != NOINDEX):
            run.drop(visit, reason)
        if reason or not stored:
            raise NoDocument(reason or "unreadable")
        return item

    async def _latest(self, page: Page, known: Stored | None) -> Stored | None:
        """The newest version that can be read, under today's rules."""
        if page.head:
            try:
                stored = await self._extract(page.visit, page.head, page.body, known)
            except ExtractionError as error:
                self.run.record(page.visit, Outcome.FAILED, str(error))
            else:
                # Only now that it is stored: a crawl that goes on after a kill does not fetch it again.
                self.run.record(page.visit, Outcome.PAGE, changed=not known or known.extract != stored.extract)
                return stored
        try:
            return known and await self._extract(page.visit, known.head, None, known)
        except ExtractionError as error:
            self.run.ledger.urls.record(page.visit, page.visit.checked_run, Outcome.FAILED, str(error))
            if self.run.mode is not Mode.CRAWL:
                self.run.report("Some stored pages could not be read again, and keep their text. See the report.")
            return None

    async def _extract(self, visit: Visit, head: Head, body: bytes | None, known: Stored | None) -> Stored:
        responses = self.run.ledger.responses
        same_body = known is not None and known.head.digest == head.digest
        if known and same_body:
            head = head._replace(changed=known.head.changed)
        try:
            rules = text_rules_for(self.run.profile, visit.url, visit.role)
            stamp = extract_stamp(head, rules, visit.role)
            if known and known.stamp == stamp:
                extract = known.extract
            else:
                source = responses.body(visit.id) if body is None else body
                job = Job(source, head.content_type, visit.url, rules, visit.role, head.links)
                extract = await self.run.workers.extract(job)
        except RunawayPatternError as error:
            self.run.runaway(error)
            raise ExtractionError(f"{error.line} was stopped") from None
        if (stored := Stored(head, stamp, extract)) != known:
            responses.save(visit.id, stored, None if same_body else body)
        return stored
