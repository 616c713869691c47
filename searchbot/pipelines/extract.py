"""The first pipeline."""

from searchbot.items import NoDocument, Page, current_page


class ExtractPipeline:
    """Extracts a page's text and links, unless the ledger has them already."""

    async def process_item(self, item: object) -> object:
        current_page.set(item if isinstance(item, Page) else None)
        if isinstance(item, Page):
            item.read, item.body = await item.stages.intake.take(item.record, item.head, item.body), None
            if item.read is None:
                raise NoDocument("it gives no document now")
        return item
