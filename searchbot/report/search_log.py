"""What visitors searched for and opened, as counts by day. It is a file of its own, so that no crawl has to wait."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from searchbot.errors import LedgerError
from searchbot.profile.loader import Setup

FILE_NAME = "searches.sqlite"
DAYS_KEPT = 90
MAX_ROWS_A_DAY = 5000  # of each table
MAX_TEXT_LENGTH = 200

_SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS searches (
    day INTEGER NOT NULL,  -- since 1970, in UTC
    text TEXT NOT NULL,
    times INTEGER NOT NULL,
    hits INTEGER NOT NULL,  -- the most that it had on that day
    is_filtered INTEGER NOT NULL,  -- each time, by a facet or an index
    PRIMARY KEY (day, text)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS openings (
    day INTEGER NOT NULL,
    text TEXT NOT NULL,
    url TEXT NOT NULL,  -- empty for another profile's page
    times INTEGER NOT NULL,
    PRIMARY KEY (day, text, url)
) WITHOUT ROWID;
"""
_ADD_SEARCH = """INSERT INTO searches VALUES (?, ?, 1, ?, ?) ON CONFLICT (day, text) DO UPDATE
    SET times = times + 1, hits = max(hits, excluded.hits), is_filtered = min(is_filtered, excluded.is_filtered)"""
_ADD_OPENING = "INSERT INTO openings VALUES (?, ?, ?, 1) ON CONFLICT (day, text, url) DO UPDATE SET times = times + 1"
# The rarest go first, so that a flood of junk pushes out neither a frequent search nor another day.
_TRIM = f"""DELETE FROM {{table}} WHERE day = ?1 AND ({{key}}) IN (
    SELECT {{key}} FROM {{table}} WHERE day = ?1 ORDER BY times DESC, length(text) LIMIT -1 OFFSET {MAX_ROWS_A_DAY})"""
# Beside one max(), SQLite takes a plain column from the row that has the maximum.
_TALLIES = """WITH
    searched AS (SELECT text, sum(times) AS times, max(day), hits, is_filtered FROM searches WHERE day > ?1 GROUP BY 1),
    pages AS (SELECT text, url, sum(times) AS times FROM openings WHERE day > ?1 GROUP BY 1, 2),
    opened AS (SELECT text, sum(times) AS times, max(times * (url != '')), url FROM pages GROUP BY 1)
    SELECT text, searched.times, hits, is_filtered, coalesce(opened.times, 0), coalesce(url, '')
    FROM searched LEFT JOIN opened USING (text) ORDER BY searched.times DESC, text"""


class Searched(NamedTuple):
    """One search of a visitor."""

    text: str
    hits: int
    is_filtered: bool


class Opened(NamedTuple):
    """One result that a visitor opened."""

    text: str
    url: str


class Tally(NamedTuple):
    """All that the log has about one search."""

    text: str
    times: int
    hits: int  # on the last day that it was made
    is_filtered: bool
    openings: int
    most_opened: str  # empty if no page of this profile was opened


def today() -> int:
    return int(time.time() // 86400)


class SearchLog:
    """One profile's log. Its methods raise LedgerError if the file cannot be used."""

    def __init__(self, setup: Setup) -> None:
        self.path: Path = setup.location.state.absolute() / FILE_NAME
        # With a cluster, crawls may keep their state elsewhere. Without one, a missing folder says that none has run.
        self._creates_folder = bool(setup.cluster)

    def add(self, events: Iterable[Searched | Opened]) -> None:
        """Also forgets old days."""
        day = today()
        with self._explaining_failures():
            if self._creates_folder:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
            with closing(sqlite3.connect(self.path)) as database, database:
                database.executescript(_SCHEMA)
                for event in events:
                    database.execute(_ADD_SEARCH if isinstance(event, Searched) else _ADD_OPENING, (day, *event))
                for table, key in (("searches", "text"), ("openings", "text, url")):
                    database.execute(f"DELETE FROM {table} WHERE day <= ?", [day - DAYS_KEPT])
                    if (
                        database.execute(f"SELECT count(*) FROM {table} WHERE day = ?", [day]).fetchone()[0]
                        > MAX_ROWS_A_DAY
                    ):
                        database.execute(_TRIM.format(table=table, key=key), [day])

    def tallies(self) -> Iterator[Tally]:
        """The most frequent first."""
        with self._explaining_failures():
            if self.path.exists() and self.path.stat().st_size:
                with closing(sqlite3.connect(self.path)) as database:
                    yield from map(Tally._make, database.execute(_TALLIES, [today() - DAYS_KEPT]))

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise LedgerError(f"There is no folder {self.path.parent}. Crawl the profile first.") from None
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            remedy = "Check that its folder is yours to write and has free space. If the file is damaged, delete it."
            raise LedgerError(f"Cannot use {self.path}: {cause}. {remedy}") from None
