"""The guard's requests. They go out one at a time when a run has nothing else to fetch, by the rules of all others."""

import asyncio
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from searchbot.access.credentials import read_credentials
from searchbot.access.errands import Errand
from searchbot.crawl.documents import decode_extract, text_rules_for
from searchbot.crawl.guard.answers import Reply
from searchbot.crawl.jobs import Job
from searchbot.crawl.run import Run
from searchbot.crawl.verdicts import HIDDEN, judge
from searchbot.crawl.workers import ExtractionError
from searchbot.ledger.urls import Outcome, Visit
from searchbot.rules.likeness import Text
from searchbot.rules.pattern import RunawayPatternError
from searchbot.rules.robots_txt import RobotsTxt
from searchbot.rules.urls import normalize, origin_of, resolve
from searchbot.scheduling import answers
from searchbot.scheduling.dispatcher import Dispatcher
from searchbot.scheduling.site import Fetch

MAX_REDIRECTS_TO_ITSELF = 2
MAX_FAILURES_IN_A_ROW = 3  # then the site is asked no more


class SiteProber:
    """Fetches a URL for the guard, and leaves the ledger as it is."""

    def __init__(self, crawler: Crawler, run: Run, dispatcher: Dispatcher) -> None:
        self._crawler = crawler
        self._run = run
        self._dispatcher = dispatcher
        self._failures: dict[str, int] = {}

    @property
    def is_running(self) -> bool:
        return self._dispatcher.is_running and self._dispatcher.may_send()

    def login_for(self, url: str) -> str | None:
        credentials = read_credentials(self._run.profile).get(origin_of(url)) if url.startswith("http") else None
        return credentials.place if credentials and credentials.is_login else None

    async def ask(self, visit: Visit, *, anonymously: bool = False) -> Reply | None:
        robots = self._robots_txt(visit.url)
        if not robots.allows(visit.url):
            return Reply(Outcome.DISALLOWED, "disallowed")
        url, reply = visit.url, None
        for _ in range(MAX_REDIRECTS_TO_ITSELF + 1):
            if (response := await self._download(visit, url, robots.crawl_delay, anonymously)) is None:
                break
            if response.status not in answers.REDIRECTS:
                reply = await self._read(visit, response)
                break
            url = resolve(answers.header(response, "Location"), url) or ""
            if (target := normalize(url, visit.url)) != visit.url:
                is_temporary = response.status in answers.TEMPORARY_REDIRECTS
                reply = Reply(Outcome.REDIRECT, target, is_temporary=is_temporary) if target else None
                break
        if not anonymously:
            self._failures[visit.site] = 0 if reply else self._failures.get(visit.site, 0) + 1
        return reply

    def _robots_txt(self, url: str) -> RobotsTxt:
        obeys = self._run.profile.options.robots_txt == "obey"
        return RobotsTxt((obeys and self._run.ledger.runs.fact(f"{origin_of(url)}/robots.txt")) or "")

    async def _download(self, visit: Visit, url: str, crawl_delay: float, anonymously: bool) -> Response | None:
        site = self._dispatcher.sites.get(visit.site)
        if self._failures.get(visit.site, 0) >= MAX_FAILURES_IN_A_ROW or (site and site.abandoned):
            return None
        # Another worker may have sent the site's last request, so the whole gap is waited out.
        pause = site.pace.seconds_paused(time.monotonic()) if site else 0
        await asyncio.sleep(max(self._run.profile.options.delay or 0, crawl_delay, pause))
        if not self.is_running:
            return None
        # A cache in between would repeat the answer that is in doubt.
        headers, meta = {"Cache-Control": "no-cache"}, {"fetch": Fetch(visit, url), "verbatim_url": True}
        request = Errand(url, headers=headers) if anonymously else Request(url, headers=headers, meta=meta)
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception:  # whatever went wrong, it is no evidence
            return None
        if site:
            site.pace.note_sent(time.monotonic())
            site.heed(response)
        return response

    async def _read(self, visit: Visit, response: Response) -> Reply | None:
        if response.status in answers.GONE:
            return Reply(Outcome.BROKEN, f"HTTP {response.status}")
        if response.status not in (200, 203):
            return None
        profile, head = self._run.profile, answers.head_of(response)
        if refusal := profile.admission.files.refusal_by_header(visit.url, head.content_type):
            return Reply(Outcome.OTHER_TYPE, refusal)
        try:
            rules = text_rules_for(profile, visit.url, visit.role)
            job = Job(response.body, head.content_type, visit.url, rules, visit.role, head.links)
            page = decode_extract(await self._run.workers.extract(job))
            dropped = judge(profile, visit.url, visit.role, head, page, named=bool(visit.named)).dropped
        except (ExtractionError, RunawayPatternError):
            return None
        return Reply(
            Outcome.PAGE, None if (dropped or "").startswith(HIDDEN) else dropped, Text(page.title, page.content)
        )
