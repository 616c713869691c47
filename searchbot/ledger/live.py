"""Who is working on the ledger right now, and what others ask of them."""

import os
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec

from searchbot.errors import LedgerError
from searchbot.ledger.database import Database

MAX_SECONDS_BETWEEN_BEATS = 2.0
# A worker stops this early, so that its last request is out before another worker may take the site.
USABLE_SHARE_OF_LEASE = 0.75
_BEATS_IN_RATE = 5


class WorkerStatus(msgspec.Struct):
    """What a running worker last reported."""

    name: str
    kind: str
    started_at: float
    seen_at: float
    sites: int
    visited: int
    rate: float  # URLs a second, lately


class Live:
    """The running workers, and the pages that they were asked to refresh. Each change is seen by others at once."""

    def __init__(self, side: Database) -> None:
        self.database = side

    def workers(self) -> list[WorkerStatus]:
        columns = ", ".join(WorkerStatus.__struct_fields__)
        rows = self.database.rows(f"SELECT {columns} FROM workers WHERE expires > unix_time() ORDER BY started_at")
        return [WorkerStatus(*row) for row in rows]

    def forget_workers(self) -> None:
        self.database.execute("DELETE FROM workers")

    def expire(self, session: str) -> None:
        self.database.execute("UPDATE workers SET expires = 0 WHERE session = ?", session)

    def request(self, urls: Sequence[str]) -> None:
        self.database.execute_many("INSERT INTO requests VALUES (?)", zip(urls, strict=True))

    def is_requested(self, urls: Sequence[str]) -> bool:
        return bool(self.database.value("SELECT 1 FROM requests WHERE url IN ?", list(urls)))

    def has_requests(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM requests LIMIT 1"))

    def take_requests(self) -> list[str]:
        return list(dict.fromkeys(url for (url,) in self.database.rows("DELETE FROM requests RETURNING url")))

    def close(self) -> None:
        self.database.close()


class Lease:
    """Shows that a worker is alive. A thread renews it, since one step of the worker can take minutes."""

    def __init__(
        self,
        live: Live,
        session: str,
        kind: str,
        seconds: float,
        progress: Callable[[], tuple[int, int]],
        *,
        survives_lapse: bool = False,
    ) -> None:
        """`progress` gives the number of sites with work, and of URLs visited."""
        self._progress = progress
        self._survives_lapse = survives_lapse
        self._live = live
        self._session = session
        self._seconds = seconds
        self._ended = threading.Event()
        self._renewed = (time.monotonic(), time.time())
        live.database.execute(
            """INSERT INTO workers (session, name, kind, started_at, seen_at, expires)
            VALUES (?, ?, ?, unix_time(), unix_time(), unix_time() + ?)""",
            session,
            f"{socket.gethostname()}:{os.getpid()}",
            kind,
            seconds,
        )
        self._thread = threading.Thread(target=self._keep_renewing, daemon=True)
        self._thread.start()

    @property
    def is_certain(self) -> bool:
        """Whether the lease surely holds. It asks both clocks, as the monotonic one stops while a machine sleeps."""
        age = max(time.monotonic() - self._renewed[0], time.time() - self._renewed[1])
        return age < self._seconds * USABLE_SHARE_OF_LEASE

    def _keep_renewing(self) -> None:
        history = deque([(time.monotonic(), self._progress()[1])], maxlen=_BEATS_IN_RATE)
        with suppress(LedgerError):  # the next commit finds that the lease has run out
            while not self._ended.wait(min(self._seconds / 5, MAX_SECONDS_BETWEEN_BEATS)):
                asked, (sites, visited) = (time.monotonic(), time.time()), self._progress()
                rate = (visited - history[0][1]) / (asked[0] - history[0][0])
                history.append((asked[0], visited))
                if not self._live.database.value(
                    """UPDATE workers SET seen_at = unix_time(), expires = unix_time() + ?, sites = ?, visited = ?,
                    rate = ? WHERE session = ? AND (expires > unix_time() OR ? = 1) RETURNING 1""",
                    *(self._seconds, sites, visited, round(rate, 1), self._session, self._survives_lapse),
                ):
                    return
                self._renewed = asked
                self._live.database.end_expired_sessions()

    def end(self) -> None:
        self._ended.set()
        self._thread.join()
        with suppress(LedgerError):  # then it runs out by itself
            self._live.expire(self._session)
