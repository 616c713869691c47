"""What all workers of a crawl agree on. A worker reads and writes it only during a sync, under one lock."""

from typing import Self

import msgspec

from searchbot.crawl.lifecycle import Milestones
from searchbot.crawl.plan import RunPlan
from searchbot.crawl.problems import Problems
from searchbot.ledger import Ledger

_FACT = "shared crawl"


class SharedCrawl(msgspec.Struct):
    """The members, the plan and the progress of a crawl with many workers."""

    rules: dict[str, str]
    only_due: bool
    members: list[str] = []
    leader: str | None = None  # plans, delivers and ends the crawl, beside its share of the sites
    plan: RunPlan | None = None
    lists_are_read: bool = False
    milestones: Milestones = msgspec.field(default_factory=Milestones)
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

    def exchange(self, milestones: Milestones, problems: Problems) -> None:
        """Merges this worker's state with the shared one. Values only grow, so the order of syncs does not matter."""
        self.milestones.add(milestones)
        milestones.add(self.milestones)
        self.has_runaways |= bool(problems.runaways)
        problems.runaways = problems.runaways or int(self.has_runaways)
        self.problems |= problems.exit_codes
        problems.exit_codes |= self.problems
