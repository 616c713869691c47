"""A run as one of many workers: joining, taking turns, leading, leaving, and coming back after a lost lease."""

import asyncio
import logging
import time
from contextlib import ExitStack

from scrapy.settings import BaseSettings

from searchbot.crawl.distributed.partition import SharedHostPartition
from searchbot.crawl.distributed.shared_crawl import SharedCrawl
from searchbot.crawl.ending import finish, sum_up
from searchbot.crawl.plan import RunPlan, begin_run
from searchbot.crawl.run import Run
from searchbot.crawl.summary import Summary
from searchbot.errors import LedgerError, ProfileError
from searchbot.fetch.scheduling.dispatcher import Dispatcher
from searchbot.fetch.scheduling.host_leases import HostLeases
from searchbot.ledger.database import LedgerBusyError, LedgerLostError
from searchbot.ledger.live import Lease
from searchbot.ledger.sqlite import FILE_NAME
from searchbot.terminal import counted, tell

logger = logging.getLogger(__name__)

SYNC_SECONDS = 0.2
RECONNECT_SECONDS = 1.0


class DistributedCoordinator:
    def __init__(self, run: Run, dispatcher: Dispatcher, settings: BaseSettings) -> None:
        assert run.ledger.sharing
        assert isinstance(run.partition, SharedHostPartition)
        self._run, self._ledger, self._sharing, self._partition = run, run.ledger, run.ledger.sharing, run.partition
        self._dispatcher = dispatcher
        self._settings = settings
        self._task: asyncio.Task[None] | None = None
        self._summary: Summary | None = None
        self._last_run: int | None = None  # that this worker took part in
        self._is_leaving = False
        self._lease_holder = run.resources.enter_context(ExitStack())
        dispatcher.may_send = lambda: self._lease.is_certain and not self._ledger.database.failure
        if not run.ledger.runs.recent(1) and (old := run.profile.location.state / FILE_NAME).exists():
            tell(f"The ledger in PostgreSQL is new. It lacks what {old} holds, which searchbot migrate would move.")
        self._join()

    @property
    def opening(self) -> str:
        others = len(self._crawl.members) - 1
        return f"Crawling {self._run.profile.name} as a worker, beside {counted(others, 'other')}"

    async def begin(self) -> None:
        self._task = self._run.spawn(self._work())
        self._task.add_done_callback(lambda _: self._dispatcher.wake_engine())

    def goes_on(self) -> bool:
        return not (self._task and self._task.done())

    async def end(self, *, at_users_limit: bool) -> Summary | None:
        run = self._run
        self._is_leaving = True
        if self._task:
            await asyncio.wait([self._task])
        if self._plan:
            await run.delivery.stop()
        if self._summary or run.has_failed:
            return self._summary
        if self._has_ended:
            past = self._ledger.runs.get(self._last_run or 0)
            tell(f"Indexed {past.result}. The worker that ended the crawl has the details.")
            if past.exit_code and not run.problems:
                run.report("The crawl is incomplete.", past.exit_code)
            return None
        if not self._ledger.database.failure:
            self._ledger.commit()
            if self._plan and self._ledger.writes_documents:
                await run.delivery.drain(with_deletions=False)
                self._ledger.commit()
        (tell if at_users_limit else run.report)(
            "This worker has left. Others go on with its sites; without any, the next crawl does."
        )
        return None

    def _join(self) -> None:
        ledger, session = self._ledger, self._ledger.database.session
        self._plan: RunPlan | None = None
        self._counted_pages = self._run.budget.spent = 0
        self._leases = HostLeases(self._run, self._dispatcher, self._sharing, self._partition)
        seconds = self._settings.getfloat("SEARCHBOT_LEASE")
        self._lease = Lease(ledger.live, session, "crawl", seconds, self._dispatcher.progress)
        self._lease_holder.callback(self._lease.end)
        ledger.writes_documents, ledger.before_commit = False, self._sync
        workers = self._sharing.lock_for_sync()
        self._sharing.free_sites_of_the_gone()  # whose rows a run with the ledger to itself has cleared
        self._has_ended = self._last_run_is_over()
        crawl = SharedCrawl.read(ledger)
        if not self._has_ended:
            if not (crawl and self._may_go_on_with(crawl, workers)):
                crawl = SharedCrawl(self._run.rule_digests, self._run.options.only_due)
            crawl.members.append(session)
            crawl.write(ledger)
        ledger.commit()

    def _last_run_is_over(self) -> bool:
        return bool(self._last_run and self._ledger.runs.get(self._last_run).finished_at)

    def _may_go_on_with(self, crawl: SharedCrawl, workers: list[str]) -> bool:
        if not crawl.is_open(self._ledger):
            return False
        differences = [name for name, digest in self._run.rule_digests.items() if crawl.rules.get(name) != digest]
        if not any(member in workers for member in crawl.members):
            return not differences and crawl.plan is not None and crawl.plan.run == self._last_run
        if differences:
            raise ProfileError(
                f"The workers that are crawling {self._run.profile.name} differ from this one in "
                f"{' and '.join(differences)}. Give it the same profile, or stop them first."
            )
        if crawl.only_due and not self._run.options.only_due:
            raise LedgerBusyError(self._run.profile.name)
        return True

    async def _work(self) -> None:
        while not (self._has_ended or self._is_leaving or self._run.has_failed):
            try:
                await self._step()
            except LedgerLostError as error:
                if not self._run.has_failed:
                    await self._come_back(error)

    async def _step(self) -> None:
        run, ledger = self._run, self._ledger
        is_leader = self._crawl.leader == ledger.database.session
        if self._plan is None and self._crawl.plan:
            self._follow(self._crawl.plan)
        elif self._plan is None and is_leader:
            self._make_plan()
        elif self._plan:
            if is_leader and await self._lead():
                return
            for site, handover in self._partition.receive():
                run.frontier.receive(site, handover)
            self._dispatcher.wake_waiting_sites()
            await asyncio.sleep(SYNC_SECONDS)
        else:
            await asyncio.sleep(SYNC_SECONDS)
        ledger.commit()

    def _follow(self, plan: RunPlan) -> None:
        self._run.follow(plan)
        self._plan, self._last_run = plan, plan.run

    def _make_plan(self) -> None:
        run = self._run
        self._ledger.writes_documents = True
        options = run.options._replace(only_due=self._crawl.only_due)
        self._follow(begin_run(self._ledger, run.backend, run.profile, options, run.rule_digests))
        self._sharing.lock_for_sync()
        self._sharing.clear()
        run.seed()

    async def _lead(self) -> bool:
        """Returns whether it has ended the crawl."""
        run, ledger = self._run, self._ledger
        ledger.writes_documents = True
        run.delivery.start(run.spawn, self._settings.getfloat("SEARCHBOT_INDEX_AFTER"))
        requests = [] if run.complete else ledger.live.take_requests()
        for url in requests:
            run.frontier.request(url)
        all_is_done = self._leases.all_are_idle and self._dispatcher.is_running and not requests
        if ledger.follow_other_workers() or not all_is_done or await run.advance():
            return False
        if not self._dispatcher.is_running:  # it was stopped while the guard asked a site
            return False
        await finish(run)
        self._summary, self._has_ended = sum_up(run), True
        return True

    def _sync(self) -> None:
        """Just before each commit."""
        if self._has_ended:
            return
        if self._run.has_failed:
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
        crawl.plan = crawl.plan or self._plan
        if self._plan:
            self._share_work(crawl)
        crawl.write(ledger)

    def _share_work(self, crawl: SharedCrawl) -> None:
        crawl.exchange_with(self._run)
        self._partition.announce()
        self._leases.release(everything=self._is_leaving and not self._dispatcher.is_running)
        if self._dispatcher.is_running:
            self._leases.take_fair_share(len(crawl.members))
        if self._run.profile.options.max_pages:
            self._share_budget(crawl)
        if crawl.is_settled and not self._ledger.writes_documents:
            self._has_ended = not crawl.is_open(self._ledger)

    def _share_budget(self, crawl: SharedCrawl) -> None:
        budget, session = self._run.budget, self._ledger.database.session
        crawl.pages += budget.spent - self._counted_pages
        self._counted_pages = budget.spent = crawl.pages
        others = {one: pages for one, pages in crawl.reserved_pages.items() if one in crawl.members and one != session}
        sharers = len(crawl.members) if self._partition.sites else 0
        held = budget.reserve(self._dispatcher.count_downloads(), sum(others.values()), sharers)
        crawl.reserved_pages = others | {session: held}

    async def _come_back(self, error: LedgerError) -> None:
        """All that this worker holds in memory may rest on what was not committed, so it starts as a new one."""
        logger.warning("%s Its unfinished work is dropped, and it joins the crawl again.", error)
        ledger, retry_timeout = self._ledger, self._settings.getfloat("SEARCHBOT_LEDGER_PATIENCE")
        ledger.database.failure = ledger.database.failure or error
        ledger.database.close()
        await self._dispatcher.drop_all_work()
        if self._plan:
            await self._run.delivery.stop()
        self._partition.clear()
        sessions, deadline = [ledger.database.session], time.monotonic() + retry_timeout
        while not self._is_leaving:
            self._lease_holder.close()
            try:
                ledger.reconnect()
                for session in sessions:  # nothing of theirs is under way any more
                    ledger.live.expire(session)
                sessions.append(ledger.database.session)
                return self._join()
            except (LedgerLostError, LedgerBusyError) as failure:
                ledger.database.failure = failure
                if time.monotonic() > deadline:
                    raise LedgerError(f"{failure} This worker has tried for {retry_timeout:g} s.") from None
            await asyncio.sleep(RECONNECT_SECONDS)
        return None
