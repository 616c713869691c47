"""Each document goes to the ledger's outbox, and from there to the index."""

from typing import Any

import msgspec
from itemadapter import ItemAdapter

from searchbot.extract.result import Extracted
from searchbot.indexing.canonicals import join_canonical_group
from searchbot.indexing.duplicates import own_fingerprint
from searchbot.items import Page
from searchbot.ledger.pages import Extras
from searchbot.pipelines.base import NoDocument, RunPipeline, current_page
from searchbot.rules.urls.routing import index_name_fault
from searchbot.rules.urls.traps import MAX_URL_LENGTH


class IndexPipeline(RunPipeline):
    async def process_item(self, item: object) -> object:
        page = current_page.get()
        if page is None or page.extracted is None:
            return item
        run, record = self.run, page.record
        document = item if isinstance(item, dict) else ItemAdapter(item).asdict()
        # A user's pipeline may have changed anything, and the ledger and index rest on these.
        msgspec.convert(document, _Essentials)
        if fault := index_name_fault(document["index"]):
            raise ValueError(f"an index name {fault}")
        document["profile"] = run.profile.name
        if document["url"] != record.url:
            document["source_url"] = record.url
        saved = run.ledger.pages.save(record.id, record.url, document, self._extras(page, page.extracted, document))
        run.ledger.urls.set_dropped(record, None)
        if saved.canonical:
            saved = join_canonical_group(run.ledger, saved)
        elif not page.extracted.title and page.extracted.content and run.profile.overrides.of(record.url).get("title"):
            # Giving a title to an untitled page must not part it from its copies.
            saved = run.ledger.pages.set_duplicate_group(saved, own_fingerprint(record.url, page.extracted))
        outranked = run.ledger.pages.representative((saved.index_name, saved.duplicate_group)) != saved
        await run.delivery.admit()
        if outranked:
            raise NoDocument("duplicate")
        return document

    def _extras(self, page: Page, extracted: Extracted, document: dict[str, Any]) -> Extras:
        admission, emphases, link_texts = self.run.profile.admission, extracted.emphases, extracted.link_texts
        canonical = extracted.canonical and admission.identify(extracted.canonical)
        if admission.case_insensitive:
            link_texts = {admission.identify(url): texts for url, texts in link_texts.items()}
        # What a user's pipeline took out of the text must not stay searchable.
        if (content := str(document.get("content"))) != extracted.content:
            emphases = [text for text in emphases if text in content]
            link_texts = {url: [text for text in texts if text in content] for url, texts in link_texts.items()}
        return Extras(
            page.input_digest,
            canonical if canonical and canonical != page.record.url and len(canonical) <= MAX_URL_LENGTH else None,
            extracted.title,
            extracted.full_title or extracted.title,
            emphases,
            link_texts,
        )


class _Essentials(msgspec.Struct):
    url: str
    index: str
    categories: dict[str, list[str]] = {}
