"""Which URLs a run asks the site for. The others are replayed from the ledger."""

import math

from searchbot.crawl.freshness import Freshness
from searchbot.crawl.plan import RunPlan
from searchbot.crawl.revisits import VisitTimes
from searchbot.ledger import Ledger
from searchbot.ledger.urls import Due, Outcome, UrlRecord
from searchbot.rules.urls.roles import DOCUMENT_ROLES, LISTS, Role


class PageBudget:
    """How many more pages max_pages allows. A page that is replayed counts too."""

    def __init__(self, limit: int | None) -> None:
        self.limit = limit or math.inf
        self.spent = 0
        self.ceiling = self.limit  # lower while other workers hold some of the rest

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.limit

    def has_room(self, downloads: int) -> bool:
        """Downloads in progress count, since each may give a page."""
        return self.spent + downloads < self.ceiling

    def reserve(self, downloads: int, held_by_others: int, workers: int) -> int:
        """Reserves an equal share of the unreserved pages, and returns this worker's total.

        A worker without sites passes 0 for `workers`, and reserves only its downloads.
        """
        free = max(0, self.limit - self.spent - held_by_others - downloads)
        held = downloads + (math.ceil(free / workers) if workers else 0)
        self.ceiling = self.spent + held
        return held


class FetchPolicy:
    """Decides for each due URL whether it needs a request."""

    def __init__(
        self, plan: RunPlan, ledger: Ledger, budget: PageBudget, visit_times: VisitTimes, freshness: Freshness
    ) -> None:
        self.budget = budget
        self.freshness = freshness
        self._plan = plan
        self._ledger = ledger
        self._visit_times = visit_times

    def is_answered_by_ledger(self, record: UrlRecord) -> bool:
        plan, budget = self._plan, self.budget
        if record.due == Due.REPLAY:
            return True
        is_held = plan.asks_for_held_pages and record.role != Role.ROW and self._ledger.suspects.get(record.id)
        if not plan.crawls:
            return not is_held
        if _is_always_fetched(record):
            return False
        if is_held:
            return budget.is_spent
        if plan.due_by and not self._visit_times.is_due(record, plan.due_by):
            budget.spent += record.outcome == Outcome.PAGE and record.role in DOCUMENT_ROLES
            return True
        # An interrupted crawl has fetched it. Whatever could delete a document is asked for again.
        was_fetched = plan.resumes and plan.resumes <= record.checked_run < plan.run
        if was_fetched and record.outcome == Outcome.PAGE and not record.dropped:
            budget.spent += 1
            return True
        return budget.is_spent

    def is_answered_by_sitemap(self, record: UrlRecord) -> bool:
        """Whether a sitemap says that the page is unchanged. That does not count with --due or --url."""
        is_vouched_for = not (self._plan.due_by or record.is_requested) and self.freshness.is_vouched_for(record)
        self.budget.spent += is_vouched_for
        return is_vouched_for

    def has_room_for(self, record: UrlRecord, downloads: int) -> bool:
        return _is_always_fetched(record) or self.budget.has_room(downloads)


def _is_always_fetched(record: UrlRecord) -> bool:
    return record.is_requested or record.second_look or record.role in LISTS
