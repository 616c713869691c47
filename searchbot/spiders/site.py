"""scrapy crawl site -a profile=NAME"""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from twisted.python.failure import Failure

from searchbot import settings as defaults
from searchbot.crawl.run import Mode, Run
from searchbot.crawl.summary import Summary
from searchbot.crawl.workers import Workers
from searchbot.exit_codes import EXPECTED_ERRORS, UsageError
from searchbot.items import Page
from searchbot.ledger.database import LedgerError
from searchbot.ledger.urls import Outcome
from searchbot.pipelines.base import NoDocument
from searchbot.pipelines.route import DROPPED_BY_USER
from searchbot.profile.loader import Profile, load_profile
from searchbot.scheduling.fetcher import Fetcher
from searchbot.scheduling.profile_settings import apply_profile_settings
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
        spider._open(crawler, kwargs["profile"], allow_deletions=is_yes(kwargs.get("allow_deletions")))
        return spider

    def _open(self, crawler: Crawler, reference: str, *, allow_deletions: bool) -> None:
        profile, settings = self.adapt(load_profile(reference)), crawler.settings
        users_pipelines = settings.getdict("ITEM_PIPELINES").keys() - defaults.ITEM_PIPELINES.keys()
        self._plain = not users_pipelines
        apply_profile_settings(
            settings, profile, fetches=self.mode is Mode.CRAWL, users_pipelines=self.runs_users_pipelines
        )
        workers = Workers(settings.getint("SEARCHBOT_WORKERS"), settings.getfloat("SEARCHBOT_EXTRACT_TIMEOUT"))
        if self.mode is Mode.CRAWL and not profile.location.state.exists():
            workers.warm_up()
        patience = settings.getfloat("SEARCHBOT_INDEX_PATIENCE")
        self.run = Run(profile, self.mode, workers, patience=patience, allow_deletions=allow_deletions)
        self.run.abort = self._abort
        self._fetcher = Fetcher(crawler, self.run)
        self.dispatcher = self._fetcher.dispatcher
        for receiver, signal in (
            (self._opened, signals.spider_opened),
            (self._idle, signals.spider_idle),
            (self._item_dropped, signals.item_dropped),
            (self._item_failed, signals.item_error),
            (self._callback_failed, signals.spider_error),
            (self._fetcher.stop_unreadable_download, signals.headers_received),
        ):
            crawler.signals.connect(receiver, signal)

    def adapt(self, profile: Profile) -> Profile:
        return profile

    def say(self, text: str) -> None:
        tell(text)

    async def start(self) -> AsyncIterator[Any]:
        """Requests come from the ledger, through the scheduler."""
        await self.run.begin_walk(plain=self._plain, has_feeds=bool(self.settings.getdict("FEEDS")))
        return
        yield

    def parse(self, response: Any, **kwargs: Any) -> None:
        """Only requests that users' own components make come here."""

    def _opened(self) -> None:
        run = self.run
        doing = "Crawling" if self.mode is Mode.CRAWL else "Applying the rules of"
        resuming = ", going on from an interrupted crawl" if run.resumes else ""
        self.say(f"{doing} {run.profile.name}{resuming}. Documents go to {run.backend.location}.")
        run.start(self.settings.getfloat("SEARCHBOT_INDEX_AFTER"))

    def _idle(self) -> None:
        try:
            if not self.run.has_failed and self.run.advance():
                self.dispatcher.wake_engine()
                raise DontCloseSpider
        except LedgerError as error:
            self.run.fail(error)

    def _item_dropped(self, item: object, exception: Exception) -> None:
        if isinstance(item, Page) and not isinstance(exception, NoDocument):
            self.run.drop(item.visit, f"{DROPPED_BY_USER}: {str(exception)[:200]}")

    def _item_failed(self, item: object, failure: Failure) -> None:
        if isinstance(failure.value, EXPECTED_ERRORS):
            self.run.fail(failure.value)
        elif isinstance(item, Page):
            self.run.record(item.visit, Outcome.FAILED, f"a pipeline raised {type(failure.value).__name__}")
            self.run.report("An item pipeline failed on some pages, which keep their last version. See the log.")

    def _callback_failed(self, failure: Failure) -> None:
        self.run.fail(failure.value or RuntimeError())

    def _abort(self) -> None:
        self._closing = asyncio.ensure_future(self.crawler.engine.close_spider_async(reason="failed", error=True))

    async def closed(self, reason: str) -> None:
        run = self.run
        try:
            await self.dispatcher.stop()
            await run.finish()
            if not (run.complete or run.has_failed or reason in _USERS_LIMITS):
                run.report("The run was interrupted. Nothing was deleted; the next one goes on from here.")
            self._sum_up()
        except Exception as error:
            run.fail(error)
        finally:
            self.crawler.signals.send_catch_log(self.summing_up)
            await run.close()
        for problem in run.problems:
            self.say(problem)

    def _sum_up(self) -> None:
        run = self.run
        summary = Summary(run)
        for shortfall in summary.shortfalls():
            run.report(shortfall)
        run.ledger.runs.end(run.id, run.exit_code, summary.headline, summary.counts)
        run.ledger.commit()
        for index, count in summary.documents.items():
            self.crawler.stats.set_value(f"searchbot/indexed/{index}", count)
        for tally in summary.tallies:
            self.crawler.stats.inc_value(f"searchbot/urls/{tally.kind}", tally.urls)
        self.crawler.signals.send_catch_log(self.summing_up)
        if self.mode is Mode.CRAWL:
            self.say("\n".join([*summary.crawl_lines(), *summary.hints()]))
        else:
            show("\n".join(summary.plan_lines()))


def is_yes(argument: object) -> bool:
    word = str(argument or "no").strip().lower()
    if word not in ("yes", "true", "1", "no", "false", "0"):
        raise UsageError(f"Write yes or no, not {argument!r}.")
    return word in ("yes", "true", "1")
