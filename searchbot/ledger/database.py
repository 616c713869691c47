"""The SQLite file: its lock, its format version and its failures."""

import fcntl
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

FORMAT_VERSION = 1
FILE_NAME = "ledger.sqlite"

Row = tuple[Any, ...]


class LedgerError(Exception):
    """The ledger cannot be used. The message gives cause and remedy."""


class Database:
    """One long transaction between commits. After a failure nothing more is written, so no half step is kept."""

    def __init__(self, folder: Path, *, writable: bool) -> None:
        self.path = folder / FILE_NAME
        self.failure: LedgerError | None = None
        self._lock: BinaryIO | None = None
        try:
            self._connection = self._open_to_write() if writable else self._open_to_read()
        except BlockingIOError:
            raise LedgerError(
                f"Another crawl or apply of the profile {folder.name} is running. Wait for it to end, or stop it."
            ) from None
        except (OSError, sqlite3.Error) as error:
            raise self._failed(error) from None

    def _open_to_write(self) -> sqlite3.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.parent.chmod(0o700)
        self._lock = self.path.with_name("lock").open("wb")
        fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        self.path.touch(mode=0o600)
        connection = sqlite3.connect(self.path, timeout=30)
        connection.executescript("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        connection.executescript("PRAGMA cache_size = -32000; PRAGMA journal_size_limit = 64000000;")
        if not self._has_schema(connection):
            _create_schema(connection)
        connection.execute("BEGIN")
        return connection

    def _open_to_read(self) -> sqlite3.Connection:
        """A snapshot, which is empty before the first crawl."""
        if self.path.exists():
            connection = sqlite3.connect(self.path, timeout=30)
            connection.execute("BEGIN")
            if self._has_schema(connection):
                return connection
            connection.close()
        connection = sqlite3.connect(":memory:")
        _create_schema(connection)
        return connection

    def _has_schema(self, connection: sqlite3.Connection) -> bool:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise LedgerError(f"{self.path} was written by a newer searchbot (format {version}). Upgrade searchbot.")
        return bool(version)

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        try:
            return self._usable().execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._failed(error) from error

    def row(self, sql: str, *parameters: object) -> Row | None:
        return next(iter(self.rows(sql, *parameters)), None)

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.row(sql, *parameters)
        return row[0] if row else None

    def stream(self, sql: str, *parameters: object) -> Iterator[Row]:
        try:
            yield from self._usable().execute(sql, parameters)
        except sqlite3.Error as error:
            raise self._failed(error) from error

    def execute(self, sql: str, *parameters: object) -> None:
        self.rows(sql, *parameters)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._usable().executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._failed(error) from error

    def commit(self) -> None:
        self.execute("COMMIT")
        self.execute("BEGIN")

    def close(self) -> None:
        """Drops whatever was not committed."""
        self._connection.close()
        if self._lock:
            self._lock.close()

    def _usable(self) -> sqlite3.Connection:
        if self.failure:
            raise self.failure.with_traceback(None)
        return self._connection

    def _failed(self, error: Exception) -> LedgerError:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            remedy = f"Move {self.path.parent} away and crawl again; documents in Elasticsearch are kept."
        else:
            remedy = "Check that the disk has room and that you own the folder, then run again: it goes on from here."
        self.failure = LedgerError(f"The ledger {self.path} cannot be used: {error}. {remedy}")
        return self.failure


def _create_schema(connection: sqlite3.Connection) -> None:
    schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
    connection.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
