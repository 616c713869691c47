"""A run that has the ledger to itself."""

import asyncio
from collections.abc import Callable

from searchbot.crawl.distributed.lease import LeaseKeeper
from searchbot.crawl.plan import RunPlan
from searchbot.crawl.problems import Problems
from searchbot.crawl.resources import Resources
from searchbot.crawl.summary import Summary
from searchbot.fetch.scheduling.coordinator import Coordinator, WiredRun
from searchbot.fetch.scheduling.sites import Sites
from searchbot.ledger.runs import REFRESH

COMMIT_SECONDS = 0.5


class LocalCoordinator(Coordinator):
    """Plans the run at once, and commits twice a second."""

    def __init__(
        self,
        resources: Resources,
        problems: Problems,
        sites: Sites,
        lease: LeaseKeeper,
        wire: Callable[[RunPlan], WiredRun],
    ) -> None:
        super().__init__(resources, problems, sites, lease, wire)
        self._committing: asyncio.Task[None] | None = None
        self._advancing: asyncio.Task[None] | None = None
        self._is_over = False
        self._requests = 0
        options = resources.options
        self._ledger.live.forget_workers()
        lease.take(REFRESH if options.urls else options.kind, sites.progress)
        self.run: WiredRun = wire(resources.plan_run(only_due=options.only_due))

    @property
    def opening(self) -> str:
        plan = self.run.lifecycle.plan
        doing = "Refreshing" if plan.is_incremental else "Crawling" if plan.crawls else "Applying the rules of"
        return f"{doing} {self._resources.profile.name}{', going on from an interrupted crawl' if plan.resumes else ''}"

    async def begin(self) -> None:
        lifecycle = self.run.lifecycle
        self._committing = self._problems.spawn(self._keep_committing())
        if not self._resources.options.is_dry_run:
            lifecycle.delivery.start(self._problems.spawn)
        if lifecycle.may_only_relabel:
            await lifecycle.relabel()
        else:
            lifecycle.seed()
            self._take_requests(*self._resources.options.urls)

    def keeps_running(self) -> bool:
        if not self._is_over and (self._advancing is None or self._advancing.done()):
            self._advancing = self._problems.spawn(self._advance())
        return not self._is_over

    async def end(self, *, at_users_limit: bool) -> Summary | None:
        for task in filter(None, (self._committing, self._advancing)):
            task.cancel()
        self.run.lifecycle.milestones.is_complete = self._is_over
        await self.run.lifecycle.finish()
        if not (self._is_over or self._problems.has_failed or at_users_limit):
            self._problems.report("The run was interrupted. Nothing was deleted; the next one goes on from here.")
        return self._sum_up(self.run)

    async def _advance(self) -> None:
        requests = self._requests
        has_work = await self.run.lifecycle.advance()
        self._is_over = not has_work and self._sites.is_running and requests == self._requests
        self._sites.wake_engine()

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(COMMIT_SECONDS)
            self._take_requests()
            self._ledger.commit()

    def _take_requests(self, *own: str) -> None:
        """The pages that --url names, in this process or in another."""
        if self.run.lifecycle.plan.crawls and self._sites.is_running:
            for url in dict.fromkeys([*own, *self._ledger.live.take_requests()]):
                self.run.lifecycle.frontier.request(url)
                self._is_over, self._requests = False, self._requests + 1
