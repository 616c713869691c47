"""One line on a terminal that says how far the run is."""

import asyncio
import logging
import shutil
import sys
import time
from contextlib import suppress
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from searchbot.crawl.explosions import MANY_URLS, find_explosion
from searchbot.ledger.database import LedgerLostError
from searchbot.spiders.site import SiteSpider
from searchbot.terminal import ERASE_LINE, printable

SECONDS_BETWEEN_UPDATES = 0.25


class Progress:
    """A Scrapy extension that keeps the line up to date."""

    def __init__(self, spider: SiteSpider) -> None:
        self._spider = spider
        self._next_look_at = 3 * MANY_URLS  # waiting URLs
        self._named_shapes: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (isinstance(crawler.spider, SiteSpider) and sys.stderr.isatty()):
            raise NotConfigured
        progress = cls(crawler.spider)
        crawler.signals.connect(progress.start, signals.spider_opened)
        crawler.signals.connect(progress.stop, SiteSpider.summing_up)
        return progress

    def start(self) -> None:
        for handler in logging.root.handlers:
            if type(handler) is logging.StreamHandler:
                handler.addFilter(_erase_line)
        self._task = self._spider.problems.spawn(self._keep_showing())

    def stop(self) -> None:
        self._task.cancel()
        _erase_line()

    async def _keep_showing(self) -> None:
        sites, started = self._spider.sites, time.monotonic()
        waiting, counting_seconds = 0, 0.0
        while True:
            await asyncio.sleep(max(SECONDS_BETWEEN_UPDATES, 50 * counting_seconds))  # a long queue is slow to count
            seconds = time.monotonic() - started
            with suppress(LedgerLostError):
                waiting = sites.count_waiting()
                self._name_explosion(waiting)
            counting_seconds = time.monotonic() - started - seconds
            line = f"{sites.visited:,} URLs done, {waiting:,} waiting, {sites.visited / seconds:,.0f} a second"
            run = self._spider.coordinator.run
            if run and (embedding := run.lifecycle.embedding) and embedding.progress.line:
                line = embedding.progress.line
            elif not (waiting or (run and run.dispatcher.is_busy)):
                line += "; finishing the index"
            _erase_line()
            sys.stderr.write(line[: shutil.get_terminal_size().columns - 1])
            sys.stderr.flush()

    def _name_explosion(self, waiting: int) -> None:
        """On lines of their own, which stay. It looks again whenever the queue has doubled."""
        if waiting < self._next_look_at or not (run := self._spider.coordinator.run):
            return
        self._next_look_at = 2 * waiting
        explosion = find_explosion(run.lifecycle.resources.ledger)
        if explosion and explosion.shape not in self._named_shapes:
            self._named_shapes.add(explosion.shape)
            _erase_line()
            lines = (f"{explosion.percent}% of the URLs that wait are like {explosion.shape}", explosion.advice)
            sys.stderr.writelines(f"{printable(line)}\n" for line in lines)


def _erase_line(_: logging.LogRecord | None = None) -> bool:
    sys.stderr.write(ERASE_LINE)
    return True
