"""Takes each site's next due URL, and gives it a polite request or a replay of what the ledger has."""

import asyncio
import random
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler

from searchbot.crawl.barren_shapes import BarrenShapes
from searchbot.crawl.frontier import Frontier
from searchbot.crawl.links import DATABASES, FAILED_EARLIER, Priority
from searchbot.crawl.policy import FetchPolicy
from searchbot.crawl.problems import Problems
from searchbot.crawl.recorder import Recorder
from searchbot.fetch.scheduling.fetcher import Fetcher
from searchbot.fetch.scheduling.replays import Replays
from searchbot.fetch.scheduling.retries import Retries
from searchbot.fetch.scheduling.robots import NO_RULES, Robots, Unavailable
from searchbot.fetch.scheduling.site import FETCH, Fetch, Site
from searchbot.fetch.scheduling.sites import Sites
from searchbot.fetch.scrapy_compat import requests_in_scraper
from searchbot.items import Page
from searchbot.ledger.pages import Pages
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.rules.urls.addresses import is_file, origin_of
from searchbot.rules.urls.robots_txt import RobotsTxt
from searchbot.rules.urls.roles import LISTS, Role

if TYPE_CHECKING:
    from searchbot.fetch.sources.rows import Rows

LEASE_SIZE = 64
MAX_PAGES_IN_PIPELINES = 64
MAX_STEPS_AT_ONCE = 200  # then the event loop gets to run
POSTPONED_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Dispatcher:
    """Gives Scrapy's scheduler its next request. The sites that are ready take one step each, in rotation."""

    crawler: Crawler
    sites: Sites
    frontier: Frontier
    policy: FetchPolicy
    barren_shapes: BarrenShapes
    recorder: Recorder
    robots: Robots
    fetcher: Fetcher
    retries: Retries
    replays: Replays
    rows: "Rows | None"
    pages: Pages
    problems: Problems
    _streams: dict[asyncio.Task[None], UrlRecord] = field(default_factory=dict)
    _probes: dict[asyncio.Task[None], str] = field(default_factory=dict)

    @property
    def is_busy(self) -> bool:
        return self.sites.is_busy or bool(self.replays.active or self._streams)

    def next_request(self) -> Request | None:
        try:
            for _ in range(MAX_STEPS_AT_ONCE):
                if self._is_saturated() or (name := self.sites.take_next_ready()) is None:
                    return None
                if request := self._step(name, self.sites[name]):
                    return request
            self.sites.wake_engine()
        except Exception as error:  # Scrapy would only log it, and wait for ever
            self.problems.fail(error)
        return None

    def in_progress(self) -> dict[str, list[int]]:
        """The sites that are being asked or whose pages are being read, with those URLs' ids."""
        ids: dict[str, list[int]] = {name: [] for name in (*self.robots.loading.values(), *self._probes.values())}
        for record in (*self._pages_in_progress(), *self._streams.values()):
            ids.setdefault(record.site, []).append(record.id)
        return ids

    async def drop_all_work(self) -> None:
        for site in self.sites.by_name.values():
            site.is_winding_down = True
        for task in (*self._streams, *self.robots.loading):
            task.cancel()
        self._streams.clear()
        while self.sites.is_running and self.in_progress():
            await asyncio.sleep(0.05)
        for name in list(self.sites.by_name):
            self.sites.give_up(name)

    async def stop(self) -> None:
        for stream in self._streams:
            stream.cancel()
        if self.replays.active:
            await asyncio.wait(self.replays.active)

    def _pages_in_progress(self) -> list[UrlRecord]:
        read = [request.meta[FETCH] for request in requests_in_scraper(self.crawler) if FETCH in request.meta]
        return [*(fetch.record for fetch in (*self.sites.downloads, *read)), *self.replays.active.values()]

    def _is_saturated(self) -> bool:
        return len(self.replays.active) + len(requests_in_scraper(self.crawler)) >= MAX_PAGES_IN_PIPELINES

    def _step(self, name: str, site: Site) -> Request | None:
        """Handles the site's next URL. Returns None if that needs no request, or has to wait."""
        if site.is_winding_down or not (site.queue or self._refill(name, site)):
            return None
        fetch, request = site.queue[0], None
        record = fetch.record
        if self.rows and name == DATABASES:
            self._read_database(self.rows, record)
        elif fetch.is_given_up:
            self._fail(record, fetch.cause or site.abandoned)
        elif self.barren_shapes.awaits_evidence(record) and self._expects_links(name):
            self.sites.wake_later(name, POSTPONED_POLL_SECONDS)
            return None
        elif self.barren_shapes.skips(record):
            fetch.is_counted = True
        elif self.policy.is_answered_by_ledger(record):
            self.replays.replay(record)
        elif site.abandoned:
            self._fail(record, fetch.cause or site.abandoned)
        elif (robots := self._robots_for(fetch)) is None:
            return None
        elif isinstance(robots, Unavailable):
            self._fail_without_request(record, fetch.cause or robots.cause)
        elif not robots.allows(fetch.url):
            outcome = Outcome.REDIRECT if fetch.cookie_redirect else Outcome.DISALLOWED
            self.recorder.record(record, outcome, fetch.cookie_redirect or "disallowed")
        elif self.policy.is_answered_by_sitemap(record):
            self.replays.replay(record)
        elif priority := _lower_priority(site, fetch):
            self.sites.postpone(site.queue.popleft().record, priority)
            self.sites.keep_ready(name)
            return None
        elif fetch.attempts and site.health.retries_are_futile:
            self._fail(record, fetch.cause)
        elif self._must_wait(name, site):
            return None
        else:
            request = self.fetcher.request(fetch)
            site.throttle.start(time.monotonic())
            self.sites.downloads.add(fetch)
        site.queue.popleft()
        self.sites.visited += not (fetch.is_counted or record.second_look)
        fetch.is_counted = True
        self.sites.keep_ready(name)
        return request

    def _refill(self, name: str, site: Site) -> bool:
        """A site's pages wait until its sitemaps have said which of them changed."""
        waits = site.reads_sitemaps and (site.throttle.active or site.retries or site.replays)
        expects_links = site.has_postponed and self._expects_links(name)
        last = Priority.SITEMAPS if waits else Priority.PAGES if expects_links else Priority.RETRIES
        records = self.frontier.lease(name, LEASE_SIZE, last)
        if records:
            site.reads_sitemaps = records[0].priority == Priority.SITEMAPS
        elif expects_links:
            self.sites.wake_later(name, POSTPONED_POLL_SECONDS)
        else:
            self.sites.note_no_work(name)
        for record in records:
            attempts, cause = site.failed.pop(record.id, (0, ""))
            site.queue.append(Fetch(record, record.url, attempts, is_counted=bool(attempts), cause=cause))
        return bool(records)

    def _expects_links(self, name: str) -> bool:
        """Whether pages are under way whose links would go before the postponed URLs."""
        return any(record.site == name and record.priority <= Priority.PAGES for record in self._pages_in_progress())

    def _read_database(self, rows: "Rows", record: UrlRecord) -> None:
        if record.role == Role.DATABASE:
            stream = self.problems.spawn(rows.stream(record))
            self._streams[stream] = record
            stream.add_done_callback(self._stream_ended)
        elif row := rows.take(record):
            self.replays.send(Page(record, self.replays.stages, *row))
        else:
            self.replays.replay(record)

    def _stream_ended(self, stream: asyncio.Task[None]) -> None:
        if not stream.cancelled():  # a cancelled query stays listed, so that the next worker repeats it
            self._streams.pop(stream, None)
        self.sites.wake_engine()

    def _must_wait(self, name: str, site: Site) -> bool:
        record = site.queue[0].record
        if not (site.may_send() and self.policy.has_room_for(record, len(self.sites.downloads))):
            self.sites.block(name)
            return True
        if site.throttle.is_full or name in self._probes.values():
            return True
        now, health = time.monotonic(), site.health
        healthy = self._url_to_probe(site, record) if health.wants_probe else None
        is_urgent = healthy and not health.failed_probes  # the first probe must meet the same load as the failures
        seconds = site.throttle.seconds_until_probing(now) if is_urgent else site.throttle.seconds_to_wait(now)
        if seconds > 0:
            self.sites.wake_later(name, seconds)
        elif healthy:
            self._probes[probe := self.problems.spawn(self.retries.probe(site, healthy))] = name
            probe.add_done_callback(lambda probe: self.sites.wake(self._probes.pop(probe)))
        return seconds > 0 or healthy is not None

    def _url_to_probe(self, site: Site, waiting: UrlRecord) -> UrlRecord | None:
        if healthy := self.retries.find_healthy_url(site, waiting):
            robots = self._robots_for(Fetch(healthy, healthy.url))
            if isinstance(robots, RobotsTxt) and robots.allows(healthy.url):
                return healthy
        site.health.skip_probe()
        return None

    def _robots_for(self, fetch: Fetch) -> RobotsTxt | Unavailable | None:
        exempt = is_file(fetch.url) or fetch.record.role in LISTS
        return NO_RULES if exempt else self.robots.for_url(fetch.url, fetch.record.site)

    def _fail_without_request(self, record: UrlRecord, cause: str) -> None:
        """A link to a dead site is only a broken link; a site that was wanted makes the job incomplete."""
        if record.named or self.pages.get(record.id):
            self.problems.report(f"{origin_of(record.url)} was not crawled: {cause}. Its documents stay as they are.")
        self._fail(record, cause)

    def _fail(self, record: UrlRecord, cause: str | None) -> None:
        self.recorder.record(record, Outcome.FAILED, cause)
        self.replays.replay(record)


def _lower_priority(site: Site, fetch: Fetch) -> int | None:
    """The priority to postpone a URL to, if it is likely to fail."""
    if fetch.record.priority != Priority.PAGES or not fetch.can_wait:
        return None
    if fetch.record.outcome == Outcome.FAILED:
        return random.choice(FAILED_EARLIER)
    return Priority.IN_FAILING_SECTION if site.health.is_in_failing_section(fetch.url) else None
