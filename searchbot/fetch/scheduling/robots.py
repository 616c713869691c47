"""Each origin's robots.txt. Scrapy's own middleware allows everything when it cannot be had; RFC 9309 nothing."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping

from scrapy import Request
from scrapy.crawler import Crawler

from searchbot.crawl.run import Run
from searchbot.crawl.throttle import MAX_PAUSE
from searchbot.fetch import responses
from searchbot.fetch.scheduling.site import SITE, Site, TooEarlyError
from searchbot.rules.urls.addresses import normalize, origin_of, resolve
from searchbot.rules.urls.robots_txt import RobotsTxt

logger = logging.getLogger(__name__)

NO_RULES = RobotsTxt()

MAX_ROBOTS_REDIRECTS = 5
MAX_ROBOTS_DOWNLOAD = 50_000_000


class Robots:
    def __init__(
        self, crawler: Crawler, run: Run, sites: Mapping[str, Site], on_loaded: Callable[[str, float], None]
    ) -> None:
        """`on_loaded` gets the site and its Crawl-delay."""
        self.loading: dict[asyncio.Task[None], str] = {}
        self._crawler = crawler
        self._run = run
        self._sites = sites
        self._on_loaded = on_loaded
        self._by_origin: dict[str, RobotsTxt | str | None] = {}

    def for_url(self, url: str, site: str) -> RobotsTxt | str | None:
        """The rules, why they cannot be had, or None while they are on their way."""
        if (origin := origin_of(url)) not in self._by_origin:
            self._by_origin[origin] = None
            self.loading[task := self._run.spawn(self._load(origin, site))] = site
            task.add_done_callback(self.loading.pop)
        return self._by_origin[origin]

    async def _load(self, origin: str, site: str) -> None:
        robots, options = await self._fetch(f"{origin}/robots.txt", site), self._run.profile.options
        if not self._crawler.engine.running:
            return
        if isinstance(robots, RobotsTxt) and options.sitemaps_from_robots:
            self._run.frontier.reach_sitemaps(filter(None, (normalize(url, f"{origin}/") for url in robots.sitemaps)))
        if options.robots_txt == "ignore":
            robots = NO_RULES
        elif isinstance(robots, RobotsTxt):
            self._run.ledger.runs.set_fact(f"{origin}/robots.txt", robots.text)
        self._by_origin[origin] = robots
        self._on_loaded(site, robots.crawl_delay if isinstance(robots, RobotsTxt) else 0)

    async def _fetch(self, url: str, name: str) -> RobotsTxt | str:
        attempts = redirects = 0
        site = self._sites[name]
        while True:
            while (seconds := site.throttle.seconds_until_sending(time.monotonic())) > 0 or not site.may_send():
                await asyncio.sleep(max(seconds, 0.01))
            response = None
            try:
                request = Request(url, meta={"download_maxsize": MAX_ROBOTS_DOWNLOAD, SITE: site, "verbatim_url": True})
                response = await self._crawler.engine.download_async(request)
            except TooEarlyError:
                continue
            except Exception as error:  # whatever went wrong, the rules are unknown
                if (
                    isinstance(error, responses.FetchError)
                    and url not in self._run.profile.admission.scope
                    and redirects
                ):
                    logger.warning("A robots.txt redirects to %s, which is not fetched, and counts as empty.", url)
                    return NO_RULES
                if isinstance(error, responses.FetchError):
                    return str(error)
                failure = responses.describe_error(error)
            else:
                target = resolve(responses.header(response, "Location"), url)
                if response.status in responses.REDIRECTS and target and redirects < MAX_ROBOTS_REDIRECTS:
                    url, redirects = target, redirects + 1
                    continue
                if not responses.is_transient(response.status):
                    return RobotsTxt.from_bytes(response.body) if 200 <= response.status < 300 else NO_RULES
                failure = f"HTTP {response.status}"
            attempts += 1
            seconds = responses.seconds_before_retry(response, attempts)
            if attempts > self._crawler.settings.getint("RETRY_TIMES") or seconds > MAX_PAUSE:
                return f"{failure} (for robots.txt)"
            await asyncio.sleep(seconds)
