"""Scrapy's scheduler, backed by the ledger."""

from collections import deque
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from searchbot.fetch.scheduling.dispatcher import Dispatcher
from searchbot.spiders.site import SiteSpider


class LedgerScheduler(BaseScheduler):
    supports_skip_dupefilter_once = True

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._from_middleware = deque[Request]()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, SiteSpider)
        return cls(crawler.spider.dispatcher)

    def has_pending_requests(self) -> bool:
        return bool(self._from_middleware) or self._dispatcher.is_busy

    def enqueue_request(self, request: Request) -> bool:
        self._from_middleware.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._from_middleware.popleft() if self._from_middleware else self._dispatcher.next_request()
