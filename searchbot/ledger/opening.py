"""The ledger that a profile names."""

from pathlib import Path

from searchbot.ledger import Ledger
from searchbot.ledger.database import Access
from searchbot.profile.loader import Setup


def open_ledger(setup: Setup, access: Access = "read", *, is_dry_run: bool = False) -> Ledger:
    return Ledger(place_of_ledger(setup), setup.name, access, is_dry_run=is_dry_run)


def place_of_ledger(setup: Setup) -> Path | str:
    return url.get_secret_value() if (url := setup.options.ledger) else setup.location.state
