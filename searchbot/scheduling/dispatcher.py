"""Gives each due URL its turn: a polite request, or a replay of what the ledger has."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.crawler import Crawler

from searchbot.crawl.pace import Pace
from searchbot.crawl.run import Mode, Run
from searchbot.items import Page
from searchbot.ledger.urls import Outcome, Visit
from searchbot.rules.robots_txt import RobotsTxt
from searchbot.rules.urls import origin_of
from searchbot.scheduling.robots import fetch_robots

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
    robots: dict[str, RobotsTxt | str | None] = field(default_factory=dict)  # by origin: rules, failure, or on its way
    abandoned: str | None = None
    silences: int = 0
    timer: asyncio.TimerHandle | None = None


class Dispatcher:
    def __init__(self, crawler: Crawler, run: Run, build_request: Callable[[Fetch], Request]) -> None:
        self.visited = 0
        self.sites: dict[str, Site] = {}
        self._crawler = crawler
        self._run = run
        self._build_request = build_request
        self._with_work: set[str] = set()
        self._ready: dict[str, None] = {}  # in turn; a site that must wait leaves it until something wakes it
        self._replays: set[asyncio.Task[None]] = set()
        self._waiting_retries = 0
        self._pages = 0
        self._downloads = 0
        self._stopped = False
        run.frontier.on_due = self._wake_site

    @property
    def is_busy(self) -> bool:
        return bool(self._with_work or self._replays or self._waiting_retries or self._downloads)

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
        # Under a page limit, any site may have been waiting for this answer.
        waiting = self._with_work if self._run.profile.options.max_pages else self._with_work & {fetch.visit.site}
        self._ready.update(dict.fromkeys(waiting))
        self.wake_engine()

    def fetch_again(self, fetch: Fetch, seconds: float) -> None:
        def requeue() -> None:
            self._waiting_retries -= 1
            self.sites[fetch.visit.site].queue.appendleft(fetch)
            self._wake_site(fetch.visit.site)

        self._waiting_retries += 1
        asyncio.get_running_loop().call_later(seconds, requeue)

    def abandon(self, name: str, reason: str) -> None:
        if not self.sites[name].abandoned:
            self.sites[name].abandoned = reason
            self._run.report(f"{name} was not crawled to the end: {reason}. Its documents stay as they are.")

    async def stop(self) -> None:
        self._stopped = True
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
            self.sites[name] = Site(Pace(self._run.profile.options.concurrency, self._run.profile.options.delay))
        self._with_work.add(name)
        self._ready[name] = None
        self.wake_engine()

    def _take_turn(self, name: str, site: Site) -> Request | None:
        run = self._run
        if not site.queue:
            site.queue.extend(Fetch(visit, visit.url) for visit in run.frontier.lease(name, LEASE_SIZE))
        if not site.queue:
            self._with_work.discard(name)
            return None
        fetch, request = site.queue[0], None
        if self._is_answered_by_ledger(fetch.visit):
            self._replay(fetch.visit)
        elif (robots := site.abandoned or self._robots(name, site, origin_of(fetch.url))) is None:
            return None
        elif isinstance(robots, str):
            run.record(fetch.visit, Outcome.FAILED, robots)
            self._replay(fetch.visit)
        elif not robots.allows(fetch.url):
            run.record(fetch.visit, Outcome.DISALLOWED, "disallowed")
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

    def _is_answered_by_ledger(self, visit: Visit) -> bool:
        run = self._run
        if run.mode is not Mode.CRAWL:
            return True
        if visit.second_look:
            return False
        if run.resumes and run.resumes <= visit.checked_run < run.id and visit.outcome != Outcome.FAILED:
            self._pages += visit.outcome == Outcome.PAGE
            return True
        return self._pages >= (run.profile.options.max_pages or float("inf"))

    def _must_wait(self, name: str, site: Site) -> bool:
        limit = self._run.profile.options.max_pages
        if site.pace.is_full or (limit and self._downloads and self._pages + self._downloads >= limit):
            return True
        if (seconds := site.pace.seconds_to_wait(time.monotonic())) > 0:
            if site.timer:
                site.timer.cancel()
            site.timer = asyncio.get_running_loop().call_later(seconds, self._wake_site, name)
        return seconds > 0

    def _robots(self, name: str, site: Site, origin: str) -> RobotsTxt | str | None:
        if origin not in site.robots:
            site.robots[origin] = None
            self._run.spawn(self._load_robots(name, site, origin))
        return site.robots[origin]

    async def _load_robots(self, name: str, site: Site, origin: str) -> None:
        robots = await fetch_robots(self._crawler, origin, self._run.profile.admission.scope)
        if self._stopped:
            return
        site.robots[origin] = robots
        if isinstance(robots, RobotsTxt):
            self._run.ledger.runs.set_fact(f"{origin}/robots.txt", robots.text)
            site.pace.crawl_delay = max(site.pace.crawl_delay, robots.crawl_delay)
            site.pace.pause(time.monotonic(), robots.crawl_delay)
        elif origin in map(origin_of, self._run.profile.admission.start_urls) or len(site.robots) == 1:
            self._run.report(f"{origin} was not crawled: {robots}. Its documents stay as they are.")
        self._wake_site(name)

    def _replay(self, visit: Visit) -> None:
        if visit.outcome == Outcome.REDIRECT and visit.note:
            self._run.frontier.follow_redirect(visit, visit.note)
        elif visit.outcome in (Outcome.PAGE, Outcome.FAILED):
            task = self._run.spawn(self._crawler.engine.scraper.start_itemproc_async(Page(visit), response=None))
            self._replays.add(task)
            task.add_done_callback(self._replayed)

    def _replayed(self, task: asyncio.Task[None]) -> None:
        self._replays.discard(task)
        self.wake_engine()
