"""Trimming and boilerplate removal, unless the ledger has their result already."""

import time

from searchbot.crawl.options import Mode
from searchbot.extract.pool.extractors import ExtractionError
from searchbot.extract.pool.jobs import Job
from searchbot.indexing.documents import decode_extract, extract_digest, text_rules_for
from searchbot.indexing.guard.answers import Answer, Reply, indexed_text
from searchbot.indexing.verdicts import HIDDEN, NOINDEX, judge
from searchbot.items import Page
from searchbot.ledger.responses import Head, Stored
from searchbot.ledger.suspects import Cause
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.pipelines.base import NoDocument, RunPipeline, current_page
from searchbot.rules.pages.likeness import Text, has_shrunk
from searchbot.rules.patterns.pattern import RunawayPatternError


class ExtractPipeline(RunPipeline):
    async def process_item(self, item: object) -> object:
        current_page.set(item if isinstance(item, Page) else None)
        if not isinstance(item, Page):
            return item
        run, record = self.run, item.record
        known = run.ledger.responses.get(record.id)
        try:
            stored = await self._latest(item, known)
            item.body = None
            # If nothing can be read, the document stays as it is, and the last good links still lead on.
            if (usable := stored or known) is None or (record.second_look and stored == known):
                raise NoDocument("nothing new to read")
            item.head, item.input_digest, item.extracted = (
                usable.head,
                usable.input_digest,
                decode_extract(usable.extract),
            )
            reason = run.frontier.follow(record, item.head, item.extracted).dropped
        except RunawayPatternError as error:
            run.runaway(error)
            raise NoDocument(str(error)) from None
        # What a page asked before it stopped answering is no evidence.
        if reason and (stored or reason.startswith(HIDDEN)) and (record.outcome != Outcome.FAILED or reason != NOINDEX):
            run.drop(record, reason)
        if reason or not stored:
            raise NoDocument(reason or "unreadable")
        return item

    async def _latest(self, page: Page, known: Stored | None) -> Stored | None:
        """The newest version that can be read under today's rules, unless that has to wait for the guard."""
        run, record = self.run, page.record
        if page.head:
            try:
                stored = await self._extract(record, page.head, page.body, known)
            except ExtractionError as error:
                run.record(record, Outcome.FAILED, str(error))
            else:
                return self._take_answer(record, stored, page.body, known)
        try:
            return known and self._take_edit(record, await self._extract(record, known.head, None, known), known)
        except ExtractionError as error:
            run.ledger.urls.record(record, record.checked_run, Outcome.FAILED, str(error))
            if run.mode is not Mode.CRAWL:
                run.report("Some stored pages could not be read again, and keep their text. See the report.")
            return None

    def _take_answer(
        self, record: UrlRecord, stored: Stored, body: bytes | None, known: Stored | None
    ) -> Stored | None:
        run, responses = self.run, self.run.ledger.responses
        same_body = known is not None and known.head.digest == stored.head.digest
        is_edit = known is not None and same_body and known.head.robots == stored.head.robots
        if run.screen.is_needed and (not is_edit or record.outcome == Outcome.FAILED):
            self._screen(record, stored, None if same_body else body, only_removal=is_edit)
        # Only now that it is read: a crawl that goes on after a kill does not fetch it again.
        run.record(record, Outcome.PAGE, changed=not known or known.extract != stored.extract)
        if known and is_edit:
            if body and (stored.head.etag or stored.head.last_modified):
                responses.note_download(record.id, time.time())
            return self._take_edit(record, stored, known)
        responses.save(record.id, stored, None if same_body else body, downloaded_at=time.time() if body else None)
        return stored

    def _screen(self, record: UrlRecord, stored: Stored, body: bytes | None, *, only_removal: bool) -> None:
        """Ends the item if the site's answer has to wait for the guard."""
        run, page = self.run, decode_extract(stored.extract)
        dropped = judge(run.profile, record.url, record.role, stored.head, page, named=bool(record.named)).dropped
        if (dropped or "").startswith(HIDDEN) or (only_removal and dropped != NOINDEX):
            return
        if answer := run.screen.measure(record, Reply(Outcome.PAGE, dropped, Text(page.title, page.content))):
            run.screen.set_aside(record, Cause.SITE, answer, stored, body)
            if answer.before:  # or an error page that links to ever new addresses would lead on without end
                run.frontier.follow(record, stored.head, page)
            raise NoDocument("it waits for the guard")

    def _take_edit(self, record: UrlRecord, stored: Stored, known: Stored) -> Stored | None:
        """The stored body under today's rules. None if they take most of its text, which waits for the guard."""
        run = self.run
        if stored.extract != known.extract and (old := indexed_text(run.ledger, record.id)):
            page = decode_extract(stored.extract)
            run.text_edits.note_edit(record.url, old.content, page.content)
            if has_shrunk(old, new := Text(page.title, page.content)):
                if run.ledger.suspects.get(record.id) is None:
                    answer = Answer.of(record.url, Reply(Outcome.PAGE, text=new), old)
                    run.screen.set_aside(record, Cause.RULES, answer, stored)
                return None
        if stored != known:
            run.ledger.responses.save(record.id, stored)
        return stored

    async def _extract(self, record: UrlRecord, head: Head, body: bytes | None, known: Stored | None) -> Stored:
        run = self.run
        if known and known.head.digest == head.digest:
            head = head._replace(changed=known.head.changed)
        try:
            rules = text_rules_for(run.profile, record.url, record.role)
            input_digest = extract_digest(head, rules, record.role)
            if known and known.input_digest == input_digest:
                extract = known.extract
            else:
                source = run.ledger.responses.body(record.id) if body is None else body
                extract = await run.workers.extract(
                    Job(source, head.content_type, record.url, rules, record.role, head.links)
                )
        except RunawayPatternError as error:
            run.runaway(error)
            raise ExtractionError(f"{error.line} was stopped") from None
        if run.mode is not Mode.CRAWL:
            run.text_edits.note_matches(rules, extract)
        return Stored(head, input_digest, extract)
