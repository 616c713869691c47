"""Each origin's robots.txt.

Scrapy's middleware is not used: if the file is unreachable it allows every URL, where RFC 9309 allows none.
"""

import asyncio
import logging
import time
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler

from searchbot.crawl.frontier import Frontier
from searchbot.crawl.problems import Problems
from searchbot.crawl.throttle import MAX_PAUSE
from searchbot.fetch import responses
from searchbot.fetch.scheduling.site import SITE, TooEarlyError
from searchbot.fetch.scheduling.sites import Sites
from searchbot.ledger.runs import Runs
from searchbot.profile.loader import Profile
from searchbot.rules.urls.addresses import normalize, origin_of, resolve
from searchbot.rules.urls.robots_txt import RobotsTxt

logger = logging.getLogger(__name__)

NO_RULES = RobotsTxt()

NOTABLE_CRAWL_DELAY = 5
MAX_ROBOTS_REDIRECTS = 5
MAX_ROBOTS_DOWNLOAD = 50_000_000


class Unavailable(NamedTuple):
    """Stands for a robots.txt that could not be fetched."""

    cause: str


class Robots:
    """Loads each robots.txt once, and passes its sitemaps and its Crawl-delay on."""

    def __init__(
        self, crawler: Crawler, profile: Profile, runs: Runs, sites: Sites, frontier: Frontier, problems: Problems
    ) -> None:
        self.loading: dict[asyncio.Task[None], str] = {}
        self._crawler = crawler
        self._profile = profile
        self._runs = runs
        self._sites = sites
        self._frontier = frontier
        self._problems = problems
        self._by_origin: dict[str, RobotsTxt | Unavailable | None] = {}

    def for_url(self, url: str, site: str) -> RobotsTxt | Unavailable | None:
        """The rules, or the reason why they could not be fetched, or None while they are loading."""
        if (origin := origin_of(url)) not in self._by_origin:
            self._by_origin[origin] = None
            self.loading[task := self._problems.spawn(self._load(origin, site))] = site
            task.add_done_callback(self.loading.pop)
        return self._by_origin[origin]

    async def _load(self, origin: str, site: str) -> None:
        robots, options = await self._fetch(f"{origin}/robots.txt", site), self._profile.options
        if not self._crawler.engine.running:
            return
        if isinstance(robots, RobotsTxt) and options.sitemaps_from_robots:
            self._frontier.reach_sitemaps(filter(None, (normalize(url, f"{origin}/") for url in robots.sitemaps)))
        if options.robots_txt == "ignore":
            robots = NO_RULES
        elif isinstance(robots, RobotsTxt):
            self._runs.set_fact(f"{origin}/robots.txt", robots.text)
        self._by_origin[origin] = robots
        self._keep_crawl_delay(site, robots.crawl_delay if isinstance(robots, RobotsTxt) else 0)
        self._sites.wake(site)

    def _keep_crawl_delay(self, name: str, seconds: float) -> None:
        asks = f"its robots.txt asks for {seconds:g} s between requests; on your own site, set robots_txt: ignore"
        if seconds > MAX_PAUSE:
            self._sites.abandon(name, asks)
        else:
            if seconds >= NOTABLE_CRAWL_DELAY:
                logger.warning("%s will be slow: %s.", name, asks)
            self._sites[name].throttle.keep_crawl_delay(time.monotonic(), seconds)

    async def _fetch(self, url: str, name: str) -> RobotsTxt | Unavailable:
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
                if isinstance(error, responses.FetchError) and url not in self._profile.admission.scope and redirects:
                    logger.warning("A robots.txt redirects to %s, which is not fetched, and counts as empty.", url)
                    return NO_RULES
                if isinstance(error, responses.FetchError):
                    return Unavailable(str(error))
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
                return Unavailable(f"{failure} (for robots.txt)")
            await asyncio.sleep(seconds)
