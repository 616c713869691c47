"""What follows a request that failed but may succeed later: a retry, a probe of the site, or leaving the site."""

import asyncio
import time
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from searchbot.crawl.health import SECONDS_BEFORE_PROBE
from searchbot.crawl.pace import MAX_PAUSE
from searchbot.crawl.run import Run
from searchbot.ledger.urls import Outcome, Visit
from searchbot.rules.urls import is_file
from searchbot.scheduling import answers
from searchbot.scheduling.site import SITE, Fetch, ProbedSite, Site, TooEarlyError

if TYPE_CHECKING:
    from searchbot.scheduling.dispatcher import Dispatcher

MAX_SITE_FAILURES = 25  # in a row, for each try that a URL has
MAX_FAILURES = 1000  # in a row, even if probes are answered: a cache may be answering them

_MAX_ANCESTORS = 20
_LONG_PAUSE = f"the site asks for a pause of more than {MAX_PAUSE:g} s"


class Retries:
    """Keeps failing URLs from holding up healthy ones, and a failing site from being pressed."""

    def __init__(self, crawler: Crawler, run: Run, dispatcher: "Dispatcher") -> None:
        self._crawler = crawler
        self._run = run
        self._dispatcher = dispatcher
        self._times = crawler.settings.getint("RETRY_TIMES")

    def try_again(self, fetch: Fetch, cause: str, response: Response | None) -> bool:
        """Returns False if the URL has failed for this run."""
        name = fetch.visit.site
        site = self._dispatcher.sites[name]
        health, is_limited = site.health, response is not None and response.status == 429
        health.note_failure(fetch.url, was_retry=bool(fetch.attempts), blames_site=is_limited)
        fetch.attempts, fetch.cause = fetch.attempts + 1, cause
        seconds = answers.seconds_before_retry(response, fetch.attempts)
        if response:
            site.heed(response, fetch.attempts)
        if not (is_limited or health.is_well):
            health.note_cost(site.pace.strain + (seconds if response and "Retry-After" in response.headers else 0))
        if seconds > MAX_PAUSE and (is_limited or not self.find_healthy_url(site, fetch.visit)):
            self._dispatcher.abandon(name, _LONG_PAUSE)
        elif health.site_failures >= MAX_SITE_FAILURES * (self._times + 1) or health.failures >= MAX_FAILURES:
            self._dispatcher.abandon(name, f"{health.failures} requests in a row failed ({cause})")
        if site.abandoned or fetch.attempts > self._times or seconds > MAX_PAUSE:
            return False
        self._crawler.stats.inc_value("retry/count")
        would_hold_up = response is None or (not is_limited and health.is_in_failing_section(fetch.url))
        self._dispatcher.fetch_again(fetch, seconds, at_back=would_hold_up and fetch.can_wait)
        if health.is_well and seconds > SECONDS_BEFORE_PROBE:
            self._leave_closed_sections(site)
        return True

    def _leave_closed_sections(self, site: Site) -> None:
        """The crawl does not wait for a whole section that asks for a long pause."""
        soon = asyncio.get_running_loop().time() + SECONDS_BEFORE_PROBE
        for fetch, timer in list(site.retries.items()):
            if timer.when() > soon and site.health.is_in_failing_section(fetch.url):
                self._dispatcher.cancel_retry(fetch)

    def find_healthy_url(self, site: Site, failing: Visit) -> Visit | None:
        """If this process has had no page from the site yet, one that led to the failing URL."""
        if site.health.healthy_url is None:
            ancestors = [failing]
            while len(ancestors) < _MAX_ANCESTORS and (parent := self._run.ledger.urls.get(ancestors[-1].parent)):
                ancestors.append(parent)
            for visit in reversed(ancestors[1:]):
                if visit.site == failing.site and visit.outcome == Outcome.PAGE and not visit.skip:
                    site.health.note_healthy(visit)
        return None if is_file(failing.url) else site.health.healthy_url

    async def probe(self, site: Site, visit: Visit) -> None:
        """Only the answer's status counts: the page has its own turn."""
        meta = {"verbatim_url": True, "download_slot": visit.site, SITE: ProbedSite(site)}
        request = Request(visit.url, headers=self._run.freshness.conditions(visit), meta=meta)
        response = None
        try:
            response = await self._crawler.engine.download_async(request)
            cause = f"HTTP {response.status}" if answers.is_transient(response.status) else None
        except TooEarlyError:
            return
        except Exception as error:  # whatever went wrong, the site has not shown that it is well
            cause = answers.describe_error(error)
        site.health.note_probe(visit, answered=cause is None)
        if site.health.is_well:
            site.pace.forget_failures()
            site.closed_for = 0
            self._leave_closed_sections(site)
        elif cause:
            site.pace.recover_slowly()
            site.probe_interval = answers.seconds_before_retry(response, site.health.failed_probes)
            if max(site.probe_interval, site.closed_for) > MAX_PAUSE:
                self._dispatcher.abandon(visit.site, _LONG_PAUSE)
            elif site.health.failed_probes >= 2 + 3 * self._times:
                self._dispatcher.abandon(visit.site, f"it is down ({cause})")
        if not (site.health.is_well or site.abandoned):  # after an answer too, which may have used up a rate limit
            site.pace.hold(time.monotonic(), site.probe_interval)
