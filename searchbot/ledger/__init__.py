"""What is known of each URL. The ledger is the truth; an index is a view of it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from searchbot.errors import LedgerError
from searchbot.ledger.database import Access, Database
from searchbot.ledger.findings import Findings
from searchbot.ledger.history import History
from searchbot.ledger.live import Live
from searchbot.ledger.outbox import Outbox
from searchbot.ledger.pages import Pages
from searchbot.ledger.responses import Responses
from searchbot.ledger.runs import Runs
from searchbot.ledger.sharing import Sharing
from searchbot.ledger.sqlite import SqliteDatabase
from searchbot.ledger.suspects import Suspects
from searchbot.ledger.urls import Urls
from searchbot.ledger.vectors import Vectors

_PAGES_CHANGED = "pages changed"


class Ledger:
    """The tables of one profile, in one transaction from each commit to the next."""

    def __init__(self, place: Path | str, profile: str, access: Access = "read", *, is_dry_run: bool = False) -> None:
        """The place is a folder or a PostgreSQL URL. A dry run writes like any run, but never commits."""
        self._place, self._profile = place, profile
        self.database = open_database(place, profile, access)
        self.runs = Runs(self.database)
        self.urls = Urls(self.database)
        self.responses = Responses(self.database)
        self.pages = Pages(self.database)
        self.outbox = Outbox(self.database, self.pages, profile)
        self.suspects = Suspects(self.database)
        self.vectors = Vectors(self.database)
        self.findings = Findings(self.database)
        self.history = History(self.database)
        self.sharing = Sharing(self.database) if self.database.can_be_shared else None
        self._writes_documents = True
        self._sync: Callable[[], None] | None = None
        self._is_dry_run = is_dry_run

    @cached_property
    def live(self) -> Live:
        return Live(open_database(self._place, self._profile, "side"))

    @property
    def writes_documents(self) -> bool:
        return self._writes_documents

    def join_workers(self, sync: Callable[[], None]) -> None:
        """From now on each commit first calls `sync`, and leaves the outbox to the leader."""
        self._writes_documents, self._sync = False, sync

    def lead_workers(self) -> None:
        self._writes_documents = True

    def commit(self) -> None:
        """Pages and outbox always agree on disk, or a note for the leader says where they do not."""
        if self.sharing and not self.writes_documents:
            self.sharing.post_changes(self.pages)
        else:
            self.note_changed_pages()
        if self._sync:
            self._sync()
        if not self._is_dry_run:
            self.database.commit()

    def follow_other_workers(self) -> bool:
        """Takes some of the leader's notes into the outbox. Returns whether there were any."""
        found = bool(self.sharing and self.sharing.take_changes(self.pages))
        self.note_changed_pages()
        return found

    def note_changed_pages(self) -> None:
        """Brings the outbox and `pages_changed` up to date."""
        self.outbox.follow_pages()
        if self.pages.texts_changed:
            self.runs.set_fact(_PAGES_CHANGED, True)
            self.pages.texts_changed = False

    @property
    def pages_changed(self) -> bool:
        """Since what pages say of each other, by their links and titles, was last worked out."""
        return bool(self.runs.fact(_PAGES_CHANGED))

    def note_pages_compared(self) -> None:
        self.pages.texts_changed = False
        self.runs.set_fact(_PAGES_CHANGED, False)

    def reconnect(self) -> None:
        """From the last commit."""
        self.close()
        self.pages.forget_changes()
        self.database.connect()

    def close(self) -> None:
        if live := vars(self).pop("live", None):
            live.close()
        self.database.close()


def open_database(place: Path | str, profile: str, access: Access) -> Database:
    if isinstance(place, Path):
        return SqliteDatabase(place, access)
    try:
        from searchbot.ledger.postgres import PostgresDatabase
    except ImportError:
        raise LedgerError("A ledger in PostgreSQL needs its driver. Run: pip install 'psycopg[binary]'") from None
    if (database := PostgresDatabase(place, profile, access)).exists:
        return database
    database.close()
    return SqliteDatabase(None, access)
