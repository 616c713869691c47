"""Pages that enter the pipelines without a response: from the ledger, from a database, or as a sitemap."""

import asyncio

from scrapy.crawler import Crawler

from searchbot.crawl.frontier import Frontier
from searchbot.crawl.problems import Problems
from searchbot.fetch.scheduling.sites import Sites
from searchbot.fetch.scrapy_compat import send_through_pipelines
from searchbot.items import Page, Stages
from searchbot.ledger.urls import Outcome, UrlRecord


class Replays:
    """Sends them through the pipelines, and knows which are still in there."""

    def __init__(self, crawler: Crawler, sites: Sites, frontier: Frontier, stages: Stages, problems: Problems) -> None:
        self.active: dict[asyncio.Task[None], UrlRecord] = {}
        self.stages = stages
        self._crawler = crawler
        self._sites = sites
        self._frontier = frontier
        self._problems = problems

    def replay(self, record: UrlRecord) -> None:
        """Handles the stored answer as if the site had just given it."""
        if record.target:
            self._frontier.follow_redirect(record, record.target)
        elif record.outcome in (Outcome.PAGE, Outcome.FAILED):
            self.send(Page(record, self.stages))

    def send(self, page: Page) -> None:
        site = self._sites[name := page.record.site]

        def done(task: asyncio.Task[None]) -> None:
            del self.active[task]
            site.replays -= 1
            if site.reads_sitemaps:
                self._sites.wake(name)
            else:
                self._sites.wake_engine()

        site.replays += 1
        task = self._problems.spawn(send_through_pipelines(self._crawler, page))
        self.active[task] = page.record
        task.add_done_callback(done)
