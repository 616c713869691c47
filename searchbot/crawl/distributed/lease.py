"""A process's heartbeat in the ledger. Among many workers it is also the lease on its sites."""

from collections.abc import Callable

from searchbot.ledger import Ledger
from searchbot.ledger.live import Lease


class LeaseKeeper:
    """Holds the current lease. A worker takes a new one each time that it joins the crawl."""

    def __init__(self, ledger: Ledger, seconds: float, *, is_shared: bool) -> None:
        self._ledger = ledger
        self._seconds = seconds
        self._is_shared = is_shared
        self._lease: Lease | None = None

    def take(self, kind: str, progress: Callable[[], tuple[int, int]]) -> None:
        live, session = self._ledger.live, self._ledger.database.session
        self._lease = Lease(live, session, kind, self._seconds, progress, survives_lapse=not self._is_shared)

    def may_send(self) -> bool:
        """False once another worker may have been given this one's sites."""
        if not self._is_shared:
            return True
        return self._lease is not None and self._lease.is_certain and not self._ledger.database.failure

    def end(self) -> None:
        if self._lease:
            self._lease.end()
        self._lease = None
