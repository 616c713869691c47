"""The last pipeline."""

from itemadapter import ItemAdapter

from searchbot.items import NoDocument, current_page


class IndexPipeline:
    """Saves each document in the ledger, from where it is delivered to the index."""

    async def process_item(self, item: object) -> object:
        page = current_page.get()
        if page is None or page.read is None or page.cleaned is None:
            return item
        document = item if isinstance(item, dict) else ItemAdapter(item).asdict()
        page.stages.first_templates.note(page.record)
        if not await page.stages.store.save(
            page.record, page.read.extracted, page.input_digest, document, page.cleaned
        ):
            raise NoDocument("duplicate")
        return document
