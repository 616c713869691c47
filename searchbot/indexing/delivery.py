"""From the outbox to the index, while the crawl runs."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import suppress
from typing import Any

from searchbot.backends.contract import Backend, Change
from searchbot.errors import BackendError
from searchbot.indexing.writers import label_writes
from searchbot.ledger import Ledger
from searchbot.ledger.outbox import BATCH_DOCUMENTS, OutboxEntry

logger = logging.getLogger(__name__)

SEND_SECONDS = 2.0
RETRY_SECONDS = 30.0
# Preparing more at once would stall the downloads. The embedded index gains more from few commits.
WORTH_SENDING = 300
WORTH_EMBEDDING = 1000
MAX_BACKLOG = 2 * BATCH_DOCUMENTS


def as_changes(entries: Iterable[OutboxEntry], version: int | None = None) -> Iterator[Change]:
    return (Change(entry.index_name, entry.id, entry.source, version) for entry in entries)


class Delivery:
    """Sends the outbox to the back end in batches, and notes what it acknowledges."""

    def __init__(self, ledger: Ledger, backend: Backend, *, is_embedded: bool, hold_seconds: float) -> None:
        """If indexing competes with the crawl for the CPU, nothing is sent for the first `hold_seconds`."""
        self._hold_seconds = hold_seconds
        self.failure: BackendError | None = None
        self.competes_with_crawl = False  # set by the fetcher when a site answers at once
        self._worth_sending = WORTH_EMBEDDING if is_embedded else WORTH_SENDING
        self._ledger = ledger
        self._backend = backend
        self._backlog = 0
        self._sending = False
        self._task: asyncio.Task[None] | None = None
        self._stopped = asyncio.Event()
        self._wanted = asyncio.Event()
        self._room = asyncio.Event()

    async def admit(self) -> None:
        """Counts one more document, and holds the crawl back while a working index lags far behind."""
        self._backlog += 1
        if self._backlog >= self._worth_sending and not self.failure:
            self._wanted.set()
        while self._backlog > MAX_BACKLOG and self._sending and not (self.failure or self._stopped.is_set()):
            self._room.clear()
            await self._room.wait()

    def start(self, spawn: Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]) -> None:
        self._task = self._task or spawn(self._keep_sending())

    async def _keep_sending(self) -> None:
        """While the index is away, documents wait in the ledger and the crawl goes on."""
        held_until = time.monotonic() + self._hold_seconds
        try:
            while not self._stopped.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._wanted.wait(), RETRY_SECONDS if self.failure else SEND_SECONDS)
                if self.competes_with_crawl and not self._sending:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._stopped.wait(), held_until - time.monotonic())
                self._wanted.clear()
                if not self._stopped.is_set():
                    self._sending = True
                    await self._send(self._ledger.outbox.next_additions)
        finally:
            self._tell_all_to_stop()

    async def stop(self) -> None:
        self._tell_all_to_stop()
        if self._task:
            await asyncio.wait([self._task])

    def _tell_all_to_stop(self) -> None:
        self._stopped.set()
        self._wanted.set()
        self._room.set()

    async def drain(self, *, with_deletions: bool = True) -> None:
        """Additions go first, so that a page which moves is never missing."""
        if await self._send(self._ledger.outbox.next_additions, everything=True) and with_deletions:
            await self._send(self._ledger.outbox.next_deletions, everything=True)
            await self._withdraw_exposed()
        if not self.failure:
            try:
                await asyncio.to_thread(self._backend.refresh)
            except BackendError as error:
                self.failure = error

    async def _withdraw_exposed(self) -> None:
        """If the index has rejected a page with its new readers, the old document must not stay in its place."""
        if not self.failure and (deletions := [deletion for _, deletion in self._ledger.outbox.exposed()]):
            batches = [deletions]
            await self._send(lambda: batches.pop() if batches else [])

    async def _send(self, next_entries: Callable[[], list[OutboxEntry]], *, everything: bool = False) -> bool:
        while True:
            # Whatever the index may come to hold is on disk first, so that it can always be deleted again.
            self._ledger.commit()
            version = self._ledger.sharing.version() if self._ledger.sharing else None
            label_writes(self._ledger, self._backend)
            entries = next_entries()
            try:
                rejections = await asyncio.to_thread(self._write, entries, version) if entries else {}
            except BackendError as error:
                if not self.failure and not everything:
                    logger.warning("%s Documents wait in the ledger meanwhile.", error)
                self.failure = error
                self._room.set()
                return False
            self.failure = None
            self._ledger.outbox.acknowledge(entries, rejections)
            self._backlog = max(0, self._backlog - len(entries)) if entries else 0
            self._room.set()
            # Other workers' documents are in no backlog, but they fill batches.
            lags = max(self._backlog, len(entries) if self._ledger.sharing else 0) >= self._worth_sending
            if not entries or not (everything or lags):
                return True

    def _write(self, entries: list[OutboxEntry], version: int | None) -> dict[int, str]:
        rejections = self._backend.write(list(as_changes(entries, version)))
        if all(entries[position].source for position in rejections):
            return rejections
        # There is nothing to delete from an index that never took the profile's documents.
        held = self._backend.index_stats()
        return {n: cause for n, cause in rejections.items() if entries[n].source or entries[n].index_name in held}
