"""What one of the user's sinks lacks: the difference between the outbox and what the sink has acknowledged."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import msgspec

from searchbot.ledger.database import NEXT_BATCH, Database
from searchbot.ledger.outbox import Pending
from searchbot.ledger.pages import Pages
from searchbot.ledger.runs import Runs

BATCH_DOCUMENTS = 500
BATCH_CHARACTERS = 5_000_000


class _Ledger(Protocol):
    database: Database
    pages: Pages
    runs: Runs

    def commit(self) -> None: ...


class Owed(NamedTuple):
    """A document that a sink lacks, or has in an older version."""

    id: str
    url_id: int
    url: str
    digest: str
    is_new: bool
    document: dict[str, Any]


class SinkOutbox:
    """The changes for one sink. A batch is stored as in doubt before it is sent, so after a kill it is sent again."""

    def __init__(self, ledger: _Ledger, sink: str) -> None:
        self._ledger = ledger
        self._db = ledger.database
        self._sink = sink

    def note_destination(self, destination: str) -> None:
        """A sink that was pointed elsewhere may lack anything."""
        fact = f"destination of the sink {self._sink}"
        if self._ledger.runs.fact(fact) != destination:
            self._db.execute("UPDATE sink_documents SET in_doubt = 1 WHERE sink = ?", self._sink)
            self._ledger.runs.set_fact(fact, destination)

    def updates(self) -> Iterator[list[Owed]]:
        after = ("", "")
        while batch := self._updates_after(*after):
            self._db.execute_many(
                """INSERT INTO sink_documents (sink, id, url_id, url, in_doubt) VALUES (?, ?, ?, ?, 1)
                ON CONFLICT (sink, id) DO UPDATE SET url_id = excluded.url_id, in_doubt = 1""",
                ((self._sink, owed.id, owed.url_id, owed.url) for owed in batch),
            )
            self._ledger.commit()
            after = (batch[-1].document["index"], batch[-1].id)
            yield batch

    def _updates_after(self, index: str, document_id: str) -> list[Owed]:
        rows = self._db.rows(
            f"""SELECT d.id, d.url_id, d.url, d.wanted, s.delivered, d.index_name,
                coalesce(d.categories, p.categories), p.indexed_at
            FROM documents d JOIN pages p ON p.url_id = d.url_id
            LEFT JOIN sink_documents s ON s.sink = ? AND s.id = d.id
            WHERE (d.index_name, d.id) > (?, ?) AND d.wanted IS NOT NULL
            AND (s.id IS NULL OR s.in_doubt = 1 OR s.delivered != d.wanted OR s.url_id != d.url_id)
            ORDER BY d.index_name, d.id LIMIT ? {NEXT_BATCH}""",
            self._sink,
            index,
            document_id,
            BATCH_DOCUMENTS,
        )
        batch, size = [], 0
        for document_id, url_id, url, digest, delivered, index, categories, indexed_at in rows:
            labels = {"index": index, "categories": msgspec.json.decode(categories), "indexed_at": indexed_at}
            document = self._ledger.pages.source(url_id) | labels
            batch.append(Owed(document_id, url_id, url, digest, delivered is None, document))
            if (size := size + len(str(document.get("content")))) >= BATCH_CHARACTERS:
                break
        return batch

    def acknowledge_updates(self, batch: Sequence[Owed]) -> None:
        self._db.execute_many(
            "UPDATE sink_documents SET delivered = ?, in_doubt = 0 WHERE sink = ? AND id = ?",
            ((owed.digest, self._sink, owed.id) for owed in batch),
        )

    def deletions(self) -> Iterator[dict[str, str]]:
        """URLs by id. What the guard holds back from the index is left out."""
        after = ""
        sql = f"""SELECT s.id, s.url FROM sink_documents s WHERE s.sink = ? AND s.id > ? AND NOT EXISTS (
                SELECT 1 FROM documents d WHERE d.url_id = s.url_id AND d.id = s.id
                AND (d.wanted IS NOT NULL OR d.pending = {Pending.HELD}))
            ORDER BY s.id LIMIT ? {NEXT_BATCH}"""
        while rows := self._db.rows(sql, self._sink, after, BATCH_DOCUMENTS):
            self._db.execute_many(
                "UPDATE sink_documents SET in_doubt = 1 WHERE sink = ? AND id = ?",
                ((self._sink, row[0]) for row in rows),
            )
            self._ledger.commit()
            after = rows[-1][0]
            yield dict(rows)

    def acknowledge_deletions(self, batch: dict[str, str]) -> None:
        sql = "DELETE FROM sink_documents WHERE sink = ? AND id = ?"
        self._db.execute_many(sql, ((self._sink, document_id) for document_id in batch))
