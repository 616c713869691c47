"""What the ledger needs of a database.

Its SQL is what SQLite and PostgreSQL have in common, with `?` for parameters. Each database translates the few
exceptions: `IN ?` for a list, `IS DISTINCT FROM` and `unix_time()`. Tables are declared for each database apart, in
`migrations/`.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar, Literal

from searchbot.errors import LedgerError

# For statements that take quadratic time if PostgreSQL plans them by stale statistics. To SQLite they are comments.
NEXT_BATCH = "/* follows an index, and stops at its limit */"
JOINS_SETS = "/* both sides may be large */"

Row = tuple[Any, ...]
# read: a snapshot. write: the only writer. share: one of many writers. side: each statement commits at once.
Access = Literal["read", "write", "share", "side"]


class LedgerBusyError(LedgerError):
    """Another run is writing to the ledger."""

    def __init__(self, profile: str) -> None:
        super().__init__(f"Another crawl or apply of the profile {profile} is running. Wait for it to end, or stop it.")


class LedgerLostError(LedgerError):
    """The connection or the lease is gone, and with it what was not committed. A new one may work."""


class Database(ABC):
    """One long transaction between commits. After a failure nothing more is written, so no half step is kept."""

    failure: LedgerError | None = None
    session: str  # names this connection
    can_be_shared = False
    dialect: ClassVar[str]  # as in the names of its migration files
    _work_tables: ClassVar[Mapping[str, str]]  # CREATE statements for data that lasts no longer than a run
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
        """Leaves an empty table of that name."""
        self.execute(f"DROP TABLE IF EXISTS {name}")
        self.execute(self._work_tables[name])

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
    def stored_format(self) -> int:
        """0 if there is no ledger yet."""

    @abstractmethod
    def migration_lock(self) -> AbstractContextManager[object]:
        """Waits until no other process is migrating."""

    @abstractmethod
    def lock_out_writers(self) -> AbstractContextManager[bool]:
        """Within the migration lock. Gives False at once if a run is writing."""

    @abstractmethod
    def apply_migration(self, script: str, version: int) -> None:
        """Within both locks. Runs the script and stores the format version: both or neither."""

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
