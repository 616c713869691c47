"""What the dispatcher keeps of one site."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from searchbot.crawl.health import Health
from searchbot.crawl.links import Priority
from searchbot.crawl.throttle import MAX_PAUSE, Throttle
from searchbot.fetch import responses
from searchbot.ledger.urls import UrlRecord

# Keys of a request's meta.
FETCH = "fetch"
CONDITIONS = "conditions"
SITE = "site"  # until the request is sent
OWN_META = (FETCH, CONDITIONS, SITE)

_UNTIL_ABANDONED = 1.0  # seconds


class TooEarlyError(IgnoreRequest):
    """The request was not sent, and keeps its place."""


@dataclass(eq=False)
class Fetch:
    """The state of one URL across its requests, retries and redirects to itself."""

    record: UrlRecord
    url: str  # as requested; a site may redirect a page to its own address plus a session id
    attempts: int = 0
    redirects: int = 0
    is_counted: bool = False
    cookie_redirect: str | None = None  # where the page redirected, while that is followed for a cookie
    has_tried_for_cookie: bool = False
    is_unconditional: bool = False  # since a 304 named another version
    cause: str = ""  # of its last failure
    is_given_up: bool = False

    @property
    def can_wait(self) -> bool:
        """Whether it may go back into the ledger, behind the site's other pages."""
        record = self.record
        is_midway = self.redirects or self.has_tried_for_cookie or self.is_unconditional
        return record.priority >= Priority.PAGES and not (record.is_requested or record.second_look or is_midway)


@dataclass
class Site:
    """The queue, speed and health of one site."""

    throttle: Throttle
    may_send: Callable[[], bool]
    queue: deque[Fetch] = field(default_factory=deque)
    retries: dict[Fetch, asyncio.TimerHandle] = field(default_factory=dict)
    replays: int = 0  # pages from the ledger in the pipelines
    abandoned: str | None = None
    health: Health = field(default_factory=Health)
    probe_interval: float = 0
    closed_for: float = 0  # seconds, by the last Retry-After of a server error
    has_postponed: bool = False
    failed: dict[int, tuple[int, str]] = field(default_factory=dict)  # attempts and cause of retries in the ledger
    reads_sitemaps: bool = False
    is_winding_down: bool = False
    timer: asyncio.TimerHandle | None = None

    def let_request_out(self) -> None:
        """Called just before sending. Raises if the site has since asked for a pause, or gone to another worker."""
        now = time.monotonic()
        if self.throttle.seconds_until_sending(now) > 0 or not self.may_send():
            raise TooEarlyError
        self.throttle.note_sent(now)

    def heed(self, response: Response, attempts: int = 1) -> None:
        if response.status == 429:
            seconds = responses.seconds_before_retry(response, attempts)
            self.throttle.pause(time.monotonic(), seconds if seconds <= MAX_PAUSE else _UNTIL_ABANDONED)
        elif responses.is_transient(response.status) and "Retry-After" in response.headers and not self.health.is_well:
            self.closed_for = responses.seconds_before_retry(response, attempts)
            self.throttle.hold(time.monotonic(), self.closed_for)

    def note_end(self, fetch: Fetch, response: Response | None) -> None:
        """Updates health and throttle after a request that was sent."""
        status, latency = (response.status, response.meta.get("download_latency")) if response else (None, None)
        if status is not None and not responses.is_transient(status):
            self.health.note_answer(fetch.url)
            if status in (200, 304) and fetch.url == fetch.record.url:
                self.health.note_healthy(fetch.record)
        if self.health.is_well and status != 429:
            self.throttle.finish(None)
        else:
            self.throttle.finish(latency, overloaded=status in responses.OVERLOADED)

    def forget_work(self) -> None:
        for timer in filter(None, (self.timer, *self.retries.values())):
            timer.cancel()
        self.queue.clear()
        self.retries.clear()
        self.reads_sitemaps = self.is_winding_down = False


@dataclass
class ProbedSite:
    """Stands for the site in a probe's meta. A probe is sent while the site's other requests are held."""

    site: Site

    def let_request_out(self) -> None:
        now = time.monotonic()
        if self.site.throttle.seconds_until_probing(now) > 0 or not self.site.may_send():
            raise TooEarlyError
        self.site.throttle.note_sent(now)

    def heed(self, response: Response) -> None:
        self.site.heed(response)
