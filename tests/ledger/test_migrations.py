"""The migration runner, on ledgers that released versions wrote."""

import fcntl
import re
import shutil
import sqlite3
import threading
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg
import pytest

from searchbot.errors import LedgerError
from searchbot.ledger import Ledger, migrations
from tests.ledger.released_state import ARCHIVES, PROFILE, TEXTS

SHARING_TABLES = {"format", "sites", "handovers", "changes"}


class SqliteStore:
    def __init__(self, folder):
        self.place = folder

    def load(self, version):
        with zipfile.ZipFile(ARCHIVES / f"{version}-embedded.zip") as archive:
            archive.extractall(self.place)

    def clear(self):
        shutil.rmtree(self.place)

    def _rows(self, sql, file="ledger.sqlite"):
        with closing(sqlite3.connect(self.place / file)) as database:
            return database.execute(sql).fetchall()

    def schema(self):
        """Each statement as a list of its words and signs, without comments."""
        rows = self._rows("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
        return {name: re.findall(r"\w+|\S", re.sub("--.*", "", sql)) for name, sql in rows}

    def columns(self):
        sql = """SELECT t.name, c.name, c.type, c."notnull" OR c.pk > 0
            FROM sqlite_master t, pragma_table_xinfo(t.name) c
            WHERE t.type = 'table' ORDER BY t.name, c.cid"""
        return sorted(self._rows(sql) + self._rows(sql, "live.sqlite"), key=lambda row: row[0])

    @contextmanager
    def released_worker(self):
        with (self.place / "lock").open("wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


class PostgresqlStore:
    SCHEMA = f"searchbot_{PROFILE}"

    def __init__(self, url):
        self.place = url

    def _rows(self, sql):
        with psycopg.connect(self.place) as database:
            cursor = database.execute(sql)
            return cursor.description and cursor.fetchall()

    def load(self, version):
        with zipfile.ZipFile(ARCHIVES / f"{version}-postgresql.zip") as archive:
            self._rows(archive.read("postgresql.sql"))
        self._rows(f"DROP TABLE {self.SCHEMA}.baseline")  # each run makes it anew

    def clear(self):
        self._rows(f"DROP SCHEMA IF EXISTS {self.SCHEMA} CASCADE")

    def schema(self):
        return [
            self._rows(sql.format(f"'{self.SCHEMA}'"))
            for sql in (
                """SELECT table_name, column_name, data_type, collation_name, is_nullable, column_default, is_identity,
                generation_expression FROM information_schema.columns WHERE table_schema = {}
                ORDER BY table_name, ordinal_position""",
                "SELECT indexdef FROM pg_indexes WHERE schemaname = {} ORDER BY 1",
                "SELECT relname, reloptions FROM pg_class WHERE relnamespace = {}::regnamespace ORDER BY 1",
            )
        ]

    def columns(self):
        types = {"bigint": "INTEGER", "double precision": "REAL", "bytea": "BLOB", "text": "TEXT"}
        rows = [(table, name, types[kind], null == "NO") for table, name, kind, _, null, *_ in self.schema()[0]]
        return sorted(rows, key=lambda row: row[0])

    @contextmanager
    def released_worker(self):
        with psycopg.connect(self.place) as worker:
            worker.execute(f"SELECT pg_advisory_lock_shared({zlib.crc32(PROFILE.encode()) >> 1}, 0)")
            yield
            worker.execute("SELECT pg_advisory_unlock_all()")


@pytest.fixture
def sqlite(tmp_path):
    return SqliteStore(tmp_path / PROFILE)


@pytest.fixture
def postgresql(postgresql_url):
    yield (store := PostgresqlStore(postgresql_url))
    store.clear()


@pytest.fixture(params=["sqlite 0.1.0", "sqlite 0.2.0", "postgresql 0.2.0"])
def old(request):
    kind, version = request.param.split()
    (store := request.getfixturevalue(kind)).load(version)
    return store


def count_documents(store, access="read"):
    with closing(Ledger(store.place, PROFILE, access)) as ledger:
        assert ledger.live.workers() == []
        return len(list(ledger.outbox.documents()))


def test_a_migrated_ledger_has_the_schema_of_a_new_one(old):
    assert count_documents(old) == len(TEXTS)
    migrated = old.schema()
    old.clear()

    assert count_documents(old, "write") == 0
    assert migrated == old.schema()


def test_both_databases_have_the_same_tables_and_columns(sqlite, postgresql):
    for store in (sqlite, postgresql):
        count_documents(store, "write")

    assert ("urls", "url", "TEXT", True) in sqlite.columns()
    assert [column for column in postgresql.columns() if column[0] not in SHARING_TABLES] == sqlite.columns()
    assert {collation for _, _, kind, collation, *_ in postgresql.schema()[0] if kind == "text"} == {"C"}


def test_a_step_that_fails_leaves_the_ledger_as_it_was(old, monkeypatch):
    before, read = old.schema(), migrations.read_script
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "read_script", lambda name: read(name) + "DROP TABLE absent;" * ("3c" in name))
        with pytest.raises(LedgerError, match="absent"):
            count_documents(old, "write")

    assert old.schema() == before
    assert count_documents(old, "write") == len(TEXTS)


def test_workers_and_readers_that_start_at_once_all_find_it_migrated(old):
    accesses = ["read"] * 3 + (["share"] * 3 if isinstance(old, PostgresqlStore) else ["write"])
    start = threading.Barrier(len(accesses))

    def open_with_the_others(access):
        start.wait()
        return count_documents(old, access)

    with ThreadPoolExecutor(len(accesses)) as threads:
        assert set(threads.map(open_with_the_others, accesses)) == {len(TEXTS)}


@pytest.mark.parametrize("access", ["read", "write"])
def test_a_ledger_is_left_alone_while_a_released_worker_runs_on_it(old, access):
    before = old.schema()

    with old.released_worker(), pytest.raises(LedgerError, match=r"An older searchbot is running .* or stop it"):
        count_documents(old, access)

    assert old.schema() == before
    assert count_documents(old, access) == len(TEXTS)
