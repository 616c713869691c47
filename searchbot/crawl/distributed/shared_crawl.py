"""What all workers of a crawl agree on. It is read and written only in a worker's turn."""

from typing import Self

import msgspec

from searchbot.crawl.links import FIRST
from searchbot.crawl.plan import RunPlan
from searchbot.crawl.run import Run
from searchbot.ledger import Ledger

_FACT = "shared crawl"


class SharedCrawl(msgspec.Struct):
    rules: dict[str, str]
    only_due: bool
    members: list[str] = []
    leader: str | None = None  # plans, delivers and ends the crawl, beside its share of the sites
    plan: RunPlan | None = None
    last_priority: int = FIRST
    complete: bool = False
    is_settled: bool = False
    allows_deletions: bool = False
    has_runaways: bool = False
    problems: dict[str, int] = {}
    pages: int = 0
    reserved_pages: dict[str, int] = {}

    @classmethod
    def read(cls, ledger: Ledger) -> Self | None:
        fact = ledger.runs.fact(_FACT)
        return msgspec.convert(fact, cls) if fact else None

    def write(self, ledger: Ledger) -> None:
        ledger.runs.set_fact(_FACT, self)

    def is_open(self, ledger: Ledger) -> bool:
        if self.plan is None:
            return True
        latest = ledger.runs.recent(1)[0]
        return latest.id == self.plan.run and not latest.finished_at

    def exchange_with(self, run: Run) -> None:
        """Each of these only ever moves one way, so the order of turns does not matter."""
        self.last_priority = max(self.last_priority, run.frontier.last_priority)
        run.frontier.allow_priorities(self.last_priority)
        self.complete = run.complete = self.complete or run.complete
        self.is_settled = run.is_settled = self.is_settled or run.is_settled
        self.allows_deletions = run.allows_deletions = self.allows_deletions or run.allows_deletions
        self.has_runaways |= bool(run.runaways)
        run.runaways = run.runaways or int(self.has_runaways)
        self.problems |= run.problems
        run.problems |= self.problems
