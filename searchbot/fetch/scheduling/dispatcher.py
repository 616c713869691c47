"""Gives each due URL its turn: a polite request, or a replay of what the ledger has."""

import asyncio
import logging
import random
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from searchbot.crawl.links import DATABASES, FAILED_EARLIER, LAST, RETRIES, SITEMAPS, SUSPECTS
from searchbot.crawl.options import Mode
from searchbot.crawl.replays import is_always_fetched, is_answered_by_ledger, is_answered_by_sitemap
from searchbot.crawl.run import Run
from searchbot.crawl.throttle import MAX_PAUSE, Throttle
from searchbot.fetch.scheduling.retries import Retries
from searchbot.fetch.scheduling.robots import NO_RULES, Robots
from searchbot.fetch.scheduling.site import Fetch, Site
from searchbot.items import Page
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.rules.urls.addresses import is_file, origin_of
from searchbot.rules.urls.robots_txt import RobotsTxt
from searchbot.rules.urls.roles import LISTS, Role

if TYPE_CHECKING:
    from searchbot.fetch.sources.rows import Rows

logger = logging.getLogger(__name__)


NOTABLE_CRAWL_DELAY = 5
LEASE_SIZE = 64
MAX_PAGES_IN_PIPELINES = 64
MAX_STEPS_AT_ONCE = 200  # then the event loop gets a turn too
POSTPONED_POLL_SECONDS = 0.05


