"""A run that has the ledger to itself."""

import asyncio

from scrapy.settings import BaseSettings

from searchbot.crawl.ending import finish, sum_up
from searchbot.crawl.options import Mode
from searchbot.crawl.plan import begin_run
from searchbot.crawl.run import Run
from searchbot.crawl.summary import Summary
from searchbot.fetch.scheduling.dispatcher import Dispatcher
from searchbot.indexing.relabel import relabel
from searchbot.ledger.live import Lease
from searchbot.ledger.runs import REFRESH

COMMIT_SECONDS = 0.5


class LocalCoordinator:
    def __init__(self, run: Run, dispatcher: Dispatcher, settings: BaseSettings) -> None:
        self._run = run
        self._dispatcher = dispatcher
        self._index_after = settings.getfloat("SEARCHBOT_INDEX_AFTER") if run.mode is Mode.CRAWL else 0
        self._committing: asyncio.Task[None] | None = None
        self._advancing: asyncio.Task[None] | None = None
        self._is_over = False
        self._requests = 0
        ledger, kind = run.ledger, REFRESH if run.options.urls else run.options.kind
        ledger.live.forget_workers()
        seconds = settings.getfloat("SEARCHBOT_LEASE")
        lease = Lease(ledger.live, ledger.database.session, kind, seconds, dispatcher.progress, survives_lapse=True)
        run.resources.callback(lease.end)
        run.follow(begin_run(ledger, run.backend, run.profile, run.options, run.rule_digests))

    @property
    def opening(self) -> str:
        run = self._run
        doing = "Applying the rules of" if run.mode is not Mode.CRAWL else "Crawling"
        resuming = ", going on from an interrupted crawl" if run.plan.resumes else ""
        return f"{'Refreshing' if run.plan.is_incremental else doing} {run.profile.name}{resuming}"

    async def begin(self) -> None:
        run = self._run
        self._committing = run.spawn(self._keep_committing())
        if run.mode is not Mode.DRY_RUN:
            run.delivery.start(run.spawn, self._index_after)
        if run.mode is not Mode.CRAWL and run.plan.same_rules and not run.options.has_feeds:
            run.ledger.urls.carry_over(run.plan.earlier_full_run, run.id)
            run.frontier.allow_all_priorities()
            await relabel(run.ledger, run.profile, run.delivery)
        else:
            run.seed()
            self._take_requests(*run.options.urls)

    def goes_on(self) -> bool:
        """Asked when nothing is left to do."""
        if not self._is_over and (self._advancing is None or self._advancing.done()):
            self._advancing = self._run.spawn(self._advance())
        return not self._is_over

    async def _advance(self) -> None:
        requests = self._requests
        self._is_over = not await self._run.advance() and self._dispatcher.is_running and requests == self._requests
        self._dispatcher.wake_engine()

    async def end(self, *, at_users_limit: bool) -> Summary | None:
        run = self._run
        for task in filter(None, (self._committing, self._advancing)):
            task.cancel()
        run.complete = self._is_over
        await finish(run)
        if not (run.complete or run.has_failed or at_users_limit):
            run.report("The run was interrupted. Nothing was deleted; the next one goes on from here.")
        return sum_up(run)

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(COMMIT_SECONDS)
            self._take_requests()
            self._run.ledger.commit()

    def _take_requests(self, *own: str) -> None:
        if self._run.mode is Mode.CRAWL and self._dispatcher.is_running:
            for url in dict.fromkeys([*own, *self._run.ledger.live.take_requests()]):
                self._run.frontier.request(url)
                self._is_over, self._requests = False, self._requests + 1
