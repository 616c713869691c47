"""A profile's schema in PostgreSQL: its locks, its dialect and its failures."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.numeric import Int8Dumper
from psycopg.types.string import StrDumperUnknown

from searchbot.errors import LedgerError
from searchbot.ledger.database import JOINS_SETS, NEXT_BATCH, Access, Database, LedgerBusyError, LedgerLostError, Row
from searchbot.ledger.migrations import migrate

_WRITERS, _MIGRATION = range(2)  # advisory locks, which every release must number alike

_DIALECT = {"IN ?": "= ANY(?)", "unix_time()": "date_part('epoch', clock_timestamp())"}
_TEXT_OR_PARAMETER = re.compile(r"'[^']*'|\?\d*")

_WORK_TABLES = {
    # Not temporary, since another worker may have to finish the run.
    "baseline": """CREATE TABLE baseline (
        id TEXT COLLATE "C", index_name TEXT COLLATE "C", url TEXT COLLATE "C", digest TEXT COLLATE "C",
        PRIMARY KEY (id, index_name))""",
    "links": 'CREATE TEMP TABLE links (url TEXT COLLATE "C", text TEXT COLLATE "C", readers TEXT, sources BIGINT)',
    "gathered": 'CREATE TEMP TABLE gathered (duplicate_group TEXT COLLATE "C" PRIMARY KEY, texts BYTEA)',
}

# Unless the URL says otherwise, a server that vanished is noticed within half a minute.
_TIMEOUTS = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
# Tables grow faster than their statistics, and a plan that was made for an empty one would read all of it.
# A server's own time limits would end the same long step of a large crawl again and again.
_SETTINGS = """SET enable_seqscan = off; SET jit = off; SET default_transaction_isolation = 'read committed';
    SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0"""
# Bitmap scans stay on otherwise, since nothing else can look up a list of URLs in a hash index.
_PLANNING = {
    NEXT_BATCH: {"bitmapscan": False, "sort": False, "hashjoin": False, "mergejoin": False},
    JOINS_SETS: {"nestloop": False, "seqscan": True},
}


class _Flag(Int8Dumper):
    def dump(self, obj: object) -> bytes:
        return b"1" if obj else b"0"


class _Text(StrDumperUnknown):
    def dump(self, obj: str) -> psycopg.abc.Buffer | None:
        """PostgreSQL's text cannot hold a NUL, which a page or header can."""
        return super().dump(obj.replace("\0", "\ufffd"))


