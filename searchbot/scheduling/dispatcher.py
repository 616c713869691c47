"""Gives each due URL its turn: a polite request, or a replay of what the ledger has."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler

from searchbot.crawl.leads import DATABASES, LAST, SITEMAPS
from searchbot.crawl.pace import MAX_PAUSE, Pace
from searchbot.crawl.run import Mode, Run
from searchbot.items import Page
from searchbot.ledger.urls import Outcome, Visit
from searchbot.rules.robots_txt import RobotsTxt
from searchbot.rules.roles import LISTS, Role
from searchbot.rules.urls import is_file, origin_of
from searchbot.scheduling.robots import NO_RULES, Robots

if TYPE_CHECKING:
    from searchbot.sources.rows import Rows

logger = logging.getLogger(__name__)


NOTABLE_CRAWL_DELAY = 5
LEASE_SIZE = 64
MAX_PAGES_IN_PIPELINES = 64
MAX_TURNS_AT_ONCE = 200  # then the event loop gets a turn too


@dataclass
class Fetch:
    visit: Visit
    url: str  # as requested; a site may redirect a page to its own address plus a session id
    attempts: int = 0
    redirects: int = 0


@dataclass
class Site:
    pace: Pace
    queue: deque[Fetch] = field(default_factory=deque)
    abandoned: str | None = None
    silences: int = 0
    unfinished: int = 0  # retries to come and pages from the ledger in the pipelines
    reads_sitemaps: bool = False
    timer: asyncio.TimerHandle | None = None


class Dispatcher:
    def __init__(self, crawler: Crawler, run: Run, build_request: Callable[[Fetch], Request]) -> None:
        self.visited = 0
        self.sites: dict[str, Site] = {}
        self._crawler = crawler
        self._run = run
        self._build_request = build_request
        self._with_work: set[str] = set()
        self._waiting_for_limit: set[str] = set()
        self._ready: dict[str, None] = {}  # in turn; a site that must wait leaves it until something wakes it
        self._replays: set[asyncio.Task[None]] = set()
        self._waiting_retries = 0
        self._pages = 0
        self._downloads = 0
        self._stopped = False
        self._robots = Robots(crawler, run, self._robots_loaded)
        self._rows = None
        if run.profile.options.databases and run.mode is Mode.CRAWL:
            from searchbot.sources.rows import Rows  # SQLAlchemy is slow to import

            self._rows = Rows(run)
        self._streams: set[asyncio.Task[None]] = set()
        run.frontier.on_due = self._wake_site

    @property
    def is_busy(self) -> bool:
        return bool(self._with_work or self._replays or self._streams or self._waiting_retries or self._downloads)

    def count_waiting(self) -> int:
        return self._run.ledger.urls.count_due() + sum(len(site.queue) for site in self.sites.values())

    def next_request(self) -> Request | None:
        try:
            for _ in range(MAX_TURNS_AT_ONCE):
                if self._stopped or not self._ready or self._is_saturated():
                    return None
                del self._ready[name := next(iter(self._ready))]
                if request := self._take_turn(name, self.sites[name]):
                    return request
            self.wake_engine()
        except Exception as error:  # Scrapy would only log it, and wait for ever
            self._run.fail(error)
        return None

    def release(self, fetch: Fetch, latency: float | None, *, overloaded: bool = False, was_page: bool = False) -> None:
        self._downloads -= 1
        self._pages += was_page
        self.sites[fetch.visit.site].pace.finish(latency, overloaded=overloaded)
        self._ready.update(dict.fromkeys(self._waiting_for_limit))
        self._waiting_for_limit.clear()
        self._wake_site(fetch.visit.site)

    def fetch_again(self, fetch: Fetch, seconds: float) -> None:
        def requeue() -> None:
            self._waiting_retries -= 1
            site.unfinished -= 1
            site.queue.appendleft(fetch)
            self._wake_site(fetch.visit.site)

        site = self.sites[fetch.visit.site]
        site.unfinished += 1
        self._waiting_retries += 1
        asyncio.get_running_loop().call_later(seconds, requeue)

    def abandon(self, name: str, reason: str) -> None:
        if not self.sites[name].abandoned:
            self.sites[name].abandoned = reason
            self._run.report(f"{name} was not crawled to the end: {reason}. Its documents stay as they are.")

    async def stop(self) -> None:
        self._stopped = True
        for stream in self._streams:
            stream.cancel()
        if self._replays:
            await asyncio.wait(self._replays)

    def wake_engine(self) -> None:
        # Scrapy has no public way to say that the scheduler has work again, and looks by itself only every 5 s.
        if self._crawler.engine.running and (slot := self._crawler.engine._slot):
            slot.nextcall.schedule()

    def _is_saturated(self) -> bool:
        scraping = self._crawler.engine.scraper.slot
        return len(self._replays) + (len(scraping.active) if scraping else 0) >= MAX_PAGES_IN_PIPELINES

    def _wake_site(self, name: str) -> None:
        if name not in self.sites:
            options = self._run.profile.options
            self.sites[name] = Site(Pace(options.concurrency, options.delay if name else 0))  # files have no site
        self._with_work.add(name)
        self._ready[name] = None
        self.wake_engine()

    def _take_turn(self, name: str, site: Site) -> Request | None:
        run = self._run
        if not site.queue and not self._refill(name, site):
            self._with_work.discard(name)
            return None
        fetch, request = site.queue[0], None
        if self._rows and name == DATABASES:
            self._read_database(self._rows, fetch.visit)
        elif self._is_answered_by_ledger(fetch.visit):
            self._replay(fetch.visit)
        elif (robots := site.abandoned or self._robots_for(fetch)) is None:
            return None
        elif isinstance(robots, str):
            self._fail_unasked(name, fetch.visit, robots)
        elif not robots.allows(fetch.url):
            run.record(fetch.visit, Outcome.DISALLOWED, "disallowed")
        elif run.freshness.is_vouched_for(fetch.visit):
            self._pages += 1
            self._replay(fetch.visit)
        elif self._must_wait(name, site):
            return None
        else:
            request = self._build_request(fetch)
            site.pace.start(time.monotonic())
            self._downloads += 1
        site.queue.popleft()
        self.visited += not (fetch.attempts or fetch.redirects or fetch.visit.second_look)
        self._ready[name] = None
        return request

    def _refill(self, name: str, site: Site) -> bool:
        """A site's pages wait until its sitemaps have said which of them changed."""
        waits = site.reads_sitemaps and (site.pace.active or site.unfinished)
        visits = self._run.frontier.lease(name, LEASE_SIZE, SITEMAPS if waits else LAST)
        if visits:
            site.reads_sitemaps = visits[0].turn == SITEMAPS
        site.queue.extend(Fetch(visit, visit.url) for visit in visits)
        return bool(visits)

    def _read_database(self, rows: "Rows", visit: Visit) -> None:
        if visit.role == Role.DATABASE:
            stream = self._run.spawn(rows.stream(visit))
            self._streams.add(stream)
            stream.add_done_callback(self._streams.discard)
            stream.add_done_callback(lambda _: self.wake_engine())
        elif page := rows.take(visit):
            self.feed(page)
        else:
            self._replay(visit)

    def _is_answered_by_ledger(self, visit: Visit) -> bool:
        run = self._run
        if run.mode is not Mode.CRAWL:
            return True
        if visit.second_look or visit.role in LISTS:
            return False
        # Whatever could delete a document is asked again.
        was_good = visit.outcome == Outcome.PAGE and not visit.dropped
        if run.resumes and run.resumes <= visit.checked_run < run.id and was_good:
            self._pages += 1
            return True
        return self._pages >= (run.profile.options.max_pages or float("inf"))

    def _must_wait(self, name: str, site: Site) -> bool:
        limit = self._run.profile.options.max_pages
        if limit and self._downloads and self._pages + self._downloads >= limit:
            self._waiting_for_limit.add(name)
            return True
        if site.pace.is_full:
            return True
        if (seconds := site.pace.seconds_to_wait(time.monotonic())) > 0:
            if site.timer:
                site.timer.cancel()
            site.timer = asyncio.get_running_loop().call_later(seconds, self._wake_site, name)
        return seconds > 0

    def _robots_for(self, fetch: Fetch) -> RobotsTxt | str | None:
        exempt = is_file(fetch.url) or fetch.visit.role in LISTS
        return NO_RULES if exempt else self._robots.for_url(fetch.url, fetch.visit.site)

    def _robots_loaded(self, name: str, crawl_delay: float) -> None:
        asks = f"its robots.txt asks for {crawl_delay:g} s between requests; on your own site, set robots_txt: ignore"
        if crawl_delay > MAX_PAUSE:
            self.abandon(name, asks)
        elif crawl_delay >= NOTABLE_CRAWL_DELAY:
            logger.warning("%s will be slow: %s.", name, asks)
        self.sites[name].pace.keep_crawl_delay(time.monotonic(), crawl_delay)
        self._wake_site(name)

    def _fail_unasked(self, name: str, visit: Visit, cause: str) -> None:
        """A link to a dead site is only a broken link; a site that was wanted makes the job incomplete."""
        if not self.sites[name].abandoned and (visit.named or self._run.ledger.pages.get(visit.id)):
            self._run.report(f"{origin_of(visit.url)} was not crawled: {cause}. Its documents stay as they are.")
        self._run.record(visit, Outcome.FAILED, cause)
        self._replay(visit)

    def _replay(self, visit: Visit) -> None:
        if visit.target:
            self._run.frontier.follow_redirect(visit, visit.target)
        elif visit.outcome in (Outcome.PAGE, Outcome.FAILED):
            self.feed(Page(visit))

    def feed(self, page: Page) -> None:
        """Sends a page through the pipelines without a response, and notices when it is through."""
        name = page.visit.site

        def done(task: asyncio.Task[None]) -> None:
            self._replays.discard(task)
            self.sites[name].unfinished -= 1
            self._wake_site(name) if self.sites[name].reads_sitemaps else self.wake_engine()

        self.sites[name].unfinished += 1
        task = self._run.spawn(self._crawler.engine.scraper.start_itemproc_async(page, response=None))
        self._replays.add(task)
        task.add_done_callback(done)
