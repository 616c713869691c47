"""For commands that have nothing to say before the first crawl."""

from searchbot.errors import LedgerError
from searchbot.ledger import Ledger
from searchbot.ledger.opening import open_ledger
from searchbot.profile.loader import Setup


def read_ledger(setup: Setup) -> Ledger:
    ledger = open_ledger(setup)
    if not ledger.runs.recent(1):
        ledger.close()
        raise LedgerError(setup.advice_to_crawl)
    return ledger
