"""The SQLite file: its lock, its format version and its failures."""

import fcntl
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path

import msgspec

from searchbot.errors import LedgerError
from searchbot.ledger.database import Access, Database, LedgerBusyError, Row
from searchbot.ledger.migrations import migrate, read_script

FILE_NAME = "ledger.sqlite"
SIDE_FILE_NAME = "live.sqlite"  # a file of its own, since the writer keeps the ledger locked
_WRITER_LOCK = "lock"  # every release must name it alike
_MIGRATION_LOCK = "migration.lock"

_LIST = "IN ?"
_DIALECT = {
    _LIST: "IN (SELECT value FROM json_each(?))",
    "IS DISTINCT FROM": "IS NOT",
    "unix_time()": "((julianday('now') - 2440587.5) * 86400)",
}
_WORK_TABLES = {
    "baseline": """CREATE TEMP TABLE baseline (
        id TEXT, index_name TEXT, url TEXT, digest TEXT, PRIMARY KEY (id, index_name))""",
    "links": "CREATE TEMP TABLE links (url TEXT, text TEXT, readers TEXT, sources INTEGER)",
    "gathered": "CREATE TEMP TABLE gathered (duplicate_group TEXT PRIMARY KEY, texts BLOB)",
}


class SqliteDatabase(Database):
    """A ledger in a file of the profile's state folder, with one writer at a time."""

    dialect = "sqlite"
    _work_tables = _WORK_TABLES
    _errors = sqlite3.Error

    def __init__(self, folder: Path | None, access: Access) -> None:
        """Without a folder it is empty, as it is to a reader before the first crawl."""
        self.path = (folder or Path()) / (SIDE_FILE_NAME if access == "side" else FILE_NAME)
        self._has_folder = folder is not None and folder.exists()
        self._open = {"read": self._open_to_read, "write": self._open_to_write, "side": self._open_side}[access]
        self.connect()

    def __str__(self) -> str:
        return str(self.path)

    def _connect(self) -> None:
        with ExitStack() as self._resources:
            try:
                self._open()
            except (OSError, sqlite3.Error) as error:
                raise self._fail(error) from None
            self._resources = self._resources.pop_all()

    def _open_to_write(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.parent.chmod(0o700)
        with self.migration_lock():  # two processes cannot both put a new file into WAL mode
            self.path.touch(mode=0o600)
            self._use(self.path)
            self._connection.executescript(
                """PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                PRAGMA cache_size = -32000; PRAGMA journal_size_limit = 64000000;"""
            )
        migrate(self)
        if not self._resources.enter_context(self.lock_out_writers()):
            raise LedgerBusyError(self.path.parent.name)
        self._connection.execute("BEGIN")

    def _open_to_read(self) -> None:
        if exists := self._has_folder and self.path.exists():
            self._use(self.path)
        if exists and self.stored_format():
            migrate(self)
        else:
            self._use(":memory:")
            self._connection.executescript(read_script("schema.sqlite.sql"))
        self._connection.execute("BEGIN")

    def _open_side(self) -> None:
        if self._has_folder:
            self.path.touch(mode=0o600)
        self._use(self.path if self._has_folder else ":memory:")
        self._connection.executescript(f"PRAGMA synchronous = OFF; {read_script('live.sqlite.sql')}")

    def _use(self, path: Path | str) -> None:
        self._connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        self._resources.callback(self._connection.close)

    def stored_format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    @contextmanager
    def migration_lock(self) -> Iterator[None]:
        with self.path.with_name(_MIGRATION_LOCK).open("wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    @contextmanager
    def lock_out_writers(self) -> Iterator[bool]:
        with self.path.with_name(_WRITER_LOCK).open("wb") as file:
            is_locked = True
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                is_locked = False
            yield is_locked

    def apply_migration(self, script: str, version: int) -> None:
        self._connection.executescript(f"BEGIN IMMEDIATE; {script}\nPRAGMA user_version = {version}; COMMIT;")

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
