"""Creates a ledger, or brings an older one to the current format.

A new ledger is made from `schema.DIALECT.sql`. An older one gets the steps of each later format, in the order of their
names: `3a_NAME.sql` runs on both databases, and `3b_NAME.DIALECT.sql` on one. The files run exactly as written.

To change the schema, edit both schema files and add a step that does the same to an existing ledger. If the current
format has been released, raise FORMAT_VERSION first: the steps of a released format never change.
"""

from pathlib import Path

from searchbot.errors import LedgerError
from searchbot.ledger.database import Database

FORMAT_VERSION = 3

_FOLDER = Path(__file__).parent


def migrate(database: Database) -> None:
    """All steps are one transaction. Of several processes that start at once, one migrates and the others wait."""
    if _supported_format(database) == FORMAT_VERSION:
        return
    with database.migration_lock():
        if (stored := _supported_format(database)) == FORMAT_VERSION:
            return
        with database.lock_out_writers() as is_alone:
            if not is_alone:
                raise LedgerError(
                    f"An older searchbot is running on the ledger {database}, so the ledger cannot be upgraded to "
                    f"format {FORMAT_VERSION}. Wait for that run to end, or stop it, then run this again."
                )
            names = _steps_after(stored, database.dialect) if stored else [f"schema.{database.dialect}.sql"]
            database.apply_migration("\n".join(map(read_script, names)), FORMAT_VERSION)


def read_script(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _supported_format(database: Database) -> int:
    if (stored := database.stored_format()) > FORMAT_VERSION:
        raise LedgerError(
            f"The ledger {database} was written by a newer searchbot (format {stored}). Upgrade searchbot."
        )
    return stored


def _steps_after(stored: int, dialect: str) -> list[str]:
    return [
        path.name
        for version in range(stored + 1, FORMAT_VERSION + 1)
        for path in sorted(_FOLDER.glob(f"{version}[a-z]_*.sql"))
        if path.suffixes[:-1] in ([], [f".{dialect}"])
    ]