class Dispatcher:
    def __init__(self, crawler: Crawler, run: Run, build_request: Callable[[Fetch], Request]) -> None:
        self.visited = 0
        self.sites: dict[str, Site] = {}
        self.may_send: Callable[[], bool] = lambda: True
        self.retries = Retries(crawler, run, self)
        self._crawler = crawler
        self._run = run
        self._build_request = build_request
        self._with_work: set[str] = set()
        self._waiting_for_leave: set[str] = set()  # of max_pages or the lease
        self._ready: dict[str, None] = {}  # in turn; a site that must wait leaves it until something wakes it
        self._downloads: set[Fetch] = set()
        self._replays: dict[asyncio.Task[None], UrlRecord] = {}
        self._streams: dict[asyncio.Task[None], UrlRecord] = {}
        self._probes: dict[asyncio.Task[None], str] = {}
        self._retries = 0
        self._open_sources()
        run.partition.on_due, run.partition.on_request = self.wake_site, self._put_first

    def _open_sources(self) -> None:
        self._robots = Robots(self._crawler, self._run, self.sites, self._robots_loaded)
        self._rows = None
        if self._run.profile.options.databases and self._run.mode is Mode.CRAWL:
            from searchbot.fetch.sources.rows import Rows  # SQLAlchemy is slow to import

            self._rows = Rows(self._run)

    @property
    def is_running(self) -> bool:
        return self._crawler.engine.running

    @property
    def is_busy(self) -> bool:
        return bool(self._with_work or self._replays or self._streams or self._retries or self._downloads)

    def progress(self) -> tuple[int, int]:
        return len(self._with_work), self.visited

    def may_have_work(self, name: str) -> bool:
        return name in self._with_work

    def count_downloads(self) -> int:
        return len(self._downloads)

    def under_way(self) -> dict[str, list[int]]:
        """The sites that are being asked or whose pages are being read, with those URLs' ids."""
        scraping = self._crawler.engine.scraper.slot
        read = [request.meta["fetch"] for request in (scraping.active if scraping else ()) if "fetch" in request.meta]
        records = [fetch.record for fetch in (*self._downloads, *read)]
        ids: dict[str, list[int]] = {name: [] for name in (*self._robots.loading.values(), *self._probes.values())}
        for record in (*records, *self._replays.values(), *self._streams.values()):
            ids.setdefault(record.site, []).append(record.id)
        return ids

    def count_waiting(self) -> int:
        return self._run.ledger.urls.count_due() + sum(len(site.queue) for site in self.sites.values())

    def next_request(self) -> Request | None:
        try:
            for _ in range(MAX_STEPS_AT_ONCE):
                if not self._ready or self._is_saturated():
                    return None
                del self._ready[name := next(iter(self._ready))]
                if request := self._step(name, self.sites[name]):
                    return request
            self.wake_engine()
        except Exception as error:  # Scrapy would only log it, and wait for ever
            self._run.fail(error)
        return None

    def release(self, fetch: Fetch, response: Response | None, *, was_page: bool = False) -> None:
        self._run.budget.spent += was_page
        self.sites[fetch.record.site].note_end(fetch, response)
        self._end_download(fetch)

    def take_back(self, fetch: Fetch) -> None:
        """Its request was not sent."""
        self.sites[fetch.record.site].throttle.cancel()
        self.sites[fetch.record.site].queue.appendleft(fetch)
        self._end_download(fetch)

    def _end_download(self, fetch: Fetch) -> None:
        self._downloads.remove(fetch)
        self.wake_waiting_sites()
        self.wake_site(fetch.record.site)

    def fetch_again(self, fetch: Fetch, seconds: float, *, at_back: bool = False) -> None:
        def requeue() -> None:
            self._retries -= 1
            del site.retries[fetch]
            if at_back:
                site.failed[fetch.record.id] = fetch.attempts, fetch.cause
                self._postpone(site, fetch.record, RETRIES)
            else:
                site.queue.appendleft(fetch)
            self.wake_site(fetch.record.site)

        site = self.sites[fetch.record.site]
        self._retries += 1
        site.retries[fetch] = asyncio.get_running_loop().call_later(seconds, requeue)

    def cancel_retry(self, fetch: Fetch) -> None:
        self._retries -= 1
        self.sites[fetch.record.site].retries.pop(fetch).cancel()
        self._fail_without_retry(fetch)

    def _fail_without_retry(self, fetch: Fetch) -> None:
        self._run.record(fetch.record, Outcome.FAILED, fetch.cause or self.sites[fetch.record.site].abandoned)
        self._replay(fetch.record)

    def give_up(self, name: str) -> None:
        """Forgets what waits. How fast the site may be asked is worth keeping."""
        site = self.sites[name]
        self._retries -= len(site.retries)
        site.forget_work()
        self._with_work.discard(name)
        self._waiting_for_leave.discard(name)
        self._ready.pop(name, None)
        if not site.throttle.has_sent and name != DATABASES:
            del self.sites[name]

    async def drop_all_work(self) -> None:
        for site in self.sites.values():
            site.is_winding_down = True
        for task in (*self._streams, *self._robots.loading):
            task.cancel()
        self._streams.clear()
        while self.is_running and self.under_way():
            await asyncio.sleep(0.05)
        for name in list(self.sites):
            self.give_up(name)
        self._open_sources()

    def abandon(self, name: str, reason: str) -> None:
        if not self.sites[name].abandoned:
            self.sites[name].abandoned = reason
            for fetch in list(self.sites[name].retries):
                self.cancel_retry(fetch)
            self._run.report(f"{name} was not crawled to the end: {reason}. Its documents stay as they are.")

    def _postpone(self, site: Site, record: UrlRecord, priority: int) -> None:
        self._run.ledger.urls.postpone(record.id, priority)
        site.has_postponed = True

    async def stop(self) -> None:
        for stream in self._streams:
            stream.cancel()
        if self._replays:
            await asyncio.wait(self._replays)

    def wake_engine(self) -> None:
        # Scrapy has no public way to say that the scheduler has work again, and looks by itself only every 5 s.
        if self.is_running and (slot := self._crawler.engine._slot):
            slot.nextcall.schedule()

    def _is_saturated(self) -> bool:
        scraping = self._crawler.engine.scraper.slot
        return len(self._replays) + (len(scraping.active) if scraping else 0) >= MAX_PAGES_IN_PIPELINES

    def wake_waiting_sites(self) -> None:
        if self._waiting_for_leave:
            self._ready.update(dict.fromkeys(self._waiting_for_leave))
            self._waiting_for_leave.clear()
            self.wake_engine()

    def wake_site(self, name: str) -> None:
        if name not in self._run.partition:
            return
        if name not in self.sites:
            options = self._run.profile.options
            throttle = Throttle(options.concurrency, options.delay if name else 0)  # files have no site
            self.sites[name] = Site(throttle, lambda: self.may_send())
        self._with_work.add(name)
        self._ready[name] = None
        self.wake_engine()

    def _put_first(self, record: UrlRecord) -> None:
        self.wake_site(record.site)
        self.sites[record.site].queue.appendleft(Fetch(record, record.url))

    def _step(self, name: str, site: Site) -> Request | None:
        run = self._run
        if site.is_winding_down:
            return None
        if not site.queue and not self._refill(name, site):
            return None
        fetch, request = site.queue[0], None
        if self._rows and name == DATABASES:
            self._read_database(self._rows, fetch.record)
        elif is_answered_by_ledger(run, fetch.record):
            self._replay(fetch.record)
        elif (robots := site.abandoned or self._robots_for(fetch)) is None:
            return None
        elif isinstance(robots, str):
            self._fail_unasked(name, fetch.record, fetch.cause or robots)
        elif not robots.allows(fetch.url):
            run.record(
                fetch.record, Outcome.REDIRECT if fetch.detour else Outcome.DISALLOWED, fetch.detour or "disallowed"
            )
        elif is_answered_by_sitemap(run, fetch.record):
            self._replay(fetch.record)
        elif priority := _lower_priority(site, fetch):
            self._postpone(site, site.queue.popleft().record, priority)
            self._ready[name] = None
            return None
        elif fetch.attempts and site.health.retries_are_futile:
            self._fail_without_retry(fetch)
        elif self._must_wait(name, site):
            return None
        else:
            request = self._build_request(fetch)
            site.throttle.start(time.monotonic())
            self._downloads.add(fetch)
        site.queue.popleft()
        self.visited += not (fetch.is_counted or fetch.record.second_look)
        fetch.is_counted = True
        self._ready[name] = None
        return request

    def _refill(self, name: str, site: Site) -> bool:
        """A site's pages wait until its sitemaps have said which of them changed."""
        waits = site.reads_sitemaps and (site.throttle.active or site.retries or site.replays)
        expects_links = site.has_postponed and self._expects_links(name)
        records = self._run.frontier.lease(name, LEASE_SIZE, SITEMAPS if waits else LAST if expects_links else RETRIES)
        if records:
            site.reads_sitemaps = records[0].priority == SITEMAPS
        elif expects_links:
            self._wake_later(name, POSTPONED_POLL_SECONDS)
        else:
            self._with_work.discard(name)
        for record in records:
            attempts, cause = site.failed.pop(record.id, (0, ""))
            site.queue.append(Fetch(record, record.url, attempts, is_counted=bool(attempts), cause=cause))
        return bool(records)

    def _expects_links(self, name: str) -> bool:
        """Whether pages are under way whose links would go before the postponed URLs."""
        scraping = self._crawler.engine.scraper.slot
        read = (request.meta["fetch"] for request in (scraping.active if scraping else ()) if "fetch" in request.meta)
        records = [*(fetch.record for fetch in (*self._downloads, *read)), *self._replays.values()]
        return any(record.site == name and record.priority <= LAST for record in records)

    def _read_database(self, rows: "Rows", record: UrlRecord) -> None:
        if record.role == Role.DATABASE:
            stream = self._run.spawn(rows.stream(record))
            self._streams[stream] = record
            stream.add_done_callback(self._stream_ended)
        elif page := rows.take(record):
            self.feed(page)
        else:
            self._replay(record)

    def _stream_ended(self, stream: asyncio.Task[None]) -> None:
        if not stream.cancelled():  # or it is left for the next worker
            self._streams.pop(stream, None)
        self.wake_engine()

    def _must_wait(self, name: str, site: Site) -> bool:
        budget, record = self._run.budget, site.queue[0].record
        if not (self.may_send() and (is_always_fetched(record) or budget.has_room(len(self._downloads)))):
            self._waiting_for_leave.add(name)
            return True
        if site.throttle.is_full or name in self._probes.values():
            return True
        now, health = time.monotonic(), site.health
        healthy = self._url_to_probe(site, record) if health.wants_probe else None
        is_urgent = healthy and not health.failed_probes  # it has to meet the same load as the failures
        if (
            seconds := site.throttle.seconds_until_probing(now) if is_urgent else site.throttle.seconds_to_wait(now)
        ) > 0:
            self._wake_later(name, seconds)
        elif healthy:
            self._probes[probe := self._run.spawn(self.retries.probe(site, healthy))] = name
            probe.add_done_callback(lambda probe: self.wake_site(self._probes.pop(probe)))
        return seconds > 0 or healthy is not None

    def _url_to_probe(self, site: Site, waiting: UrlRecord) -> UrlRecord | None:
        if healthy := self.retries.find_healthy_url(site, waiting):
            robots = self._robots_for(Fetch(healthy, healthy.url))
            if isinstance(robots, RobotsTxt) and robots.allows(healthy.url):
                return healthy
        site.health.skip_probe()
        return None

    def _wake_later(self, name: str, seconds: float) -> None:
        site = self.sites[name]
        if site.timer:
            site.timer.cancel()
        site.timer = asyncio.get_running_loop().call_later(seconds, self.wake_site, name)

    def _robots_for(self, fetch: Fetch) -> RobotsTxt | str | None:
        exempt = is_file(fetch.url) or fetch.record.role in LISTS
        return NO_RULES if exempt else self._robots.for_url(fetch.url, fetch.record.site)

    def _robots_loaded(self, name: str, crawl_delay: float) -> None:
        asks = f"its robots.txt asks for {crawl_delay:g} s between requests; on your own site, set robots_txt: ignore"
        if crawl_delay > MAX_PAUSE:
            self.abandon(name, asks)
        else:
            if crawl_delay >= NOTABLE_CRAWL_DELAY:
                logger.warning("%s will be slow: %s.", name, asks)
            self.sites[name].throttle.keep_crawl_delay(time.monotonic(), crawl_delay)
        self.wake_site(name)

    def _fail_unasked(self, name: str, record: UrlRecord, cause: str) -> None:
        """A link to a dead site is only a broken link; a site that was wanted makes the job incomplete."""
        if not self.sites[name].abandoned and (record.named or self._run.ledger.pages.get(record.id)):
            self._run.report(f"{origin_of(record.url)} was not crawled: {cause}. Its documents stay as they are.")
        self._run.record(record, Outcome.FAILED, cause)
        self._replay(record)

    def _replay(self, record: UrlRecord) -> None:
        if record.target:
            self._run.frontier.follow_redirect(record, record.target)
        elif record.outcome in (Outcome.PAGE, Outcome.FAILED):
            self.feed(Page(record))

    def feed(self, page: Page) -> None:
        """Sends a page through the pipelines without a response, and notices when it is through."""
        name = page.record.site

        def done(task: asyncio.Task[None]) -> None:
            del self._replays[task]
            site.replays -= 1
            self.wake_site(name) if site.reads_sitemaps else self.wake_engine()

        site = self.sites[name]
        site.replays += 1
        task = self._run.spawn(self._crawler.engine.scraper.start_itemproc_async(page, response=None))
        self._replays[task] = page.record
        task.add_done_callback(done)


def _lower_priority(site: Site, fetch: Fetch) -> int | None:
    """For a URL that is likely to fail."""
    if fetch.record.priority != LAST or not fetch.can_wait:
        return None
    if fetch.record.outcome == Outcome.FAILED:
        return random.choice(FAILED_EARLIER)
    return SUSPECTS if site.health.is_in_failing_section(fetch.url) else None
