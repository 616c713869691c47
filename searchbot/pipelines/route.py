"""The document of a page, with its index and categories."""

from searchbot.crawl.options import Mode
from searchbot.indexing.documents import build_document, document_digest
from searchbot.items import Page
from searchbot.pipelines.base import NoDocument, RunPipeline
from searchbot.rules.patterns.pattern import RunawayPatternError

DROPPED_BY_USER = "dropped by a pipeline"


class RoutePipeline(RunPipeline):
    def process_item(self, item: object) -> object:
        if not (isinstance(item, Page) and item.head and item.extracted):
            return item
        profile, record = self.run.profile, item.record
        try:
            override = profile.overrides.of(record.url)
            document = build_document(profile, record.url, record.role, item.head, item.extracted, override)
        except RunawayPatternError as error:
            self.run.runaway(error)
            raise NoDocument(str(error)) from None
        document["title"] = override.get("title") or self.run.titles.shorten(record.site, document["title"])
        item.input_digest = document_digest(item.input_digest, document, override)
        if self.run.skips_unaffected and self._is_unaffected(item):
            raise NoDocument("unaffected")
        return document

    def _is_unaffected(self, item: Page) -> bool:
        if (item.record.dropped or "").startswith(DROPPED_BY_USER):
            return self.run.mode is Mode.DRY_RUN  # which runs no pipeline of the user's
        saved = self.run.ledger.pages.get(item.record.id)
        return saved is not None and saved.input_digest == item.input_digest and not saved.pending_deletion
