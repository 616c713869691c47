"""Every use of a name that Scrapy keeps private or does not document. Look here first after a Scrapy upgrade."""

from collections.abc import Collection

from scrapy import Request
from scrapy.crawler import Crawler


def wake_engine(crawler: Crawler) -> None:
    """Tells the engine that the scheduler has work again. There is no public way, and it looks only every 5 s."""
    if crawler.engine.running and (slot := crawler.engine._slot):
        slot.nextcall.schedule()


def requests_in_scraper(crawler: Crawler) -> Collection[Request]:
    """The requests whose responses are in callbacks or pipelines. No signal says when a request leaves those."""
    slot = crawler.engine.scraper.slot
    return slot.active if slot else ()


async def send_through_pipelines(crawler: Crawler, item: object) -> None:
    """Returns when the pipelines are done with the item. Items from `Spider.start` give no such notice."""
    await crawler.engine.scraper.start_itemproc_async(item, response=None)
