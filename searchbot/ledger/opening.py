"""The ledger that a profile names."""

from pathlib import Path

from searchbot.ledger import Ledger
from searchbot.ledger.database import Access
from searchbot.profile.loader import Setup


def open_ledger(setup: Setup, access: Access = "read", *, rehearsal: bool = False) -> Ledger:
    return Ledger(place_of_ledger(setup), setup.name, access, rehearsal=rehearsal)


def place_of_ledger(setup: Setup) -> Path | str:
    return url.get_secret_value() if (url := setup.options.ledger) else setup.location.state
