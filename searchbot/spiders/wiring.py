"""Builds the components of a run, and gives each what it needs."""

import time
from dataclasses import dataclass, field

from scrapy.crawler import Crawler

from searchbot.crawl.barren_shapes import BarrenShapes
from searchbot.crawl.distributed.partition import HostPartition
from searchbot.crawl.freshness import Freshness
from searchbot.crawl.frontier import Frontier
from searchbot.crawl.intake import Intake
from searchbot.crawl.lifecycle import Lifecycle, Milestones
from searchbot.crawl.plan import RunPlan
from searchbot.crawl.policy import FetchPolicy, PageBudget
from searchbot.crawl.problems import Problems
from searchbot.crawl.recorder import Recorder
from searchbot.crawl.resources import Resources
from searchbot.crawl.revisits import VisitTimes
from searchbot.crawl.soft_404s import Soft404s
from searchbot.crawl.summary import ApplySummary, CrawlSummary, Summary
from searchbot.extract.pool.extractors import ExtractorPool
from searchbot.fetch.scheduling.coordinator import WiredRun
from searchbot.fetch.scheduling.dispatcher import Dispatcher
from searchbot.fetch.scheduling.fetcher import Fetcher
from searchbot.fetch.scheduling.prober import SiteProber
from searchbot.fetch.scheduling.replays import Replays
from searchbot.fetch.scheduling.retries import Retries
from searchbot.fetch.scheduling.robots import Robots
from searchbot.fetch.scheduling.sites import Sites
from searchbot.indexing.delivery import Delivery
from searchbot.indexing.guard.review import Review
from searchbot.indexing.guard.screening import Screen
from searchbot.indexing.processor import PageProcessor
from searchbot.indexing.store import DocumentStore
from searchbot.indexing.templates.provisional import ProvisionalTemplates
from searchbot.indexing.text_edits import TextEdits
from searchbot.items import Stages


@dataclass(frozen=True)
class Wiring:
    """What lasts as long as the process. `wire` adds the rest, once there is a plan."""

    crawler: Crawler
    resources: Resources
    problems: Problems
    extractors: ExtractorPool
    partition: HostPartition
    sites: Sites
    started: float = field(default_factory=time.monotonic)

    def wire(self, plan: RunPlan) -> WiredRun:
        """A worker that rejoins calls this again, so that no component keeps state which was not committed."""
        problems, resources = self.problems, self.resources
        profile, options, ledger = resources.profile, resources.options, resources.ledger

        frontier = Frontier(
            ledger, profile, plan.full_run, self.partition, self.sites, problems,
            follows_links=not options.urls, crawls=plan.crawls,
        )  # fmt: skip
        screen = Screen(ledger, plan.run, is_incremental=plan.is_incremental)
        visit_times = VisitTimes(ledger, profile)
        recorder = Recorder(ledger, plan.run, frontier, screen, visit_times)
        budget = PageBudget(None if options.urls else profile.options.max_pages)
        policy = FetchPolicy(plan, ledger, budget, visit_times, Freshness(ledger))

        processor = PageProcessor(profile, ledger, self.extractors)
        text_edits = TextEdits(profile.text_rules)
        hold_seconds = self.crawler.settings.getfloat("SEARCHBOT_INDEX_AFTER") if plan.crawls else 0
        delivery = Delivery(ledger, resources.backend, is_embedded=not profile.cluster, hold_seconds=hold_seconds)
        store = DocumentStore(
            profile, ledger, delivery, skips_unaffected=plan.skips_unaffected, runs_users_code=not options.is_dry_run
        )
        prober = SiteProber(self.crawler, profile, ledger.runs, self.sites, processor)
        soft_404s = Soft404s(ledger, profile, prober, recorder)
        intake = Intake(
            plan, ledger, processor, screen, recorder, frontier, text_edits, problems, soft_404s, profile.readers
        )

        review = Review(ledger, profile, plan.guard, prober, recorder.record_reviewed, frontier.wake)
        milestones = Milestones(allows_deletions=options.allows_deletions)
        embedding = None
        if resources.model:
            from searchbot.indexing.embedding.stage import Embedding

            threads = self.crawler.settings.getint("SEARCHBOT_WORKERS")
            embedding = Embedding(profile, ledger, resources.model, threads, lambda: self.crawler.crawling)
        lifecycle = Lifecycle(
            plan, resources, problems, frontier, review, delivery, processor.templates, milestones, embedding
        )

        def summarize() -> Summary:
            if plan.crawls:
                return CrawlSummary(lifecycle, prober.login_for, budget, self.started)
            return ApplySummary(lifecycle, prober.login_for, text_edits)

        stages = Stages(intake, processor, store, ProvisionalTemplates(ledger, profile))
        dispatcher = self._wire_fetching(lifecycle, policy, recorder, stages)
        return WiredRun(lifecycle, dispatcher, summarize)

    def _wire_fetching(self, run: Lifecycle, policy: FetchPolicy, recorder: Recorder, stages: Stages) -> Dispatcher:
        crawler, sites, problems, frontier = self.crawler, self.sites, self.problems, run.frontier
        profile, ledger = self.resources.profile, self.resources.ledger
        robots = Robots(crawler, profile, ledger.runs, sites, frontier, problems)
        retries = Retries(crawler, sites, ledger.urls, policy.freshness)
        replays = Replays(crawler, sites, frontier, stages, problems)
        fetcher = Fetcher(
            profile.admission, ledger.responses, sites, policy, frontier, recorder, retries, replays, run.delivery
        )
        rows = None
        if profile.options.databases and run.plan.crawls:
            from searchbot.fetch.sources.rows import Rows  # SQLAlchemy is slow to import

            rows = Rows(profile, ledger.urls, frontier, recorder, problems)
        barren_shapes = BarrenShapes(ledger, run.plan)
        return Dispatcher(
            crawler, sites, frontier, policy, barren_shapes, recorder, robots, fetcher, retries, replays, rows,
            ledger.pages, problems,
        )  # fmt: skip
