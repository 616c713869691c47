"""Move a profile's SQLite ledger to the PostgreSQL database that its profile.yml names."""

from argparse import Namespace
from contextlib import closing

from searchbot.cli.arguments import add_profile
from searchbot.errors import DONE, UsageError
from searchbot.terminal import counted, show

add_arguments = add_profile


def run(arguments: Namespace) -> int:
    from searchbot.ledger import Ledger
    from searchbot.ledger.opening import open_ledger
    from searchbot.ledger.sqlite import FILE_NAME
    from searchbot.profile.loader import load_setup

    setup = load_setup(arguments.profile)
    state = setup.location.state
    if not setup.options.ledger:
        raise UsageError(f"Name the database in {setup.file.path} first: ledger: postgresql://USER:PASSWORD@HOST/NAME")
    if not (state / FILE_NAME).exists():
        raise UsageError(f"There is no {state / FILE_NAME} to move. A crawl starts a new ledger in PostgreSQL.")
    with closing(Ledger(state, setup.name, "write")) as source, closing(open_ledger(setup, "write")) as target:
        from searchbot.ledger.postgres import PostgresDatabase  # opening it has shown that its driver is installed

        assert isinstance(target.database, PostgresDatabase)
        counts = target.database.copy_from_sqlite(source.database)
    show(f"Moved {counted(counts['urls'], 'URL')} and {counted(counts['documents'], 'document')} to {target.database}.")
    show(f"{state / FILE_NAME} is no longer used. Delete it when you are sure.")
    return DONE
