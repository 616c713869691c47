"""What follows a request that failed but may succeed later: a retry, a probe of the site, or abandoning the site."""

import asyncio
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from searchbot.crawl.freshness import Freshness
from searchbot.crawl.health import SECONDS_BEFORE_PROBE
from searchbot.crawl.throttle import MAX_PAUSE
from searchbot.fetch import responses
from searchbot.fetch.scheduling.site import SITE, Fetch, ProbedSite, Site, TooEarlyError
from searchbot.fetch.scheduling.sites import Sites
from searchbot.ledger.urls import Outcome, UrlRecord, Urls
from searchbot.rules.urls.addresses import is_file

MAX_SITE_FAILURES = 25  # in a row, for each try that a URL has
MAX_FAILURES = 1000  # in a row, even if probes are answered: a cache may be answering them

_MAX_ANCESTORS = 20
_LONG_PAUSE = f"the site asks for a pause of more than {MAX_PAUSE:g} s"


class Retries:
    """Keeps failing URLs from holding up healthy ones, and a failing site from being overloaded."""

    def __init__(self, crawler: Crawler, sites: Sites, urls: Urls, freshness: Freshness) -> None:
        self._crawler = crawler
        self._sites = sites
        self._urls = urls
        self._freshness = freshness
        self._times = crawler.settings.getint("RETRY_TIMES")

    def try_again(self, fetch: Fetch, cause: str, response: Response | None) -> bool:
        """Returns False if the URL has failed for this run."""
        name = fetch.record.site
        site = self._sites[name]
        health, is_limited = site.health, response is not None and response.status == 429
        health.note_failure(fetch.url, was_retry=bool(fetch.attempts), blames_site=is_limited)
        fetch.attempts, fetch.cause = fetch.attempts + 1, cause
        seconds = responses.seconds_before_retry(response, fetch.attempts)
        if response:
            site.heed(response, fetch.attempts)
        if not (is_limited or health.is_well):
            health.note_cost(site.throttle.backoff + (seconds if response and "Retry-After" in response.headers else 0))
        if seconds > MAX_PAUSE and (is_limited or not self.find_healthy_url(site, fetch.record)):
            self._sites.abandon(name, _LONG_PAUSE)
        elif health.site_failures >= MAX_SITE_FAILURES * (self._times + 1) or health.failures >= MAX_FAILURES:
            self._sites.abandon(name, f"{health.failures} requests in a row failed ({cause})")
        if site.abandoned or fetch.attempts > self._times or seconds > MAX_PAUSE:
            return False
        self._crawler.stats.inc_value("retry/count")
        would_hold_up = response is None or (not is_limited and health.is_in_failing_section(fetch.url))
        self._sites.fetch_again(fetch, seconds, at_back=would_hold_up and fetch.can_wait)
        if health.is_well and seconds > SECONDS_BEFORE_PROBE:
            self._give_up_unavailable_sections(site)
        return True

    def _give_up_unavailable_sections(self, site: Site) -> None:
        """The crawl does not wait for a whole section that asks for a long pause."""
        soon = asyncio.get_running_loop().time() + SECONDS_BEFORE_PROBE
        for fetch, timer in list(site.retries.items()):
            if timer.when() > soon and site.health.is_in_failing_section(fetch.url):
                self._sites.cancel_retry(fetch)

    def find_healthy_url(self, site: Site, failing: UrlRecord) -> UrlRecord | None:
        """A URL to probe: a page that this process has fetched, or else an ancestor of the failing URL."""
        if site.health.healthy_url is None:
            ancestors = [failing]
            while len(ancestors) < _MAX_ANCESTORS and (parent := self._urls.get(ancestors[-1].parent)):
                ancestors.append(parent)
            for record in reversed(ancestors[1:]):
                if record.site == failing.site and record.outcome == Outcome.PAGE and not record.skip:
                    site.health.note_healthy(record)
        return None if is_file(failing.url) else site.health.healthy_url

    async def probe(self, site: Site, record: UrlRecord) -> None:
        """Asks for a healthy URL to see whether the site is up. Only the status is used, and nothing is stored."""
        meta = {"verbatim_url": True, "download_slot": record.site, SITE: ProbedSite(site)}
        request = Request(record.url, headers=self._freshness.conditions(record), meta=meta)
        response = None
        try:
            response = await self._crawler.engine.download_async(request)
            cause = f"HTTP {response.status}" if responses.is_transient(response.status) else None
        except TooEarlyError:
            return
        except Exception as error:  # whatever went wrong, the site has not shown that it is well
            cause = responses.describe_error(error)
        site.health.note_probe(record, answered=cause is None)
        if site.health.is_well:
            site.throttle.forget_failures()
            site.closed_for = 0
            self._give_up_unavailable_sections(site)
        elif cause:
            site.throttle.recover_slowly()
            site.probe_interval = responses.seconds_before_retry(response, site.health.failed_probes)
            if max(site.probe_interval, site.closed_for) > MAX_PAUSE:
                self._sites.abandon(record.site, _LONG_PAUSE)
            elif site.health.failed_probes >= 2 + 3 * self._times:
                self._sites.abandon(record.site, f"it is down ({cause})")
        if not (site.health.is_well or site.abandoned):  # after an answer too, which may have used up a rate limit
            site.throttle.hold(time.monotonic(), site.probe_interval)
