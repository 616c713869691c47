"""The SQLite file: its lock, its format version and its failures."""

import fcntl
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

import msgspec

from searchbot.errors import LedgerError
from searchbot.ledger.database import (
    FORMAT_VERSION,
    Access,
    Database,
    LedgerBusyError,
    Row,
    refuse_newer_format,
    script,
)

FILE_NAME = "ledger.sqlite"
SIDE_FILE_NAME = "live.sqlite"  # a file of its own, since the ledger's writer seldom lets go

_LIST = "IN ?"
_DIALECT = {
    _LIST: "IN (SELECT value FROM json_each(?))",
    "IS DISTINCT FROM": "IS NOT",
    "unix_time()": "((julianday('now') - 2440587.5) * 86400)",
}


class SqliteDatabase(Database):
    _errors = sqlite3.Error

    def __init__(self, folder: Path | None, access: Access) -> None:
        """Without a folder it is empty, as it is to a reader before the first crawl."""
        self.path = (folder or Path()) / (SIDE_FILE_NAME if access == "side" else FILE_NAME)
        self._has_folder = folder is not None and folder.exists()
        self._open = {"read": self._open_to_read, "write": self._open_to_write, "side": self._open_side}[access]
        self.connect()

    def _connect(self) -> None:
        with ExitStack() as self._resources:
            try:
                self._open()
            except BlockingIOError:
                raise LedgerBusyError(self.path.parent.name) from None
            except (OSError, sqlite3.Error) as error:
                raise self._fail(error) from None
            self._resources = self._resources.pop_all()

    def _open_to_write(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.parent.chmod(0o700)
        lock = self._resources.enter_context(self.path.with_name("lock").open("wb"))
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        self.path.touch(mode=0o600)
        self._use(self.path)
        self._connection.executescript(
            """PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
            PRAGMA cache_size = -32000; PRAGMA journal_size_limit = 64000000;"""
        )
        self._bring_up_to_date()
        self._connection.execute("BEGIN")

    def _open_to_read(self) -> None:
        if exists := self._has_folder and self.path.exists():
            self._use(self.path)
        if not (exists and self._version()):
            self._use(":memory:")
        self._bring_up_to_date()
        self._connection.execute("BEGIN")

    def _open_side(self) -> None:
        if self._has_folder:
            self.path.touch(mode=0o600)
        self._use(self.path if self._has_folder else ":memory:")
        self._connection.executescript(f"PRAGMA synchronous = OFF; {script('live')}")

    def _use(self, path: Path | str) -> None:
        self._connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        self._resources.callback(self._connection.close)

    def _version(self) -> int:
        return int(self._connection.execute("PRAGMA user_version").fetchone()[0])

    def _bring_up_to_date(self) -> None:
        refuse_newer_format(self.path, version := self._version())
        if version < FORMAT_VERSION:
            steps = [*(["upgrade_from_1"] if version == 1 else []), "schema", "upgrade_from_2"]
            self._connection.executescript(
                f"BEGIN; {''.join(map(script, steps))} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )

    def close(self) -> None:
        self._resources.close()

    def end_expired_sessions(self) -> None:
        """The system frees the lock of a process that died."""

    def _rows(self, sql: str, parameters: Sequence[object]) -> list[Row]:
        return self._stream(sql, parameters).fetchall()

    def _stream(self, sql: str, parameters: Sequence[object]) -> sqlite3.Cursor:
        if _LIST in sql:
            parameters = [msgspec.json.encode(one).decode() if isinstance(one, list) else one for one in parameters]
        return self._connection.execute(_translate(sql), parameters)

    def _execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(_translate(sql), rows)

    def _explain(self, error: Exception) -> LedgerError:
        if getattr(error, "sqlite_errorname", "") not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            remedy = "Check that the disk has room and that you own the folder, then run again: it goes on from here."
        elif self.path.name == SIDE_FILE_NAME:
            remedy = "Delete that file; it only tells of running crawls."
        else:
            remedy = f"Move {self.path.parent} away and crawl again; documents in Elasticsearch are kept."
        return LedgerError(f"The ledger {self.path} cannot be used: {error}. {remedy}")


@lru_cache(maxsize=512)
def _translate(sql: str) -> str:
    for common, own in _DIALECT.items():
        sql = sql.replace(common, own)
    return sql