class PostgresDatabase(Database):
    """A ledger that several workers can write to at once. Each profile has a schema of its own."""

    _errors = psycopg.Error
    can_be_shared = True
    dialect = "postgresql"
    _work_tables = _WORK_TABLES

    def __init__(self, url: str, profile: str, access: Access) -> None:
        try:
            self._address = _TIMEOUTS | conninfo_to_dict(url)
        except psycopg.Error:  # its message repeats the URL, with the password
            raise LedgerError(
                "The ledger's URL cannot be read. Write postgresql://USER:PASSWORD@HOST/DATABASE, with characters such "
                "as @, / and % in the password as %40, %2F and %25."
            ) from None
        self._profile = profile
        self._access = access
        self._key = zlib.crc32(profile.encode()) >> 1
        self._cursors = count()
        # Names that differ in letter case, or only past PostgreSQL's limit, are different profiles.
        plain = re.sub("[^a-z0-9]", "_", profile.lower())[:40]
        self.schema = f"searchbot_{plain}" if plain == profile else f"searchbot_{plain}_{self._key:x}"
        self.connect()

    def __str__(self) -> str:
        return f"{self.schema} in PostgreSQL"

    def _connect(self) -> None:
        try:
            self._connection = psycopg.Connection.connect(
                psycopg.conninfo.make_conninfo("", **self._address | {"application_name": self.session}),
                autocommit=True,
                client_encoding="utf8",
                cursor_factory=psycopg.RawCursor,
            )
        except psycopg.Error as error:
            raise self._fail(error) from None
        for kind, dumper in ((bool, _Flag), (int, Int8Dumper), (str, _Text)):
            self._connection.adapters.register_dumper(kind, dumper)
        try:
            self._open()
        except LedgerError as error:
            self.failure = error
            self.close()
            raise

    def _open(self) -> None:
        self.execute(f"SET search_path = {self.schema}; {_SETTINGS}")
        if (encoding := self._connection.info.parameter_status("server_encoding")) not in ("UTF8", "SQL_ASCII"):
            raise LedgerError(f"The ledger's database is in {encoding}, which cannot hold all pages. Use one in UTF8.")
        is_writer = self._access in ("write", "share")
        self.exists = is_writer or bool(self.stored_format())
        if self.exists:
            migrate(self)
        if is_writer:
            self.end_expired_sessions()
            lock = "pg_try_advisory_lock" if self._access == "write" else "pg_try_advisory_lock_shared"
            if not self.value(f"SELECT {lock}({self._key}, {_WRITERS})"):
                raise LedgerBusyError(self._profile)
        if self._access != "side":
            self.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if self._access == "read" else "BEGIN")

    def stored_format(self) -> int:
        exists = self.value("SELECT 1 FROM pg_tables WHERE schemaname = ? AND tablename = 'format'", self.schema)
        return int(self.value("SELECT version FROM format")) if exists else 0

    @contextmanager
    def migration_lock(self) -> Iterator[None]:
        """A failure closes the connection, which rolls the transaction back."""
        self.execute(f"BEGIN; SELECT pg_advisory_xact_lock({self._key}, {_MIGRATION})")
        yield
        self.execute("COMMIT")

    @contextmanager
    def lock_out_writers(self) -> Iterator[bool]:
        if self.stored_format():
            self.end_expired_sessions()
        yield self.value(f"SELECT pg_try_advisory_xact_lock({self._key}, {_WRITERS})")

    def apply_migration(self, script: str, version: int) -> None:
        # An administrator may have made the schema for a user who is not allowed to.
        if not self.value("SELECT 1 FROM pg_namespace WHERE nspname = ?", self.schema):
            self.execute(f"CREATE SCHEMA {self.schema}")
        try:
            self._connection.execute(script.encode())
        except psycopg.Error as error:
            raise self._fail(error) from error
        self.execute("UPDATE format SET version = ?", version)

    def copy_from_sqlite(self, source: Database) -> dict[str, int]:
        """Copies all tables or none. Returns the number of rows of each."""
        if self.value("SELECT 1 FROM runs LIMIT 1"):
            raise LedgerError(
                f"The ledger {self} has been used already, and is left as it is. "
                f"To replace it, run this in the database first: DROP SCHEMA {self.schema} CASCADE"
            )
        self.execute("DELETE FROM facts")  # of a worker that got no further than joining
        counts = {}
        for (table,) in source.rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"):
            columns = ", ".join(name for (name,) in source.rows("SELECT name FROM pragma_table_info(?)", table))
            counts[table] = self._load(table, columns, source.stream(f"SELECT {columns} FROM {table}"))
            self.execute(f"ANALYZE {table}")
        self.execute("SELECT setval(pg_get_serial_sequence('urls', 'id'), max(id)) FROM urls")
        self.commit()
        return counts

    def _load(self, table: str, columns: str, rows: Iterable[Row]) -> int:
        try:
            with (cursor := self._connection.cursor()).copy(f"COPY {table} ({columns}) FROM STDIN".encode()) as copy:
                for row in rows:
                    copy.write_row(row)
        except psycopg.Error as error:
            raise self._fail(error) from error
        return cursor.rowcount

    def end_expired_sessions(self) -> None:
        self.execute(
            """SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = current_user
            AND application_name IN (SELECT session FROM workers WHERE expires < unix_time())"""
        )

    def close(self) -> None:
        if not self.failure:
            with suppress(LedgerError):  # or the next run could still find it locked
                self.execute("ROLLBACK; SELECT pg_advisory_unlock_all()")
        self._connection.close()

    def _rows(self, sql: str, parameters: Sequence[object]) -> list[Row]:
        cursor = self._run(self._connection.cursor(), sql, parameters)
        return cursor.fetchall() if cursor.rownumber is not None else []

    def _stream(self, sql: str, parameters: Sequence[object]) -> Iterator[Row]:
        with psycopg.RawServerCursor(self._connection, f"stream{next(self._cursors)}") as cursor:
            yield from self._run(cursor, sql, parameters)

    def _run(self, cursor: psycopg.Cursor[Row], sql: str, parameters: Sequence[object]) -> psycopg.Cursor[Row]:
        if planning := _planning(sql):
            self._switch(planning)
        cursor.execute(_translate(sql), parameters or None)
        if planning:
            self._switch({method: not is_on for method, is_on in planning.items()})
        return cursor

    def _switch(self, methods: dict[str, bool]) -> None:
        self._connection.execute("".join(f"SET enable_{name} = {is_on};" for name, is_on in methods.items()).encode())

    def _execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        if listed := list(rows):  # they may come from a query on the same connection
            self._connection.cursor().executemany(_translate(sql), listed)

    def _explain(self, error: Exception) -> LedgerError:
        assert isinstance(error, psycopg.Error)
        cause = (error.diag.message_primary or str(error)).partition("\n")[0].rstrip(".")
        cause = re.sub(r"\s+", " ", cause)
        # No connection, a deadlock or a server that is shutting down.
        if isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08")[:2] in ("08", "40", "57"):
            return LedgerLostError(
                f"The ledger {self} cannot be reached: {cause}. Check the server, and ledger in profile.yml."
            )
        return LedgerError(f"The ledger {self} cannot be used: {cause}. Mend that, then run again.")


@lru_cache(maxsize=512)
def _planning(sql: str) -> dict[str, bool]:
    return next((methods for mark, methods in _PLANNING.items() if mark in sql), {})


@lru_cache(maxsize=512)
def _translate(sql: str) -> bytes:
    for common, own in _DIALECT.items():
        sql = sql.replace(common, own)
    numbers = count(1)

    def replace(token: re.Match[str]) -> str:
        return f"${token[0][1:] or next(numbers)}" if token[0][0] == "?" else token[0]

    return _TEXT_OR_PARAMETER.sub(replace, sql).encode()
