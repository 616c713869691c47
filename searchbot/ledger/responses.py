"""The last good response of each URL, and the text made from it."""

from collections.abc import Iterator
from typing import NamedTuple

from searchbot.ledger.database import Database, Row, upsert
from searchbot.ledger.encoding import compress, decompress


class Head(NamedTuple):
    """All of a response but its body."""

    digest: str
    size: int
    content_type: str
    robots: str
    etag: str | None
    last_modified: str | None
    changed: str | None
    links: str = ""  # its Link, Refresh and Content-Disposition headers


class Validators(NamedTuple):
    """What a conditional request needs of the stored response."""

    etag: str | None
    last_modified: str | None
    robots: str
    downloaded_at: float  # when the site last sent the whole body


class Stored(NamedTuple):
    """A response's head, and what was extracted from its body."""

    head: Head
    input_digest: str
    extract: bytes


_HEAD = ", ".join(Head._fields)
_STORED = f"{_HEAD}, input_digest, extract"
_SAVE = upsert("responses", "url_id", *Head._fields, "input_digest", "extract")
_SAVE_DOWNLOAD = upsert("responses", "url_id", *Head._fields, "input_digest", "extract", "downloaded_at")
_SAVE_BODY = upsert("bodies", "url_id", "body")


class Responses:
    """The stored responses, from which pages can be made again without asking the site."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def head(self, url_id: int) -> Head | None:
        row = self._db.row(f"SELECT {_HEAD} FROM responses WHERE url_id = ?", url_id)
        return Head(*row) if row else None

    def get(self, url_id: int) -> Stored | None:
        row = self._db.row(f"SELECT {_STORED} FROM responses WHERE url_id = ?", url_id)
        return _stored(row) if row else None

    def of_staying_page(self, url_id: int) -> Stored | None:
        sql = f"""SELECT {_STORED} FROM responses r WHERE url_id = ?
            AND EXISTS (SELECT 1 FROM pages WHERE url_id = r.url_id AND pending_deletion IS NULL)"""
        return _stored(row) if (row := self._db.row(sql, url_id)) else None

    def extract_at(self, url: str) -> bytes | None:
        packed = self._db.value("SELECT extract FROM responses JOIN urls ON id = url_id WHERE url = ?", url)
        return None if packed is None else decompress(packed)

    def body(self, url_id: int) -> bytes:
        return decompress(self._db.value("SELECT body FROM bodies WHERE url_id = ?", url_id))

    def of_run(self, run: int) -> Iterator[tuple[str, str, Stored]]:
        """Every page that the run or a later one reached, with its URL and role."""
        sql = f"""SELECT url, role, {_STORED} FROM responses JOIN urls ON id = url_id
            WHERE run >= ? AND skip IS NULL ORDER BY url"""
        return ((row[0], row[1], _stored(row[2:])) for row in self._db.stream(sql, run))

    def validators(self, url_id: int) -> Validators | None:
        row = self._db.row(f"SELECT {', '.join(Validators._fields)} FROM responses WHERE url_id = ?", url_id)
        return Validators(*row) if row else None

    def note_download(self, url_id: int, moment: float) -> None:
        self._db.execute("UPDATE responses SET downloaded_at = ? WHERE url_id = ?", moment, url_id)

    def save(self, url_id: int, stored: Stored, body: bytes | None = None, downloaded_at: float | None = None) -> None:
        row = (url_id, *stored.head, stored.input_digest, compress(stored.extract))
        self._db.execute(*((_SAVE, *row) if downloaded_at is None else (_SAVE_DOWNLOAD, *row, downloaded_at)))
        if body is not None:
            self._db.execute(_SAVE_BODY, url_id, compress(body))

    def forget_validators(self) -> None:
        self._db.execute("UPDATE responses SET etag = NULL, last_modified = NULL")
        self._db.execute("UPDATE urls SET checked_lastmod = NULL, checked_at = NULL")

    def discard(self, url_id: int) -> None:
        self._db.execute("DELETE FROM responses WHERE url_id = ?", url_id)
        self._db.execute("DELETE FROM bodies WHERE url_id = ?", url_id)


def _stored(row: Row) -> Stored:
    return Stored(Head(*row[:-2]), row[-2], decompress(row[-1]))
