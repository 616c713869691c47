"""Trimming and boilerplate removal, unless the ledger has their result already."""

from searchbot.crawl.documents import decode_extract, extract_stamp, links_to_follow, reason_to_drop
from searchbot.crawl.run import Mode
from searchbot.crawl.workers import ExtractionError, Job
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
        if stored is None:
            # Its document stays as it is, and its last good links still lead on.
            if known:
                run.frontier.follow(visit, links_to_follow(known.head, decode_extract(known.extract)))
            raise NoDocument("nothing to read")
        if visit.second_look and stored == known:
            raise NoDocument("unchanged")
        item.head, item.stamp, item.extracted = stored.head, stored.stamp, decode_extract(stored.extract)
        run.frontier.follow(visit, links_to_follow(item.head, item.extracted))
        if reason := reason_to_drop(run.profile, visit.url, item.head, item.extracted):
            # What a page asked before it stopped answering is no evidence.
            if visit.outcome != Outcome.FAILED or not reason.startswith("noindex"):
                run.drop(visit, reason)
            raise NoDocument(reason)
        return item

    async def _latest(self, page: Page, known: Stored | None) -> Stored | None:
        """The newest version that can be read, under today's rules."""
        if page.head:
            try:
                return await self._extract(page.visit, page.head, page.body, known)
            except ExtractionError as error:
                self.run.record(page.visit, Outcome.FAILED, str(error))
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
            rules = self.run.profile.text_rules.for_url(visit.url)
            stamp = extract_stamp(head, rules)
            if known and known.stamp == stamp:
                extract = known.extract
            else:
                job = Job(responses.body(visit.id) if body is None else body, head.content_type, visit.url, rules)
                extract = await self.run.workers.extract(job)
        except RunawayPatternError as error:
            self.run.runaway(error)
            raise ExtractionError(f"{error.line} was stopped") from None
        if (stored := Stored(head, stamp, extract)) != known:
            responses.save(visit.id, stored, None if same_body else body)
        return stored
