"""One process's part in a crawl or apply: what it has open, what the sites answer, and what went wrong."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextlib import ExitStack, closing
from typing import Any

from searchbot.backends.opening import open_backend
from searchbot.crawl.budget import PageBudget
from searchbot.crawl.distributed.partition import HostPartition, SharedHostPartition
from searchbot.crawl.freshness import Freshness, settled_lastmod
from searchbot.crawl.frontier import Frontier
from searchbot.crawl.ledger_access import is_shared, wait_for_ledger
from searchbot.crawl.options import Mode, RunOptions
from searchbot.crawl.plan import RunPlan
from searchbot.crawl.revisits import Continuity, VisitTimes
from searchbot.crawl.rule_digests import digest_rules
from searchbot.errors import DONE, INCOMPLETE, ExpectedError
from searchbot.extract.pool.extractors import ExtractorPool
from searchbot.indexing.delivery import Delivery
from searchbot.indexing.guard.answers import Reply
from searchbot.indexing.guard.limits import allowance_of_partial_runs
from searchbot.indexing.guard.probes import Prober
from searchbot.indexing.guard.review import Review, Terms
from searchbot.indexing.guard.screening import Screen
from searchbot.indexing.preflight import check_backend
from searchbot.indexing.sinks import Sinks
from searchbot.indexing.text_edits import TextEdits
from searchbot.indexing.titles import Titles
from searchbot.ledger.database import LedgerLostError
from searchbot.ledger.suspects import Cause
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.profile.loader import Profile
from searchbot.terminal import printable

logger = logging.getLogger(__name__)

MAX_RUNAWAYS = 10


class Run:
    prober: Prober

    def __init__(self, profile: Profile, options: RunOptions, workers: ExtractorPool, *, retry_timeout: float) -> None:
        """Raises before any request if the run cannot work."""
        self.profile = profile
        self.options = options
        self.mode = options.mode
        self.workers = workers
        self.started = time.monotonic()
        self.problems: dict[str, int] = {}  # each message with its exit code
        self.has_failed = False
        self.abort: Callable[[], None] = lambda: None
        self.allows_deletions = options.allows_deletions
        self.is_shared = is_shared(profile, options)
        self.rule_digests = digest_rules(profile, options.users_pipelines)
        self.sinks = Sinks(profile, rehearsal=self.mode is Mode.DRY_RUN)
        self._tasks: set[asyncio.Task[None]] = set()
        with ExitStack() as stack:
            self.backend = stack.enter_context(closing(open_backend(profile, retry_timeout)))
            check_backend(self.backend, profile)
            self.ledger = stack.enter_context(closing(wait_for_ledger(profile, options)))
            self.resources = stack.pop_all()
        sharing = self.ledger.sharing
        self.partition = SharedHostPartition(sharing) if sharing and self.is_shared else HostPartition()
        self.visit_times = VisitTimes(self.ledger, profile)
        self.budget = PageBudget(None if options.urls else profile.options.max_pages)

    def follow(self, plan: RunPlan) -> None:
        """From the ledger's last commit."""
        self.plan, self.id = plan, plan.run
        self.complete = False
        self.runaways = 0
        self.is_settled = False
        self.text_edits = TextEdits(self.profile.text_rules)
        self.screen = Screen(self.ledger, self.id, is_incremental=plan.is_incremental)
        self.review = Review(self.ledger, self.profile, self._terms(), self.prober, self._let_in, self.partition.wake)
        self.asks_for_suspects = self.options.fetches and self.ledger.suspects.any()
        self.skips_unaffected = (
            (plan.same_rules and not self.options.has_feeds) if self.mode is Mode.CRAWL else plan.digests_hold
        )
        self.frontier = Frontier(self.ledger, self.profile, plan.full_run, self.partition, self.runaway)
        self.frontier.follows_links = not self.options.urls
        self.freshness = Freshness(self.ledger, self.profile)
        self.titles = Titles(self.ledger, self.profile.overrides)
        self.delivery = Delivery(self.ledger, self.backend, is_embedded=not self.profile.cluster)

    def _terms(self) -> Terms:
        plan, continuity, allowance = self.plan, Continuity.read(self.ledger), None
        if self.options.urls:
            allowance = max(allowance_of_partial_runs(plan.documents_before), len(self.options.urls))
        elif continuity and plan.due_by:
            allowance = allowance_of_partial_runs(plan.documents_before) - continuity.deleted
        return Terms(plan.run, plan.documents_before, bool(self.options.urls or plan.due_by), allowance)

    def seed(self) -> None:
        self.ledger.urls.clear_due()
        if not self.plan.is_incremental:
            self.frontier.seed()
        elif self.plan.due_by:
            self.ledger.suspects.make_due(self.plan.full_run)
            self.frontier.seed_by_time(self.plan.due_by)
        else:
            self.frontier.allow_all_priorities()

    async def advance(self) -> bool:
        """Called when nothing is due. Returns whether that may have changed."""
        frontier, resumes = self.frontier, self.plan.resumes
        # The links of new pages go before those that pages used to have.
        if frontier.allow_all_priorities() or await self._review(only_new_pages=True):
            return True
        if not self.plan.is_incremental and frontier.reach_orphans():
            return True
        first_time, self.complete = not self.complete, True
        return (first_time and resumes is not None and frontier.look_again(resumes)) or await self._review()

    async def _review(self, *, only_new_pages: bool = False) -> bool:
        if self.allows_deletions:
            return await self.review.let_all_in(with_earlier_runs=self.mode is Mode.DRY_RUN)
        return await self.review.decide(only_new_pages=only_new_pages)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self.workers.close()
        self.resources.close()

    def record(
        self,
        record: UrlRecord,
        outcome: Outcome,
        note: str | None = None,
        *,
        changed: bool = False,
        temporary: bool = False,
    ) -> None:
        """Notes what the site answered. If that would remove a page, it waits for the guard."""
        removes = outcome not in (Outcome.PAGE, Outcome.FAILED)
        if removes and (answer := self.screen.measure(record, Reply(outcome, note, is_temporary=temporary))):
            self.screen.set_aside(record, Cause.SITE, answer)
            if outcome is Outcome.REDIRECT and note:
                self.frontier.follow_redirect(record, note)
        else:
            self.screen.clear(record)
            self._note(record, outcome, note, changed=changed)

    def _let_in(self, record: UrlRecord, outcome: Outcome, note: str | None) -> None:
        self._note(record, outcome, note, changed=outcome is Outcome.PAGE)

    def _note(self, record: UrlRecord, outcome: Outcome, note: str | None, *, changed: bool) -> None:
        record.checked_lastmod = settled_lastmod(record.lastmod)
        self.visit_times.note_answer(record, outcome, changed=changed)
        self.ledger.urls.record(record, self.id, outcome, note)
        if outcome is Outcome.FAILED:
            self.ledger.pages.set_pending_deletion(record.id, None)
        elif outcome is not Outcome.PAGE:
            self.ledger.responses.discard(record.id)
            self.ledger.urls.set_dropped(record, None)
            self.ledger.pages.delete(record.id)
        if record.target:
            self.frontier.follow_redirect(record, record.target)
        if outcome is not Outcome.PAGE:
            logger.info("%s: %s: %s", record.url, outcome, printable(note or ""))

    def drop(self, record: UrlRecord, reason: str) -> None:
        self.ledger.urls.set_dropped(record, reason)
        self.ledger.pages.set_pending_deletion(record.id, reason)

    def runaway(self, error: ExpectedError) -> None:
        self.report_error(error)
        self.runaways += 1
        if self.runaways >= MAX_RUNAWAYS:
            self.fail(error)

    def report(self, message: str, exit_code: int = INCOMPLETE) -> None:
        self.problems[message] = exit_code

    def report_error(self, error: ExpectedError) -> None:
        self.report(str(error), error.exit_code)

    def fail(self, error: BaseException) -> None:
        """Ends the run: its picture of the site can no longer be trusted, so it deletes nothing."""
        if self.is_shared and isinstance(error, LedgerLostError):
            return  # the worker's next commit meets it too, and joins the crawl again
        if isinstance(error, ExpectedError):
            self.report_error(error)
        else:
            logger.error("The run failed", exc_info=error)
            self.report(f"The run stopped on an unexpected {type(error).__name__}; the log has the details.")
        self.has_failed = True
        self.abort()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_done)
        return task

    def _task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.fail(error)

    @property
    def exit_code(self) -> int:
        return max(self.problems.values(), default=DONE)
