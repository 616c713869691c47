"""One process's part in a crawl or apply: what it has open, what the sites answer, and what went wrong."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextlib import ExitStack, closing
from typing import Any

from searchbot.backends import open_backend
from searchbot.crawl.budget import PageBudget
from searchbot.crawl.delivery import Delivery
from searchbot.crawl.freshness import Freshness, settled_lastmod
from searchbot.crawl.frontier import Frontier
from searchbot.crawl.guard.answers import Reply
from searchbot.crawl.guard.limits import allowance_of_partial_runs
from searchbot.crawl.guard.probes import Prober
from searchbot.crawl.guard.review import Review, Terms
from searchbot.crawl.guard.screening import Screen
from searchbot.crawl.ledger_access import is_shared, wait_for_ledger
from searchbot.crawl.order import Mode, Order
from searchbot.crawl.plan import Plan
from searchbot.crawl.preflight import check_backend
from searchbot.crawl.revisits import Continuity, VisitTimes
from searchbot.crawl.rule_digests import digest_rules
from searchbot.crawl.sinks import Sinks
from searchbot.crawl.territory import SharedTerritory, Territory
from searchbot.crawl.text_edits import TextEdits
from searchbot.crawl.titles import Titles
from searchbot.crawl.workers import Workers
from searchbot.exit_codes import DONE, EXPECTED_ERRORS, INCOMPLETE, exit_code_of
from searchbot.ledger.database import LedgerLostError
from searchbot.ledger.suspects import Cause
from searchbot.ledger.urls import Outcome, Visit
from searchbot.profile.loader import Profile
from searchbot.terminal import printable

logger = logging.getLogger(__name__)

MAX_RUNAWAYS = 10


class Run:
    prober: Prober

    def __init__(self, profile: Profile, order: Order, workers: Workers, *, patience: float) -> None:
        """Raises before any request if the run cannot work."""
        self.profile = profile
        self.order = order
        self.mode = order.mode
        self.workers = workers
        self.started = time.monotonic()
        self.problems: dict[str, int] = {}  # each message with its exit code
        self.has_failed = False
        self.abort: Callable[[], None] = lambda: None
        self.allows_deletions = order.allows_deletions
        self.is_shared = is_shared(profile, order)
        self.rule_digests = digest_rules(profile, order.users_pipelines)
        self.sinks = Sinks(profile, rehearsal=self.mode is Mode.DRY_RUN)
        self._tasks: set[asyncio.Task[None]] = set()
        with ExitStack() as stack:
            self.backend = stack.enter_context(closing(open_backend(profile, patience)))
            check_backend(self.backend, profile)
            self.ledger = stack.enter_context(closing(wait_for_ledger(profile, order)))
            self.resources = stack.pop_all()
        sharing = self.ledger.sharing
        self.territory = SharedTerritory(sharing) if sharing and self.is_shared else Territory()
        self.visit_times = VisitTimes(self.ledger, profile)
        self.budget = PageBudget(None if order.urls else profile.options.max_pages)

    def follow(self, plan: Plan) -> None:
        """From the ledger's last commit."""
        self.plan, self.id = plan, plan.run
        self.complete = False
        self.runaways = 0
        self.is_settled = False
        self.text_edits = TextEdits(self.profile.text_rules)
        self.screen = Screen(self.ledger, self.id, is_refresh=plan.is_refresh)
        self.review = Review(self.ledger, self.profile, self._terms(), self.prober, self._let_in, self.territory.wake)
        self.asks_for_suspects = self.order.fetches and self.ledger.suspects.any()
        self.skips_unaffected = (
            (plan.same_rules and not self.order.has_feeds) if self.mode is Mode.CRAWL else plan.stamps_hold
        )
        self.frontier = Frontier(self.ledger, self.profile, plan.walk, self.territory, self.runaway)
        self.frontier.follows_links = not self.order.urls
        self.freshness = Freshness(self.ledger, self.profile)
        self.titles = Titles(self.ledger, self.profile.overrides)
        self.delivery = Delivery(self.ledger, self.backend, is_embedded=not self.profile.cluster)

    def _terms(self) -> Terms:
        plan, continuity, allowance = self.plan, Continuity.read(self.ledger), None
        if self.order.urls:
            allowance = max(allowance_of_partial_runs(plan.documents_before), len(self.order.urls))
        elif continuity and plan.due_by:
            allowance = allowance_of_partial_runs(plan.documents_before) - continuity.deleted
        return Terms(plan.run, plan.documents_before, bool(self.order.urls or plan.due_by), allowance)

    def seed(self) -> None:
        self.ledger.urls.clear_due()
        if not self.plan.is_refresh:
            self.frontier.seed()
        elif self.plan.due_by:
            self.ledger.suspects.make_due(self.plan.walk)
            self.frontier.seed_by_time(self.plan.due_by)
        else:
            self.frontier.open_all_turns()

    async def advance(self) -> bool:
        """Called when nothing is due. Returns whether that may have changed."""
        frontier, resumes = self.frontier, self.plan.resumes
        # The links of new pages go before those that pages used to have.
        if frontier.open_all_turns() or await self._review(only_new_pages=True):
            return True
        if not self.plan.is_refresh and frontier.reach_orphans():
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
        self, visit: Visit, outcome: Outcome, note: str | None = None, *, changed: bool = False, temporary: bool = False
    ) -> None:
        """Notes what the site answered. If that would remove a page, it waits for the guard."""
        removes = outcome not in (Outcome.PAGE, Outcome.FAILED)
        if removes and (answer := self.screen.measure(visit, Reply(outcome, note, is_temporary=temporary))):
            self.screen.set_aside(visit, Cause.SITE, answer)
            if outcome is Outcome.REDIRECT and note:
                self.frontier.follow_redirect(visit, note)
        else:
            self.screen.clear(visit)
            self._note(visit, outcome, note, changed=changed)

    def _let_in(self, visit: Visit, outcome: Outcome, note: str | None) -> None:
        self._note(visit, outcome, note, changed=outcome is Outcome.PAGE)

    def _note(self, visit: Visit, outcome: Outcome, note: str | None, *, changed: bool) -> None:
        visit.checked_lastmod = settled_lastmod(visit.lastmod)
        self.visit_times.note_answer(visit, outcome, changed=changed)
        self.ledger.urls.record(visit, self.id, outcome, note)
        if outcome is Outcome.FAILED:
            self.ledger.pages.set_leaving(visit.id, None)
        elif outcome is not Outcome.PAGE:
            self.ledger.responses.discard(visit.id)
            self.ledger.urls.set_dropped(visit, None)
            self.ledger.pages.delete(visit.id)
        if visit.target:
            self.frontier.follow_redirect(visit, visit.target)
        if outcome is not Outcome.PAGE:
            logger.info("%s: %s: %s", visit.url, outcome, printable(note or ""))

    def drop(self, visit: Visit, reason: str) -> None:
        self.ledger.urls.set_dropped(visit, reason)
        self.ledger.pages.set_leaving(visit.id, reason)

    def runaway(self, error: Exception) -> None:
        self.report_error(error)
        self.runaways += 1
        if self.runaways >= MAX_RUNAWAYS:
            self.fail(error)

    def report(self, message: str, exit_code: int = INCOMPLETE) -> None:
        self.problems[message] = exit_code

    def report_error(self, error: BaseException) -> None:
        self.report(str(error), exit_code_of(error))

    def fail(self, error: BaseException) -> None:
        """Ends the run: its picture of the site can no longer be trusted, so it deletes nothing."""
        if self.is_shared and isinstance(error, LedgerLostError):
            return  # the worker's next commit meets it too, and joins the crawl again
        if isinstance(error, EXPECTED_ERRORS):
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
