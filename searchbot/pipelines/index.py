"""Each document goes to the ledger's outbox, and from there to the index."""

import msgspec
from itemadapter import ItemAdapter

from searchbot.crawl.canonicals import join_canonical_family
from searchbot.pipelines.base import NoDocument, RunPipeline, current_page
from searchbot.rules.routing import index_name_fault


class IndexPipeline(RunPipeline):
    async def process_item(self, item: object) -> object:
        page = current_page.get()
        if page is None or page.extracted is None:
            return item
        run, visit = self.run, page.visit
        document = item if isinstance(item, dict) else ItemAdapter(item).asdict()
        # A user's pipeline may have changed anything, and the ledger and index rest on these.
        msgspec.convert(document, _Essentials)
        if fault := index_name_fault(document["index"]):
            raise ValueError(f"an index name {fault}")
        document["profile"] = run.profile.name
        canonical = page.extracted.canonical and run.profile.admission.identify(page.extracted.canonical)
        canonical = None if canonical == visit.url else canonical
        saved = run.ledger.pages.save(visit.id, visit.url, document, page.stamp, canonical, page.extracted.full_title)
        run.ledger.urls.set_dropped(visit, None)
        if saved.canonical:
            saved = join_canonical_family(run.ledger, saved)
        outranked = run.ledger.pages.speaker((saved.index_name, saved.family)) != saved
        await run.delivery.admit()
        if outranked:
            raise NoDocument("duplicate")
        return document


class _Essentials(msgspec.Struct):
    url: str
    index: str
    categories: dict[str, list[str]] = {}
