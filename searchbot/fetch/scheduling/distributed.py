"""A run as one of many workers: it joins the crawl, may become its leader, and joins again after a lost lease.

Before each commit a worker syncs: under one lock it exchanges state with the others, and claims or gives up sites.
"""

import asyncio
import logging
import time
from collections.abc import Callable

from searchbot.crawl.distributed.lease import LeaseKeeper
from searchbot.crawl.distributed.partition import SharedHostPartition
from searchbot.crawl.distributed.shared_crawl import SharedCrawl
from searchbot.crawl.plan import RunPlan
from searchbot.crawl.problems import Problems
from searchbot.crawl.resources import Resources
from searchbot.crawl.summary import Summary
from searchbot.errors import LedgerError, ProfileError
from searchbot.fetch.scheduling.coordinator import Coordinator, WiredRun
from searchbot.fetch.scheduling.host_leases import HostLeases
from searchbot.fetch.scheduling.sites import Sites
from searchbot.ledger.database import LedgerBusyError, LedgerLostError
from searchbot.ledger.sqlite import FILE_NAME
from searchbot.terminal import counted, tell

logger = logging.getLogger(__name__)

SYNC_SECONDS = 0.2
RECONNECT_SECONDS = 1.0


class DistributedCoordinator(Coordinator):
    """One worker. The leader among them also plans the crawl, delivers its documents and ends it."""

    def __init__(
        self,
        resources: Resources,
        problems: Problems,
        sites: Sites,
        lease: LeaseKeeper,
        wire: Callable[[RunPlan], WiredRun],
        partition: SharedHostPartition,
        reconnect_timeout: float,
    ) -> None:
        super().__init__(resources, problems, sites, lease, wire)
        assert resources.ledger.sharing
        self._sharing = resources.ledger.sharing
        self._partition = partition
        self._reconnect_timeout = reconnect_timeout
        self._crawl = SharedCrawl(resources.digests.by_name, resources.options.only_due)  # as of the last sync
        self._host_leases: HostLeases | None = None
        self._task: asyncio.Task[None] | None = None
        self._summary: Summary | None = None
        self._last_run: int | None = None  # that this worker took part in
        self._counted_pages = 0
        self._is_stopping = self._has_ended = False
        if not self._ledger.runs.recent(1) and (old := resources.profile.location.state / FILE_NAME).exists():
            tell(f"The ledger in PostgreSQL is new. It lacks what {old} holds, which searchbot migrate would move.")
        self._join()

    @property
    def opening(self) -> str:
        others = counted(len(self._crawl.members) - 1, "other")
        return f"Crawling {self._resources.profile.name} as a worker, beside {others}"

    async def begin(self) -> None:
        self._task = self._problems.spawn(self._work())
        self._task.add_done_callback(lambda _: self._sites.wake_engine())

    def keeps_running(self) -> bool:
        return not (self._task and self._task.done())

    async def end(self, *, at_users_limit: bool) -> Summary | None:
        ledger, problems = self._ledger, self._problems
        self._is_stopping = True
        if self._task:
            await asyncio.wait([self._task])
        if self.run:
            await self.run.lifecycle.delivery.stop()
        if self._summary or problems.has_failed:
            return self._summary
        if self._has_ended:
            past = ledger.runs.get(self._last_run or 0)
            tell(f"Indexed {past.result}. The worker that ended the crawl has the details.")
            if past.exit_code and not problems.exit_codes:
                problems.report("The crawl is incomplete.", past.exit_code)
            return None
        if not ledger.database.failure:
            ledger.commit()
            if self.run and ledger.writes_documents:
                await self.run.lifecycle.delivery.drain(with_deletions=False)
                ledger.commit()
                # This stands in the history only if no other worker ends the crawl.
                summary = self.run.summarize()
                summary.leave_out_removals()
                summary.record([*problems.exit_codes, "The workers were stopped. The next crawl goes on from here."])
                ledger.commit()
        (tell if at_users_limit else problems.report)(
            "This worker has left. Others go on with its sites; without any, the next crawl does."
        )
        return None

    def _join(self) -> None:
        ledger = self._ledger
        self._lease.take("crawl", self._sites.progress)
        ledger.join_workers(self._sync)
        workers = self._sharing.lock_for_sync()
        self._sharing.free_sites_of_the_gone()  # a local run may have removed their workers' rows
        self._has_ended = self._last_run_is_over()
        crawl = SharedCrawl.read(ledger)
        if not self._has_ended:
            if not (crawl and self._may_join(crawl, workers)):
                crawl = SharedCrawl(self._resources.digests.by_name, self._resources.options.only_due)
            crawl.members.append(ledger.database.session)
            crawl.write(ledger)
        ledger.commit()

    def _last_run_is_over(self) -> bool:
        return bool(self._last_run and self._ledger.runs.get(self._last_run).finished_at)

    def _may_join(self, crawl: SharedCrawl, workers: list[str]) -> bool:
        if not crawl.is_open(self._ledger):
            return False
        name, digests = self._resources.profile.name, self._resources.digests.by_name
        differences = [part for part, digest in digests.items() if crawl.rules.get(part) != digest]
        if not any(member in workers for member in crawl.members):
            return not differences and crawl.plan is not None and crawl.plan.run == self._last_run
        if differences:
            raise ProfileError(
                f"The workers that are crawling {name} differ from this one in "
                f"{' and '.join(differences)}. Give it the same profile, or stop them first."
            )
        if crawl.only_due and not self._resources.options.only_due:
            raise LedgerBusyError(name)
        return True

    async def _work(self) -> None:
        while not (self._has_ended or self._is_stopping or self._problems.has_failed):
            try:
                await self._step()
            except LedgerLostError as error:
                if not self._problems.has_failed:
                    await self._rejoin(error)

    async def _step(self) -> None:
        is_leader = self._crawl.leader == self._ledger.database.session
        if self.run is None and self._crawl.plan:
            self._adopt_plan(self._crawl.plan)
        elif self.run is None and is_leader:
            self._make_plan()
        elif self.run:
            if is_leader and await self._lead(self.run):
                return
            for site, handover in self._partition.receive():
                self.run.lifecycle.frontier.receive(site, handover)
            self._sites.wake_blocked()
            await asyncio.sleep(SYNC_SECONDS)
        else:
            await asyncio.sleep(SYNC_SECONDS)
        self._ledger.commit()

    def _adopt_plan(self, plan: RunPlan) -> WiredRun:
        self.run, self._last_run, self._counted_pages = self._wire(plan), plan.run, 0
        self._host_leases = HostLeases(self._ledger.urls, self.run.dispatcher, self._sharing, self._partition)
        return self.run

    def _make_plan(self) -> None:
        self._ledger.lead_workers()
        run = self._adopt_plan(self._resources.plan_run(only_due=self._crawl.only_due))
        self._sharing.lock_for_sync()
        self._sharing.clear()
        run.lifecycle.seed()

    async def _lead(self, run: WiredRun) -> bool:
        """Returns whether it has ended the crawl."""
        assert self._host_leases
        lifecycle, ledger = run.lifecycle, self._ledger
        ledger.lead_workers()
        lifecycle.delivery.start(self._problems.spawn)
        requests = [] if lifecycle.milestones.is_complete else ledger.live.take_requests()
        for url in requests:
            lifecycle.frontier.request(url)
        all_is_done = self._host_leases.all_are_idle and self._sites.is_running and not requests
        if ledger.follow_other_workers() or not all_is_done or await lifecycle.advance():
            return False
        if not (self._sites.is_running and self._lease.may_send()):  # the guard's probes were cut short
            return False
        await lifecycle.finish()
        self._summary, self._has_ended = self._sum_up(run), True
        return True

    def _sync(self) -> None:
        if self._has_ended:
            return
        if self._problems.has_failed:
            raise LedgerLostError("This worker's last step is left for another to repeat.")
        ledger, session = self._ledger, self._ledger.database.session
        self._partition.send()
        workers = self._sharing.lock_for_sync()
        crawl = SharedCrawl.read(ledger)
        assert crawl is not None
        if session not in crawl.members:  # the next crawl has begun
            self._has_ended = self._last_run_is_over()
            if self._has_ended:
                return
        if session not in crawl.members or (ledger.writes_documents and crawl.leader != session):
            raise LedgerLostError("Other workers have gone on without this one.")
        self._crawl = crawl
        crawl.members = [one for one in crawl.members if one in workers]
        if crawl.leader not in crawl.members:
            crawl.leader = session
        if self.run:
            crawl.plan = crawl.plan or self.run.lifecycle.plan
            self._share_work(crawl, self.run)
        crawl.write(ledger)

    def _share_work(self, crawl: SharedCrawl, run: WiredRun) -> None:
        assert self._host_leases
        frontier = run.lifecycle.frontier
        crawl.lists_are_read |= frontier.lists_are_read
        if crawl.lists_are_read:
            frontier.note_lists_read()
        crawl.exchange(run.lifecycle.milestones, self._problems)
        self._partition.announce()
        self._host_leases.release(everything=self._is_stopping and not self._sites.is_running)
        if self._sites.is_running:
            self._host_leases.take_fair_share(len(crawl.members))
        if self._resources.profile.options.max_pages:
            self._share_budget(crawl, run)
        if crawl.milestones.is_settled and not self._ledger.writes_documents:
            self._has_ended = not crawl.is_open(self._ledger)

    def _share_budget(self, crawl: SharedCrawl, run: WiredRun) -> None:
        budget, session = run.dispatcher.policy.budget, self._ledger.database.session
        crawl.pages += budget.spent - self._counted_pages
        self._counted_pages = budget.spent = crawl.pages
        others = {one: pages for one, pages in crawl.reserved_pages.items() if one in crawl.members and one != session}
        sharers = len(crawl.members) if self._partition.sites else 0
        held = budget.reserve(len(self._sites.downloads), sum(others.values()), sharers)
        crawl.reserved_pages = others | {session: held}

    async def _rejoin(self, error: LedgerError) -> None:
        """Starts again as a new worker, because its state in memory may depend on changes that were not committed."""
        logger.warning("%s Its unfinished work is dropped, and it joins the crawl again.", error)
        ledger = self._ledger
        ledger.database.failure = ledger.database.failure or error
        ledger.database.close()
        if self.run:
            await self.run.dispatcher.drop_all_work()
            await self.run.lifecycle.delivery.stop()
        self.run = self._host_leases = None
        self._partition.clear()
        sessions, deadline = [ledger.database.session], time.monotonic() + self._reconnect_timeout
        while not self._is_stopping:
            self._lease.end()
            try:
                ledger.reconnect()
                for session in sessions:  # nothing of theirs is under way any more
                    ledger.live.expire(session)
                sessions.append(ledger.database.session)
                return self._join()
            except (LedgerLostError, LedgerBusyError) as failure:
                ledger.database.failure = failure
                if time.monotonic() > deadline:
                    raise LedgerError(f"{failure} This worker has tried for {self._reconnect_timeout:g} s.") from None
            await asyncio.sleep(RECONNECT_SECONDS)
        return None
