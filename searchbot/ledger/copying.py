"""Copying a SQLite ledger to PostgreSQL."""

from searchbot.errors import LedgerError
from searchbot.ledger import Ledger


def copy_ledger(source: Ledger, target: Ledger) -> dict[str, int]:
    """All or nothing. Returns the number of rows of each table."""
    from searchbot.ledger.postgres import PostgresDatabase  # its driver is optional

    old, new, counts = source.database, target.database, {}
    assert isinstance(new, PostgresDatabase)
    if target.runs.recent(1):
        raise LedgerError(
            f"The ledger {new} has been used already, and is left as it is. "
            f"To replace it, run this in the database first: DROP SCHEMA {new.schema} CASCADE"
        )
    new.execute("DELETE FROM facts")  # of a worker that got no further than joining
    for (table,) in old.rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"):
        columns = ", ".join(name for (name,) in old.rows("SELECT name FROM pragma_table_info(?)", table))
        counts[table] = new.load(table, columns, old.stream(f"SELECT {columns} FROM {table}"))
        new.execute(f"ANALYZE {table}")
    new.execute("SELECT setval(pg_get_serial_sequence('urls', 'id'), max(id)) FROM urls")
    new.commit()
    return counts
