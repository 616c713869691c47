"""What a process keeps open for the whole of a run."""

import signal
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from searchbot.backends.contract import Backend
from searchbot.backends.opening import open_backend
from searchbot.crawl.edits import RuleDigests
from searchbot.crawl.options import RunOptions
from searchbot.crawl.plan import RunPlan, plan_run
from searchbot.errors import HandedOverError
from searchbot.indexing.preflight import check_backend
from searchbot.indexing.sinks import Sinks
from searchbot.ledger import Ledger, open_database
from searchbot.ledger.database import LedgerBusyError
from searchbot.ledger.live import Live
from searchbot.ledger.opening import open_ledger, place_of_ledger
from searchbot.ledger.runs import REFRESH
from searchbot.profile.loader import Profile, Setup
from searchbot.terminal import tell

if TYPE_CHECKING:
    from searchbot.search.semantic.choice import Loaded

_PAUSE = 0.2
_TRIES_WITHOUT_HEARTBEAT = 5  # a run writes its first heartbeat just after it has locked the ledger


@dataclass(frozen=True)
class Resources:
    """The profile and the places that a run writes to."""

    profile: Profile
    options: RunOptions
    digests: RuleDigests
    ledger: Ledger
    backend: Backend
    sinks: Sinks
    model: "Loaded | None"  # for search by meaning

    @classmethod
    def open(cls, profile: Profile, options: RunOptions, stack: ExitStack, *, retry_timeout: float) -> "Resources":
        """Raises before any request if the run cannot work."""
        digests = RuleDigests.of(profile, options.users_pipelines)
        sinks = Sinks(profile, is_dry_run=options.is_dry_run)
        backend = stack.enter_context(closing(open_backend(profile, retry_timeout)))
        check_backend(backend, profile)
        ledger = stack.enter_context(closing(_wait_for_ledger(profile, options)))
        model = None
        if profile.options.semantic and not options.is_dry_run:
            from searchbot.indexing.embedding.stage import load_first_model

            model = load_first_model(profile, ledger)
        return cls(profile, options, digests, ledger, backend, sinks, model)

    def plan_run(self, *, only_due: bool) -> RunPlan:
        options = self.options._replace(only_due=only_due)
        return plan_run(self.ledger, self.backend, self.profile, options, self.digests)


def is_shared(setup: Setup, options: RunOptions) -> bool:
    """Whether the run is one of many workers."""
    return bool(setup.options.ledger) and options.crawls and not options.urls


def _wait_for_ledger(setup: Setup, options: RunOptions) -> Ledger:
    """If another run has the ledger, --url hands its pages to that run.

    Other runs wait for an incremental one to end, so that a publishing hook cannot cancel a crawl.
    """
    tries = unexplained = 0
    while True:
        try:
            return open_ledger(setup, "share" if is_shared(setup, options) else "write", is_dry_run=options.is_dry_run)
        except LedgerBusyError:
            with closing(Live(open_database(place_of_ledger(setup), setup.name, "side"))) as live:
                if options.urls and not tries:
                    live.request(options.urls)
                elif options.urls and not live.is_requested(options.urls):
                    raise HandedOverError(f"The running crawl of {setup.name} fetches that next.") from None
                kinds = {worker.kind for worker in live.workers()}
            unexplained = 0 if kinds else unexplained + 1
            if not options.urls and (kinds - {REFRESH} or unexplained > _TRIES_WITHOUT_HEARTBEAT):
                raise
        if (tries := tries + 1) == 10:
            tell(f"Waiting for another run of {setup.name}.")
        _pause()


def _pause() -> None:
    """Sleeps so that Ctrl-C still works. Scrapy's signal handlers need the event loop, which is blocked here."""
    handlers = {number: signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGTERM)}
    time.sleep(_PAUSE)
    for number, handler in handlers.items():
        signal.signal(number, handler)
