"""Streams databases' rows into a run, a batch at a time."""

import asyncio
import logging

from searchbot.crawl.frontier import Frontier
from searchbot.crawl.problems import Problems
from searchbot.crawl.recorder import Recorder
from searchbot.errors import ProfileError
from searchbot.fetch.sources.databases import Database, QueryFailedError
from searchbot.indexing.daemon_thread import DaemonThread
from searchbot.ledger.encoding import digest_bytes
from searchbot.ledger.responses import Head
from searchbot.ledger.urls import Due, Outcome, UrlRecord, Urls
from searchbot.profile.loader import Profile
from searchbot.profile.starts import DATABASE_URL
from searchbot.rules.reasons import Kind, Reason

logger = logging.getLogger(__name__)


class Rows:
    """Runs the profile's queries. Each row becomes a due URL, and its text waits here until the dispatcher takes it."""

    def __init__(
        self, profile: Profile, urls: Urls, frontier: Frontier, recorder: Recorder, problems: Problems
    ) -> None:
        self._timeout = profile.options.timeout
        self._urls = urls
        self._frontier = frontier
        self._recorder = recorder
        self._problems = problems
        positions = range(len(profile.options.databases))
        self._databases = {DATABASE_URL.format(n + 1): Database(profile, n) for n in positions}
        self._waiting: dict[str, bytes] = {}
        self._unusable = 0
        self._taken = asyncio.Event()
        self._one_at_a_time = asyncio.Lock()

    async def stream(self, record: UrlRecord) -> None:
        database = self._databases[record.url]
        batches, seconds = database.batches(), self._timeout
        thread = DaemonThread()  # drivers want a connection to stay with its thread
        try:
            async with self._one_at_a_time:
                while (batch := await asyncio.wait_for(thread.call(lambda: next(batches, None)), seconds)) is not None:
                    seconds = database.timeout
                    await self._hand_over(record, batch)
        except TimeoutError:
            self._recorder.record(record, Outcome.FAILED, f"no answer within {seconds:g} s")
        except QueryFailedError as error:
            self._recorder.record(record, Outcome.FAILED, str(error))
        except ProfileError as error:
            self._recorder.record(record, Outcome.FAILED, "a column is missing")
            self._problems.report_error(error)
        else:
            self._recorder.record(record, Outcome.PAGE)
            self._urls.set_dropped(record, str(Reason(Kind.LISTING, "database")))
        finally:
            if self._unusable:
                logger.warning("Rows left out for an incomplete or repeated address: %s", self._unusable)
                self._unusable = 0
            thread.end_with(batches.close)

    async def _hand_over(self, database: UrlRecord, batch: list[tuple[str | None, bytes]]) -> None:
        pages = {url: page for url, page in reversed(batch) if url}
        reached = self._frontier.reach_rows(database, list(pages))
        self._unusable += len(batch) - sum(bool(row.due or row.skip) for row in reached)
        self._waiting = {row.url: pages[row.url] for row in reached if row.due}
        while self._waiting:
            self._taken.clear()
            await self._taken.wait()

    def take(self, record: UrlRecord) -> tuple[Head, bytes] | None:
        """The row as it was just read. One that a whole result lacks is recorded as gone."""
        if record.due == Due.REPLAY:
            return None
        body = self._waiting.pop(record.url, None)
        if not self._waiting:
            self._taken.set()
        if body is not None:
            return Head(digest_bytes(body), len(body), "text/html; charset=utf-8", "", None, None, None), body
        database = self._urls.get(record.parent)
        if database and (database.checked_run, database.outcome) == (self._recorder.run, Outcome.PAGE):
            self._recorder.record(record, Outcome.DELETED, "the query no longer gives it")
        return None
