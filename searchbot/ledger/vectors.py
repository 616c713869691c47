"""The vectors of passages, and which pages have theirs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from searchbot.document import StoredDocument
from searchbot.ledger.database import JOINS_SETS, NEXT_BATCH, Database, upsert
from searchbot.ledger.encoding import decompress
from searchbot.ledger.outbox import Pending

_IS_INDEXED = "EXISTS (SELECT 1 FROM documents d WHERE d.url_id = p.url_id AND wanted IS NOT NULL)"
_WAITING = f"""FROM pages p JOIN sources s ON s.url_id = p.url_id WHERE {_IS_INDEXED} AND NOT EXISTS
    (SELECT 1 FROM page_vectors v WHERE v.url_id = p.url_id AND v.text_digest = p.text_digest AND model = ?)"""
_SEND_AGAIN = f"UPDATE documents SET pending = {Pending.SEND} WHERE pending = {Pending.NO} AND wanted IS NOT NULL AND"


class WaitingPage(NamedTuple):
    """An indexed page that has no vectors of today's text by today's model."""

    url_id: int
    text_digest: str
    size: int  # as stored; it tells how much work the page is
    document: StoredDocument
    packed_sections: str


class Vectors:
    """The tables of vectors. `model` is always the header that the model gives its packed vectors."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def count_waiting(self, model: str) -> tuple[int, int]:
        """The pages, and the sum of their sizes."""
        (pages, size), *_ = self._db.rows(f"SELECT count(*), coalesce(sum(length(source)), 0) {_WAITING}", model)
        return int(pages), int(size)

    def next_waiting(self, model: str, after: int, limit: int) -> list[WaitingPage]:
        sql = f"SELECT p.url_id, text_digest, source, sections {_WAITING} AND p.url_id > ? ORDER BY 1 LIMIT ?"
        return [
            WaitingPage(url_id, digest, len(source), _document(source), msgspec.json.decode(sections or b'""'))
            for url_id, digest, source, sections in self._db.rows(f"{sql} {NEXT_BATCH}", model, after, limit)
        ]

    def sample(self, limit: int) -> Iterable[StoredDocument]:
        """Ids are digests, so the first ones are a fair sample, and much the same one in each run."""
        sql = """SELECT source FROM sources WHERE url_id IN
            (SELECT url_id FROM documents WHERE wanted IS NOT NULL ORDER BY id LIMIT ?)"""
        return (_document(source) for (source,) in self._db.stream(sql, limit))

    def cached(self, digests: Sequence[str]) -> dict[str, bytes]:
        sql = "SELECT vector FROM passage_vectors WHERE digest = ? LIMIT 1"  # many pages may share a passage
        return {digest: bytes(vector) for digest in digests if (vector := self._db.value(sql, digest))}

    def cache(self, model: str, passages: Iterable[tuple[WaitingPage, str, bytes]]) -> None:
        """Each with its page, its digest and its vector."""
        self._db.execute_many(
            "INSERT INTO passage_vectors VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            ((digest, page.url_id, page.text_digest, model, vector) for page, digest, vector in passages),
        )

    def save(self, page: WaitingPage, model: str, packed: str, unread_language: str | None) -> None:
        """Its document is sent again, with them."""
        sql = upsert("page_vectors", "url_id", "text_digest", "model", "unread_language", "packed")
        as_json = msgspec.json.encode(packed) if packed else None
        self._db.execute(sql, page.url_id, page.text_digest, model, unread_language, as_json)
        self._db.execute(f"{_SEND_AGAIN} url_id = ?", page.url_id)

    def mark_all_waiting(self) -> None:
        """They keep their vectors until they get new ones."""
        self._db.execute("UPDATE page_vectors SET model = ''")

    def unread_languages(self) -> dict[str, int]:
        """How many pages have no vectors because the model does not know their language."""
        sql = "SELECT unread_language, count(*) FROM page_vectors WHERE unread_language IS NOT NULL GROUP BY 1"
        return dict(self._db.rows(f"{sql} ORDER BY 2 DESC, 1"))

    def prune(self) -> None:
        """Only when no page is waiting, since a passage may have moved to one that is."""
        self._db.execute(f"DELETE FROM page_vectors AS p WHERE NOT {_IS_INDEXED} {JOINS_SETS}")
        self._db.execute(
            f"""DELETE FROM passage_vectors AS c WHERE NOT EXISTS (SELECT 1 FROM page_vectors v
            WHERE v.url_id = c.url_id AND v.text_digest = c.text_digest AND v.model = c.model) {JOINS_SETS}"""
        )

    def forget_all(self) -> None:
        """Their documents are sent again, without them."""
        if self._db.value("SELECT 1 FROM page_vectors LIMIT 1"):
            self._db.execute(f"{_SEND_AGAIN} url_id IN (SELECT url_id FROM page_vectors)")
            self._db.execute("DELETE FROM page_vectors")
            self._db.execute("DELETE FROM passage_vectors")


def _document(source: bytes) -> StoredDocument:
    document: StoredDocument = msgspec.json.decode(decompress(source))
    return document
