"""The sites that a process is crawling, and which of them may send a request now."""

import asyncio
from collections.abc import Callable

from scrapy.crawler import Crawler
from scrapy.http import Response

from searchbot.crawl.distributed.partition import HostPartition
from searchbot.crawl.links import DATABASES, Priority
from searchbot.crawl.problems import Problems
from searchbot.crawl.throttle import Throttle
from searchbot.fetch.scheduling.site import Fetch, Site
from searchbot.fetch.scrapy_compat import wake_engine
from searchbot.ledger.urls import UrlRecord, Urls
from searchbot.profile.options.model import Options


class Sites:
    """Each site's state by its name. It outlives a worker's rejoining, so that no site is asked too fast after it."""

    def __init__(
        self,
        crawler: Crawler,
        options: Options,
        urls: Urls,
        partition: HostPartition,
        problems: Problems,
        may_send: Callable[[], bool],
    ) -> None:
        self.by_name: dict[str, Site] = {}
        self.downloads: set[Fetch] = set()
        self.visited = 0
        self.may_send = may_send
        self._crawler = crawler
        self._options = options
        self._urls = urls
        self._partition = partition
        self._problems = problems
        self._with_work: set[str] = set()
        self._blocked: set[str] = set()  # by max_pages or the lease
        self._ready: dict[str, None] = {}  # in order; a site that must wait is left out until something wakes it
        self._retries = 0

    def __getitem__(self, name: str) -> Site:
        return self.by_name[name]

    @property
    def is_running(self) -> bool:
        return self._crawler.engine.running

    @property
    def is_busy(self) -> bool:
        return bool(self._with_work or self._retries or self.downloads)

    def progress(self) -> tuple[int, int]:
        return len(self._with_work), self.visited

    def may_have_work(self, name: str) -> bool:
        return name in self._with_work

    def count_waiting(self) -> int:
        return self._urls.count_due() + sum(len(site.queue) for site in self.by_name.values())

    def take_next_ready(self) -> str | None:
        if (name := next(iter(self._ready), None)) is not None:
            del self._ready[name]
        return name

    def keep_ready(self, name: str) -> None:
        self._ready[name] = None

    def note_no_work(self, name: str) -> None:
        self._with_work.discard(name)

    def block(self, name: str) -> None:
        self._blocked.add(name)

    def wake_engine(self) -> None:
        wake_engine(self._crawler)

    def wake(self, name: str) -> None:
        if name not in self._partition:
            return
        if name not in self.by_name:
            delay = self._options.delay if name else 0  # files have no site
            self.by_name[name] = Site(Throttle(self._options.concurrency, delay), self.may_send)
        self._with_work.add(name)
        self._ready[name] = None
        wake_engine(self._crawler)

    def wake_later(self, name: str, seconds: float) -> None:
        site = self.by_name[name]
        if site.timer:
            site.timer.cancel()
        site.timer = asyncio.get_running_loop().call_later(seconds, self.wake, name)

    def wake_blocked(self) -> None:
        if self._blocked:
            self._ready.update(dict.fromkeys(self._blocked))
            self._blocked.clear()
            wake_engine(self._crawler)

    def put_first(self, record: UrlRecord) -> None:
        self.wake(record.site)
        self.by_name[record.site].queue.appendleft(Fetch(record, record.url))

    def end_download(self, fetch: Fetch, response: Response | None) -> None:
        self.by_name[fetch.record.site].note_end(fetch, response)
        self._free_slot(fetch)

    def take_back(self, fetch: Fetch) -> None:
        """Puts a URL whose request was not sent back at the head of its queue."""
        site = self.by_name[fetch.record.site]
        site.throttle.cancel()
        site.queue.appendleft(fetch)
        self._free_slot(fetch)

    def fetch_again(self, fetch: Fetch, seconds: float, *, at_back: bool = False) -> None:
        self._retries += 1
        timer = asyncio.get_running_loop().call_later(seconds, self._requeue, fetch, at_back)
        self.by_name[fetch.record.site].retries[fetch] = timer

    def cancel_retry(self, fetch: Fetch) -> None:
        self.by_name[fetch.record.site].retries[fetch].cancel()
        fetch.is_given_up = True
        self._requeue(fetch, at_back=False)

    def postpone(self, record: UrlRecord, priority: int) -> None:
        """Puts a leased URL back into the ledger's queue."""
        self._urls.postpone(record.id, priority)
        self.by_name[record.site].has_postponed = True

    def abandon(self, name: str, reason: str) -> None:
        """Its remaining URLs fail without a request, and keep their documents."""
        if (site := self.by_name.get(name)) and not site.abandoned:
            site.abandoned = reason
            for fetch in list(site.retries):
                self.cancel_retry(fetch)
            self._problems.report(f"{name} was not crawled to the end: {reason}. Its documents stay as they are.")

    def give_up(self, name: str) -> None:
        """Drops the site's queue, which another worker takes over. Its throttle is kept in case it comes back."""
        site = self.by_name[name]
        self._retries -= len(site.retries)
        site.forget_work()
        self._with_work.discard(name)
        self._blocked.discard(name)
        self._ready.pop(name, None)
        if not site.throttle.has_sent and name != DATABASES:
            del self.by_name[name]

    def _free_slot(self, fetch: Fetch) -> None:
        self.downloads.remove(fetch)
        self.wake_blocked()
        self.wake(fetch.record.site)

    def _requeue(self, fetch: Fetch, at_back: bool) -> None:
        site = self.by_name[fetch.record.site]
        self._retries -= 1
        del site.retries[fetch]
        if at_back:
            site.failed[fetch.record.id] = fetch.attempts, fetch.cause
            self.postpone(fetch.record, Priority.RETRIES)
        else:
            site.queue.appendleft(fetch)
        self.wake(fetch.record.site)
