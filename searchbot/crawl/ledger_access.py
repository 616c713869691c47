"""Getting the ledger to write to, when another run may have it."""

import signal
import time
from contextlib import closing

from searchbot.crawl.options import Mode, RunOptions
from searchbot.errors import HandedOverError
from searchbot.ledger import Ledger, open_database
from searchbot.ledger.database import LedgerBusyError
from searchbot.ledger.live import Live
from searchbot.ledger.opening import open_ledger, place_of_ledger
from searchbot.ledger.runs import REFRESH
from searchbot.profile.loader import Setup
from searchbot.terminal import tell

_PAUSE = 0.2
_TRIES_WITHOUT_SIGN_OF_LIFE = 5  # a run shows itself just after it has taken the ledger


def is_shared(setup: Setup, options: RunOptions) -> bool:
    return bool(setup.options.ledger) and options.mode is Mode.CRAWL and not options.urls


def wait_for_ledger(setup: Setup, options: RunOptions) -> Ledger:
    """Single pages are handed to the run that has it. Others wait for a refresh, so that a hook cancels no crawl."""
    tries = unexplained = 0
    while True:
        try:
            return open_ledger(
                setup, "share" if is_shared(setup, options) else "write", rehearsal=options.mode is Mode.DRY_RUN
            )
        except LedgerBusyError:
            with closing(Live(open_database(place_of_ledger(setup), setup.name, "side"))) as live:
                if options.urls and not tries:
                    live.request(options.urls)
                elif options.urls and not live.is_requested(options.urls):
                    raise HandedOverError(f"The running crawl of {setup.name} fetches that next.") from None
                kinds = {worker.kind for worker in live.workers()}
            unexplained = 0 if kinds else unexplained + 1
            if not options.urls and (kinds - {REFRESH} or unexplained > _TRIES_WITHOUT_SIGN_OF_LIFE):
                raise
        if (tries := tries + 1) == 10:
            tell(f"Waiting for another run of {setup.name}.")
        _pause()


def _pause() -> None:
    """Scrapy's own handlers wait for the event loop, which stands still meanwhile."""
    handlers = {number: signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGTERM)}
    time.sleep(_PAUSE)
    for number, handler in handlers.items():
        signal.signal(number, handler)
