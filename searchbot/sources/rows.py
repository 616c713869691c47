"""Streams databases' rows into a run, a batch at a time."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from searchbot.crawl.run import Run
from searchbot.items import Page
from searchbot.ledger.encoding import digest_bytes
from searchbot.ledger.responses import Head
from searchbot.ledger.urls import Outcome, Visit
from searchbot.profile.errors import ProfileError
from searchbot.profile.starts import DATABASE_URL
from searchbot.sources.databases import Database, QueryFailedError


class Rows:
    def __init__(self, run: Run) -> None:
        self._run = run
        positions = range(len(run.profile.options.databases))
        self._databases = {DATABASE_URL.format(n + 1): Database(run.profile, n) for n in positions}
        self._waiting: dict[str, bytes] = {}
        self._taken = asyncio.Event()
        self._fully_read: set[int] = set()
        self._one_at_a_time = asyncio.Lock()

    async def stream(self, visit: Visit) -> None:
        run, loop = self._run, asyncio.get_running_loop()
        batches = self._databases[visit.url].batches()
        thread = ThreadPoolExecutor(1)  # drivers want a connection to stay with its thread
        try:
            async with self._one_at_a_time:
                while (batch := await loop.run_in_executor(thread, next, batches, None)) is not None:
                    self._waiting = {url: batch[url] for url in run.frontier.reach_rows(visit, list(batch))}
                    while self._waiting:
                        self._taken.clear()
                        await self._taken.wait()
        except QueryFailedError as error:
            run.record(visit, Outcome.FAILED, str(error))
        except ProfileError as error:
            run.record(visit, Outcome.FAILED, "a column is missing")
            run.report_error(error)
        else:
            self._fully_read.add(visit.id)
            run.record(visit, Outcome.PAGE)
            run.ledger.urls.set_dropped(visit, "listing: database")
        finally:
            thread.submit(batches.close)
            thread.shutdown(wait=False)

    def take(self, visit: Visit) -> Page | None:
        """The row as it was just read. One that a whole result lacks is recorded as gone."""
        body = self._waiting.pop(visit.url, None)
        if not self._waiting:
            self._taken.set()
        if body is not None:
            return Page(
                visit, Head(digest_bytes(body), len(body), "text/html; charset=utf-8", "", None, None, None), body
            )
        if visit.parent in self._fully_read:
            self._run.record(visit, Outcome.GONE_ROW, "the query no longer gives it")
        return None
