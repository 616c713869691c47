"""What the ledger needs of a database.

Its SQL is what SQLite and PostgreSQL have in common, with `?` for parameters. Each database translates the few
exceptions: `IN ?` for a list, `IS DISTINCT FROM` and `unix_time()`.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from searchbot.errors import LedgerError

FORMAT_VERSION = 3

# For statements that take quadratic time if PostgreSQL plans them by stale statistics. To SQLite they are comments.
NEXT_BATCH = "/* follows an index, and stops at its limit */"
JOINS_SETS = "/* both sides may be large */"

Row = tuple[Any, ...]
# A snapshot; the only writer; one of many writers; a connection beside those, on which each statement commits.
Access = Literal["read", "write", "share", "side"]


class LedgerBusyError(LedgerError):
    def __init__(self, profile: str) -> None:
        super().__init__(f"Another crawl or apply of the profile {profile} is running. Wait for it to end, or stop it.")


class LedgerLostError(LedgerError):
    """The connection or the lease is gone, and with it what was not committed. A new one may work."""


class Database(ABC):
    """One long transaction between commits. After a failure nothing more is written, so no half step is kept."""

    failure: LedgerError | None = None
    session: str  # names this connection
    can_be_shared = False
    run_table = "TEMP TABLE"  # for data that lasts as long as a run
    _errors: type[Exception]

    def connect(self) -> None:
        self.failure, self.session = None, f"searchbot {os.urandom(8).hex()}"
        self._connect()

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        self._check()
        try:
            return self._rows(sql, parameters)
        except self._errors as error:
            raise self._fail(error) from error

    def row(self, sql: str, *parameters: object) -> Row | None:
        return next(iter(self.rows(sql, *parameters)), None)

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.row(sql, *parameters)
        return row[0] if row else None

    def stream(self, sql: str, *parameters: object) -> Iterator[Row]:
        """In constant memory. It ends with the transaction."""
        self._check()
        try:
            for row in self._stream(sql, parameters):  # noqa: UP028 (which would close a cursor after its database)
                yield row
        except self._errors as error:
            raise self._fail(error) from error

    def execute(self, sql: str, *parameters: object) -> None:
        self.rows(sql, *parameters)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._check()
        try:
            self._execute_many(sql, rows)
        except self._errors as error:
            raise self._fail(error) from error

    def reset_work_table(self, name: str) -> None:
        self.execute(f"DROP TABLE IF EXISTS {name}")
        self.execute(
            f"""CREATE {self.run_table} {name} (
                id TEXT, index_name TEXT, url TEXT, digest TEXT, PRIMARY KEY (id, index_name))"""
        )

    def commit(self) -> None:
        self.execute("COMMIT")
        self.execute("BEGIN")

    def _check(self) -> None:
        if self.failure:
            raise self.failure.with_traceback(None)

    def _fail(self, error: Exception) -> LedgerError:
        self.failure = self._explain(error)
        return self.failure

    @abstractmethod
    def close(self) -> None:
        """Drops whatever was not committed."""

    @abstractmethod
    def end_expired_sessions(self) -> None:
        """A frozen or vanished process would keep its locks for ever."""

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _rows(self, sql: str, parameters: Sequence[object]) -> list[Row]: ...

    @abstractmethod
    def _stream(self, sql: str, parameters: Sequence[object]) -> Iterator[Row]: ...

    @abstractmethod
    def _execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    def _explain(self, error: Exception) -> LedgerError: ...


def upsert(table: str, key: str, *columns: str) -> str:
    return f"""INSERT INTO {table} ({key}, {", ".join(columns)}) VALUES (?{", ?" * len(columns)})
        ON CONFLICT ({key}) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in columns)}"""


def script(name: str) -> str:
    return Path(__file__).with_name(f"{name}.sql").read_text(encoding="utf-8")


def refuse_newer_format(ledger: object, version: int) -> None:
    if version > FORMAT_VERSION:
        raise LedgerError(f"{ledger} was written by a newer searchbot (format {version}). Upgrade searchbot.")
