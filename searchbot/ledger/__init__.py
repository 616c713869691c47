"""What is known of each URL. The ledger is the truth; an index is a view of it."""

from pathlib import Path

from searchbot.ledger.database import Database
from searchbot.ledger.findings import Findings
from searchbot.ledger.outbox import Outbox
from searchbot.ledger.pages import Pages
from searchbot.ledger.responses import Responses
from searchbot.ledger.runs import Runs
from searchbot.ledger.urls import Urls

_PAGES_CHANGED = "pages changed"


class Ledger:
    def __init__(self, folder: Path, profile: str, *, writable: bool = False, rehearsal: bool = False) -> None:
        """A rehearsal writes like any run, but never commits."""
        self.database = Database(folder, writable=writable)
        self.runs = Runs(self.database)
        self.urls = Urls(self.database)
        self.responses = Responses(self.database)
        self.pages = Pages(self.database)
        self.outbox = Outbox(self.database, self.pages, profile)
        self.findings = Findings(self.database)
        self._rehearsal = rehearsal

    def commit(self) -> None:
        """Pages and outbox always agree on disk."""
        self.outbox.follow_pages()
        if self.pages.texts_changed:
            self.runs.set_fact(_PAGES_CHANGED, True)
            self.pages.texts_changed = False
        if not self._rehearsal:
            self.database.commit()

    @property
    def pages_changed(self) -> bool:
        """Since what pages say of each other, by their links and titles, was last worked out."""
        return bool(self.runs.fact(_PAGES_CHANGED))

    def note_pages_compared(self) -> None:
        self.pages.texts_changed = False
        self.runs.set_fact(_PAGES_CHANGED, False)

    def close(self) -> None:
        self.database.close()
