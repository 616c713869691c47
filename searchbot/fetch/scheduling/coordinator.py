"""What the local and the distributed coordinator have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from searchbot.crawl.distributed.lease import LeaseKeeper
from searchbot.crawl.lifecycle import Lifecycle
from searchbot.crawl.plan import RunPlan
from searchbot.crawl.problems import Problems
from searchbot.crawl.resources import Resources
from searchbot.crawl.summary import Summary
from searchbot.fetch.scheduling.dispatcher import Dispatcher
from searchbot.fetch.scheduling.sites import Sites


class WiredRun(NamedTuple):
    """The components that follow one plan."""

    lifecycle: Lifecycle
    dispatcher: Dispatcher
    summarize: Callable[[], Summary]


class Coordinator(ABC):
    """Begins a run, commits its work, and ends it."""

    def __init__(
        self,
        resources: Resources,
        problems: Problems,
        sites: Sites,
        lease: LeaseKeeper,
        wire: Callable[[RunPlan], WiredRun],
    ) -> None:
        self.run: WiredRun | None = None  # a worker has none until the leader has made the plan
        self._resources = resources
        self._ledger = resources.ledger
        self._problems = problems
        self._sites = sites
        self._lease = lease
        self._wire = wire

    @property
    @abstractmethod
    def opening(self) -> str:
        """The first words that the user sees."""

    @abstractmethod
    async def begin(self) -> None: ...

    @abstractmethod
    def keeps_running(self) -> bool:
        """Asked whenever Scrapy is idle. False closes the spider."""

    @abstractmethod
    async def end(self, *, at_users_limit: bool) -> Summary | None:
        """None if another worker sums the crawl up."""

    def _sum_up(self, run: WiredRun) -> Summary:
        summary = run.summarize()
        for shortfall in summary.shortfalls():
            self._problems.report(shortfall)
        summary.record(self._problems.exit_codes)
        self._ledger.runs.end(run.lifecycle.plan.run, self._problems.exit_code)
        self._ledger.commit()
        return summary
