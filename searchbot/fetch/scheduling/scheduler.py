"""Scrapy's scheduler, backed by the ledger."""

from collections import deque
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from searchbot.fetch.context import context_of
from searchbot.fetch.scheduling.coordinator import Coordinator


class LedgerScheduler(BaseScheduler):
    """Asks the dispatcher for each request. Only those that users' components make wait here."""

    supports_skip_dupefilter_once = True

    def __init__(self, coordinator: Coordinator) -> None:
        self._coordinator = coordinator
        self._from_middleware = deque[Request]()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(context_of(crawler).coordinator)

    def has_pending_requests(self) -> bool:
        run = self._coordinator.run
        return bool(self._from_middleware) or (run is not None and run.dispatcher.is_busy)

    def enqueue_request(self, request: Request) -> bool:
        self._from_middleware.append(request)
        return True

    def next_request(self) -> Request | None:
        if self._from_middleware:
            return self._from_middleware.popleft()
        run = self._coordinator.run
        return run.dispatcher.next_request() if run else None
