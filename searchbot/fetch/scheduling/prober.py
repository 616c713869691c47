"""The guard's requests. They go out one at a time when a run has nothing else to fetch, by the rules of all others."""

import asyncio
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from searchbot.extract.pool.extractors import ExtractionError
from searchbot.fetch import responses
from searchbot.fetch.access.credentials import read_credentials
from searchbot.fetch.access.login_request import LoginRequest
from searchbot.fetch.scheduling.site import FETCH, Fetch
from searchbot.fetch.scheduling.sites import Sites
from searchbot.indexing.guard.answers import Reply
from searchbot.indexing.processor import PageProcessor, ReadPage
from searchbot.ledger.runs import Runs
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.profile.loader import Profile
from searchbot.rules.patterns.pattern import RunawayPatternError
from searchbot.rules.urls.addresses import origin_of, redirect_target, resolve
from searchbot.rules.urls.robots_txt import RobotsTxt

MAX_REDIRECTS_TO_ITSELF = 2
MAX_FAILURES_IN_A_ROW = 3  # then the site is asked no more


class SiteProber:
    """Fetches a URL for the guard, and leaves the ledger as it is."""

    def __init__(self, crawler: Crawler, profile: Profile, runs: Runs, sites: Sites, processor: PageProcessor) -> None:
        self._crawler = crawler
        self._profile = profile
        self._runs = runs
        self._sites = sites
        self._processor = processor
        self._failures: dict[str, int] = {}

    @property
    def is_running(self) -> bool:
        return self._sites.is_running and self._sites.may_send()

    def login_for(self, url: str) -> str | None:
        credentials = read_credentials(self._profile).get(origin_of(url)) if url.startswith("http") else None
        return credentials.place if credentials and credentials.is_login else None

    async def ask(self, record: UrlRecord, *, anonymously: bool = False) -> Reply | None:
        robots = self._robots_txt(record.url)
        if not robots.allows(record.url):
            return Reply(Outcome.DISALLOWED, "disallowed")
        url, reply = record.url, None
        for _ in range(MAX_REDIRECTS_TO_ITSELF + 1):
            if (response := await self._download(record, url, robots.crawl_delay, anonymously)) is None:
                break
            if response.status not in responses.REDIRECTS:
                reply = await self._read(record, response)
                break
            location = responses.header(response, "Location")
            target, url = redirect_target(location, url, record.url), resolve(location, url) or ""
            if target != record.url:
                reply = Reply(Outcome.REDIRECT, target, status=response.status) if target else None
                break
        if not anonymously:
            self._failures[record.site] = 0 if reply else self._failures.get(record.site, 0) + 1
        return reply

    def _robots_txt(self, url: str) -> RobotsTxt:
        obeys = self._profile.options.robots_txt == "obey"
        return RobotsTxt((obeys and self._runs.fact(f"{origin_of(url)}/robots.txt")) or "")

    async def _download(self, record: UrlRecord, url: str, crawl_delay: float, anonymously: bool) -> Response | None:
        site = self._sites.by_name.get(record.site)
        if self._failures.get(record.site, 0) >= MAX_FAILURES_IN_A_ROW or (site and site.abandoned):
            return None
        # Another worker may have sent the site's last request, so the whole gap is waited out.
        pause = site.throttle.seconds_paused(time.monotonic()) if site else 0
        await asyncio.sleep(max(self._profile.options.delay or 0, crawl_delay, pause))
        if not self.is_running:
            return None
        # A cache in between would repeat the answer that is in doubt.
        headers, meta = {"Cache-Control": "no-cache"}, {FETCH: Fetch(record, url), "verbatim_url": True}
        request = LoginRequest(url, headers=headers) if anonymously else Request(url, headers=headers, meta=meta)
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception:  # whatever went wrong, it is no evidence
            return None
        if site:
            site.throttle.note_sent(time.monotonic())
            site.heed(response)
        return response

    async def _read(self, record: UrlRecord, response: Response) -> Reply | None:
        if response.status in responses.GONE:
            return Reply(Outcome.BROKEN, f"HTTP {response.status}", status=response.status)
        if response.status not in (200, 203):
            return None
        head = responses.head_of(response)
        if refusal := self._profile.admission.files.refusal_by_header(record.url, head.content_type):
            return Reply(Outcome.OTHER_TYPE, refusal)
        try:
            page = ReadPage.of(await self._processor.extract(record, head, response.body))
            return Reply.of_page(page.extracted, self._processor.judge(record, page))
        except (ExtractionError, RunawayPatternError):
            return None
