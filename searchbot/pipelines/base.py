"""What searchbot's pipelines share."""

from contextvars import ContextVar
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from searchbot.crawl.run import Run
from searchbot.items import Page

# Users' pipelines may copy the document or change its URL, so the page travels beside it.
current_page = ContextVar[Page | None]("current_page", default=None)


class NoDocument(DropItem):
    """searchbot's own way to end an item. Any other DropItem is a user's verdict on the page."""


class RunPipeline:
    def __init__(self, run: Run) -> None:
        self.run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = getattr(crawler.spider, "run", None)
        if not isinstance(run, Run):  # scrapy shell, or a user's own spider
            raise NotConfigured
        return cls(run)
