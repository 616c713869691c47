"""At the end of a full run: learns each site's template anew, and rebuilds the documents that this changes."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from searchbot.indexing.delivery import Delivery
from searchbot.indexing.documents import template_digest, template_digest_in
from searchbot.indexing.processor import ReadPage, build_cleaned
from searchbot.indexing.store import DocumentStore
from searchbot.indexing.templates.cleaning import clean
from searchbot.indexing.templates.provisional import learn_from
from searchbot.indexing.templates.template import RESTRICTED_PAGES, Templates
from searchbot.ledger import Ledger
from searchbot.ledger.templates import TemplatePages
from searchbot.profile.loader import Profile

SAMPLE_SIZE = 200

_PROGRESS = "update of templates"


@dataclass(frozen=True)
class TemplateUpdate:
    """It reads stored extracts and parses nothing. A worker that takes over as leader goes on with it."""

    ledger: Ledger
    profile: Profile
    templates: Templates
    delivery: Delivery
    run: int
    has_users_pipelines: bool

    async def advance(self) -> set[str]:
        """Returns the sites of the pages that it has queued, which the user's pipelines must shape again."""
        runs, pages = self.ledger.runs, TemplatePages(self.ledger.database, self.run)
        done_in, unfinished = runs.fact(_PROGRESS) or (None, [])
        if done_in == self.run:
            self._keep_what_pipelines_accepted(pages)
            return set()
        sites = sorted({*unfinished, *self._learn(pages)})
        runs.set_fact(_PROGRESS, (None, sites))
        queued = await self._rebuild(pages, set(sites)) if sites else set()
        runs.set_fact(_PROGRESS, (self.run, []))
        return queued

    def _learn(self, pages: TemplatePages) -> Iterator[str]:
        """Yields the sites whose template has changed."""
        readers = self.profile.readers
        # Restricted pages learn from the open ones too, which all their readers may see.
        samples = {"": pages.samples(SAMPLE_SIZE, lambda url: not readers.of(url)[0])}
        if readers.restricts:
            samples[RESTRICTED_PAGES] = pages.samples(SAMPLE_SIZE, lambda _: True)
        for ending, by_site in samples.items():
            for site, sample in by_site:
                if self.templates.replace(site + ending, learn_from(self.ledger, self.profile, *sample)):
                    yield site

    async def _rebuild(self, pages: TemplatePages, sites: set[str]) -> set[str]:
        ledger, profile, queued = self.ledger, self.profile, set[str]()
        store = DocumentStore(profile, ledger, self.delivery, skips_unaffected=False, runs_users_code=False)
        if self.has_users_pipelines:
            pages.forget_queued()
        for batch in pages.batches(sites):
            for record, input_digest in batch:
                if (stored := ledger.responses.of_staying_page(record.id)) is None:
                    continue
                page = ReadPage.of(stored)
                cleaned = clean(record.url, page.extracted, self.templates.of_page(record.site, record.url))
                if template_digest(cleaned) == template_digest_in(input_digest):
                    continue
                if self.has_users_pipelines:
                    pages.queue(record.id)
                    queued.add(record.site)
                else:
                    document, input_digest = build_cleaned(profile, record, page, cleaned)
                    await store.save(record, page.extracted, input_digest, dict(document), cleaned.page)
            ledger.commit()
            await asyncio.sleep(0)
        return queued

    def _keep_what_pipelines_accepted(self, pages: TemplatePages) -> None:
        """A pipeline may drop a page only because it has seen it before. Such a page keeps its first version."""
        if self.has_users_pipelines:
            for record in pages.dropped_when_queued():
                self.ledger.urls.set_dropped(record, None)
                self.ledger.pages.set_pending_deletion(record.id, None)
            pages.forget_queued()
