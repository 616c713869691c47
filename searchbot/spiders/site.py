"""scrapy crawl site -a profile=NAME"""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from searchbot import settings as defaults
from searchbot.crawl.options import Mode, RunOptions
from searchbot.crawl.requested_urls import read_requested_urls
from searchbot.crawl.run import Run
from searchbot.crawl.summary import Summary
from searchbot.errors import ExpectedError, LedgerError, UsageError
from searchbot.extract.pool.extractors import ExtractorPool
from searchbot.fetch.scheduling.distributed import DistributedCoordinator
from searchbot.fetch.scheduling.fetcher import Fetcher
from searchbot.fetch.scheduling.local import LocalCoordinator
from searchbot.fetch.scheduling.prober import SiteProber
from searchbot.items import Page
from searchbot.ledger.urls import Outcome
from searchbot.pipelines.base import NoDocument
from searchbot.pipelines.route import DROPPED_BY_USER
from searchbot.profile.loader import Profile, load_profile
from searchbot.spiders.profile_settings import apply_profile_settings
from searchbot.terminal import show, tell

_USERS_LIMITS = ("closespider_timeout", "closespider_pagecount", "closespider_itemcount")


class SiteSpider(Spider):
    name = "site"
    mode = Mode.CRAWL
    runs_users_pipelines = True
    summing_up = object()  # a signal

    run: Run

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        if "profile" not in kwargs:
            raise UsageError(f"Name a profile: scrapy crawl {cls.name} -a profile=NAME")
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider._open(crawler, spider.adapt(load_profile(kwargs["profile"])), kwargs)
        return spider

    def _open(self, crawler: Crawler, profile: Profile, arguments: dict[str, str]) -> None:
        settings = crawler.settings
        options = self._read_order(profile, arguments, settings)
        apply_profile_settings(settings, profile, fetches=options.fetches, users_pipelines=self.runs_users_pipelines)
        workers = ExtractorPool(settings.getint("SEARCHBOT_WORKERS"), settings.getfloat("SEARCHBOT_EXTRACT_TIMEOUT"))
        if self.mode is Mode.CRAWL and (options.urls or not profile.location.state.exists()):
            workers.warm_up()
        self.run = Run(profile, options, workers, retry_timeout=settings.getfloat("SEARCHBOT_INDEX_PATIENCE"))
        self.run.abort = self._abort
        try:
            self._fetcher = Fetcher(crawler, self.run)
            self.dispatcher = self._fetcher.dispatcher
            self.run.prober = SiteProber(crawler, self.run, self.dispatcher)
            self._part = (DistributedCoordinator if self.run.is_shared else LocalCoordinator)(
                self.run, self.dispatcher, settings
            )
        except BaseException:
            self.run.close()
            raise
        for receiver, signal in (
            (self._opened, signals.spider_opened),
            (self._idle, signals.spider_idle),
            (self._item_dropped, signals.item_dropped),
            (self._item_failed, signals.item_error),
            (self._callback_failed, signals.spider_error),
            (self._fetcher.stop_unreadable_download, signals.headers_received),
        ):
            crawler.signals.connect(receiver, signal)

    def _read_order(self, profile: Profile, arguments: dict[str, str], settings: BaseSettings) -> RunOptions:
        typed = [url.strip() for url in arguments.get("urls", "").splitlines() if url.strip()]
        if "urls" in arguments and (not typed or is_yes(arguments.get("due"))):
            raise UsageError("Give --url a URL, and leave out --due.")
        return RunOptions(
            self.mode,
            allows_deletions=is_yes(arguments.get("allow_deletions")),
            only_due=is_yes(arguments.get("due")),
            urls=read_requested_urls(profile, typed) if typed else (),
            users_pipelines=tuple(
                sorted(map(_name_of, settings.getdict("ITEM_PIPELINES").keys() - defaults.ITEM_PIPELINES.keys()))
            ),
            has_feeds=bool(settings.getdict("FEEDS")),
        )

    def adapt(self, profile: Profile) -> Profile:
        return profile

    def say(self, text: str) -> None:
        tell(text)

    async def start(self) -> AsyncIterator[Any]:
        """Requests come from the ledger, through the scheduler."""
        try:
            await self._part.begin()
        except ExpectedError as error:
            self.run.fail(error)
        return
        yield

    def parse(self, response: Any, **kwargs: Any) -> None:
        """Only requests that users' own components make come here."""

    def _opened(self) -> None:
        self.say(f"{self._part.opening}. Documents go to {self.run.backend.location}.")

    def _idle(self) -> None:
        try:
            if not self.run.has_failed and self._part.goes_on():
                raise DontCloseSpider
        except LedgerError as error:
            self.run.fail(error)

    def _item_dropped(self, item: object, exception: Exception) -> None:
        if isinstance(item, Page) and not isinstance(exception, NoDocument):
            self.run.drop(item.record, f"{DROPPED_BY_USER}: {str(exception)[:200]}")

    def _item_failed(self, item: object, failure: Failure) -> None:
        if isinstance(failure.value, ExpectedError):
            self.run.fail(failure.value)
        elif isinstance(item, Page):
            self.run.record(item.record, Outcome.FAILED, f"a pipeline raised {type(failure.value).__name__}")
            self.run.report("An item pipeline failed on some pages, which keep their last version. See the log.")

    def _callback_failed(self, failure: Failure) -> None:
        self.run.fail(failure.value or RuntimeError())

    def _abort(self) -> None:
        self._closing = asyncio.ensure_future(self.crawler.engine.close_spider_async(reason="failed", error=True))

    async def closed(self, reason: str) -> None:
        run = self.run
        try:
            await self.dispatcher.stop()
            if summary := await self._part.end(at_users_limit=reason in _USERS_LIMITS):
                self._show(summary)
        except LedgerError as error:
            run.report_error(error)
        except Exception as error:
            run.fail(error)
        finally:
            self.crawler.signals.send_catch_log(self.summing_up)
            run.close()
        for problem in run.problems:
            self.say(problem)

    def _show(self, summary: Summary) -> None:
        for index, count in summary.documents.items():
            self.crawler.stats.set_value(f"searchbot/indexed/{index}", count)
        for tally in summary.tallies:
            self.crawler.stats.inc_value(f"searchbot/urls/{tally.kind}", tally.urls)
        self.crawler.signals.send_catch_log(self.summing_up)
        if self.mode is Mode.CRAWL:
            self.say("\n".join([*summary.crawl_lines(), *summary.hints()]))
        else:
            show("\n".join(summary.plan_lines()))


def _name_of(pipeline: str | type) -> str:
    return pipeline if isinstance(pipeline, str) else pipeline.__qualname__


def is_yes(argument: object) -> bool:
    word = str(argument or "no").strip().lower()
    if word not in ("yes", "true", "1", "no", "false", "0"):
        raise UsageError(f"Write yes or no, not {argument!r}.")
    return word in ("yes", "true", "1")
