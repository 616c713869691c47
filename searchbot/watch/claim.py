"""Which profiles have a watch. On a shared ledger each watch is a worker, and claims nothing."""

from contextlib import ExitStack

from filelock import FileLock, Timeout

from searchbot.errors import LedgerError
from searchbot.profile.loader import Setup

_LOCK = "watch.lock"
_SECONDS_OF_A_LOOK = 0.3  # is_watched holds the lock for a moment


def claim(setup: Setup, locks: ExitStack) -> None:
    if setup.options.ledger:
        return
    setup.location.state.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        locks.enter_context(FileLock(setup.location.state / _LOCK, timeout=_SECONDS_OF_A_LOOK))
    except Timeout:
        raise LedgerError(f"Another searchbot watch has the profile {setup.name}. Stop that one first.") from None


def is_watched(setup: Setup) -> bool | None:
    """None if this machine cannot tell."""
    if setup.options.ledger:
        return None
    if not (path := setup.location.state / _LOCK).exists():
        return False
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True
    except OSError:
        return None
