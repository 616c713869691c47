"""scrapy crawl site -a profile=NAME"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Headers
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from searchbot.crawl.distributed.lease import LeaseKeeper
from searchbot.crawl.distributed.partition import HostPartition, SharedHostPartition
from searchbot.crawl.options import Mode, RunOptions
from searchbot.crawl.problems import Problems
from searchbot.crawl.resources import Resources, is_shared
from searchbot.crawl.summary import Summary
from searchbot.crawl.typed_urls import read_requested_urls
from searchbot.errors import ExpectedError, LedgerError, UsageError
from searchbot.extract.pool.extractors import ExtractorPool
from searchbot.fetch.scheduling.coordinator import Coordinator
from searchbot.fetch.scheduling.distributed import DistributedCoordinator
from searchbot.fetch.scheduling.local import LocalCoordinator
from searchbot.fetch.scheduling.sites import Sites
from searchbot.items import NoDocument, Page
from searchbot.ledger.urls import Outcome
from searchbot.profile.loader import Profile, load_profile
from searchbot.rules.reasons import Kind, Reason
from searchbot.spiders import components
from searchbot.spiders.profile_settings import apply_profile_settings
from searchbot.spiders.wiring import Wiring
from searchbot.terminal import show, tell

_USERS_LIMITS = ("closespider_timeout", "closespider_pagecount", "closespider_itemcount")


class SiteSpider(Spider):
    """Opens what a run needs, and connects it to Scrapy's signals. Its public attributes are a `CrawlContext`."""

    name = "site"
    mode = Mode.CRAWL
    runs_users_pipelines = True
    summing_up = object()  # a signal, sent before the summary is printed

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        if "profile" not in kwargs:
            raise UsageError(f"Name a profile: scrapy crawl {cls.name} -a profile=NAME")
        with ExitStack() as stack:
            spider = super().from_crawler(crawler, crawler, stack, *args, **kwargs)
            spider._stack = stack.pop_all()
        for receiver, signal in (
            (spider._opened, signals.spider_opened),
            (spider._idle, signals.spider_idle),
            (spider._headers_received, signals.headers_received),
            (spider._item_dropped, signals.item_dropped),
            (spider._item_failed, signals.item_error),
            (spider._callback_failed, signals.spider_error),
        ):
            crawler.signals.connect(receiver, signal)
        return spider

    def __init__(self, crawler: Crawler, stack: ExitStack, /, **arguments: Any) -> None:
        """What it opens goes on the stack, so that an error halfway closes it again."""
        super().__init__(**arguments)
        self._stack, settings = stack, crawler.settings
        profile = self.adapt(load_profile(arguments["profile"]))
        options = self._read_options(profile, arguments, settings)
        apply_profile_settings(settings, profile, fetches=options.fetches, users_pipelines=self.runs_users_pipelines)

        shared = is_shared(profile, options)
        extractors = ExtractorPool(settings.getint("SEARCHBOT_WORKERS"), settings.getfloat("SEARCHBOT_EXTRACT_TIMEOUT"))
        stack.callback(extractors.close)
        if options.crawls and (options.urls or not profile.location.state.exists()):
            extractors.warm_up()
        resources = Resources.open(profile, options, stack, retry_timeout=settings.getfloat("SEARCHBOT_INDEX_PATIENCE"))
        self._resources, self.profile, self.ledger = resources, profile, resources.ledger
        lease = LeaseKeeper(self.ledger, settings.getfloat("SEARCHBOT_LEASE"), is_shared=shared)
        stack.callback(lease.end)
        self.problems = Problems(self._abort, survives_lost_ledger=shared)
        stack.callback(self.problems.cancel_tasks)

        partition = SharedHostPartition(self.ledger.sharing) if shared and self.ledger.sharing else HostPartition()
        self.sites = Sites(crawler, profile.options, self.ledger.urls, partition, self.problems, lease.may_send)
        wiring = Wiring(crawler, resources, self.problems, extractors, partition, self.sites)
        common = (resources, self.problems, self.sites, lease, wiring.wire)
        self.coordinator: Coordinator = (
            DistributedCoordinator(*common, partition, settings.getfloat("SEARCHBOT_LEDGER_PATIENCE"))
            if isinstance(partition, SharedHostPartition)
            else LocalCoordinator(*common)
        )

    def _read_options(self, profile: Profile, arguments: dict[str, str], settings: BaseSettings) -> RunOptions:
        typed = [url.strip() for url in arguments.get("urls", "").splitlines() if url.strip()]
        if "urls" in arguments and (not typed or is_yes(arguments.get("due"))):
            raise UsageError("Give --url a URL, and leave out --due.")
        return RunOptions(
            self.mode,
            allows_deletions=is_yes(arguments.get("allow_deletions")),
            only_due=is_yes(arguments.get("due")),
            urls=read_requested_urls(profile, typed) if typed else (),
            users_pipelines=_users_pipelines(settings),
            has_feeds=bool(settings.getdict("FEEDS")),
        )

    def adapt(self, profile: Profile) -> Profile:
        """Lets a subclass change the profile before the run opens."""
        return profile

    def say(self, text: str) -> None:
        tell(text)

    async def start(self) -> AsyncIterator[Any]:
        """Requests come from the ledger, through the scheduler."""
        try:
            await self.coordinator.begin()
        except ExpectedError as error:
            self.problems.fail(error)
        return
        yield

    def parse(self, response: Any, **kwargs: Any) -> None:
        """Only requests that users' own components make come here."""

    def _opened(self) -> None:
        self.say(f"{self.coordinator.opening}. Documents go to {self._resources.backend.location}.")

    def _idle(self) -> None:
        if not self.problems.has_failed and self.coordinator.keeps_running():
            raise DontCloseSpider

    def _headers_received(self, headers: Headers, request: Request) -> None:
        if run := self.coordinator.run:
            run.dispatcher.fetcher.stop_unreadable_download(headers, request)

    def _item_dropped(self, item: object, exception: Exception) -> None:
        if isinstance(item, Page) and not isinstance(exception, NoDocument):
            item.stages.intake.recorder.drop(item.record, Reason(Kind.DROPPED_BY_USER, str(exception)[:200]))

    def _item_failed(self, item: object, failure: Failure) -> None:
        if isinstance(failure.value, ExpectedError):
            self.problems.fail(failure.value)
        elif isinstance(item, Page):
            cause = f"a pipeline raised {type(failure.value).__name__}"
            item.stages.intake.recorder.record(item.record, Outcome.FAILED, cause)
            self.problems.report("An item pipeline failed on some pages, which keep their last version. See the log.")

    def _callback_failed(self, failure: Failure) -> None:
        self.problems.fail(failure.value or RuntimeError())

    def _abort(self) -> None:
        self._closing = asyncio.ensure_future(self.crawler.engine.close_spider_async(reason="failed", error=True))

    async def closed(self, reason: str) -> None:
        try:
            if run := self.coordinator.run:
                await run.dispatcher.stop()
            if summary := await self.coordinator.end(at_users_limit=reason in _USERS_LIMITS):
                self._show(summary)
        except LedgerError as error:
            self.problems.report_error(error)
        except Exception as error:
            self.problems.fail(error)
        finally:
            self.crawler.signals.send_catch_log(self.summing_up)
            self._stack.close()
        for problem in self.problems.exit_codes:
            self.say(problem)

    def _show(self, summary: Summary) -> None:
        for index, count in summary.documents.items():
            self.crawler.stats.set_value(f"searchbot/indexed/{index}", count)
        for tally in summary.tallies:
            self.crawler.stats.inc_value(f"searchbot/urls/{tally.kind}", tally.urls)
        self.crawler.signals.send_catch_log(self.summing_up)
        (self.say if self._resources.options.crawls else show)("\n".join(summary.lines()))


def _users_pipelines(settings: BaseSettings) -> tuple[str, ...]:
    """In the order in which they run. One that is set to None does not."""
    numbered = (
        (float(number), name if isinstance(name, str) else name.__qualname__)
        for name, number in settings.getdict("ITEM_PIPELINES").items()
        if number is not None and name not in components.ITEM_PIPELINES
    )
    return tuple(name for _, name in sorted(numbered))


def is_yes(argument: object) -> bool:
    word = str(argument or "no").strip().lower()
    if word not in ("yes", "true", "1", "no", "false", "0"):
        raise UsageError(f"Write yes or no, not {argument!r}.")
    return word in ("yes", "true", "1")
