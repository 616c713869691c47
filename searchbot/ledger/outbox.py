"""The documents that the index should hold, and which of them it has acknowledged."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import msgspec

from searchbot.ledger.database import JOINS_SETS, NEXT_BATCH, Database, Row
from searchbot.ledger.encoding import decompress, digest_labelled, document_id, readers_mark_in, readers_mark_sql
from searchbot.ledger.pages import DuplicateGroup, Pages

BATCH_DOCUMENTS = 4000
BATCH_BYTES = 20_000_000


class Pending(IntEnum):
    """What has yet to happen to a document. The numbers are stored."""

    NO = 0
    SEND = 1
    REJECTED = 2  # by the index, in this run
    HELD = 3  # the guard holds its deletion


# SQLite uses the partial index of pending documents only if a query repeats its condition.
IS_PENDING = f"pending > {Pending.NO}"
_TO_SEND = f"{IS_PENDING} AND pending = {Pending.SEND}"

_ENTRIES = """SELECT d.index_name, id, wanted, emphasis, link_text, sections,
        (SELECT packed FROM page_vectors v WHERE v.url_id = d.url_id AND v.text_digest = p.text_digest),
        source, coalesce(d.categories, p.categories), indexed_at
    FROM documents d JOIN pages p USING (url_id) JOIN sources USING (url_id)"""

# A document whose page changed into a duplicate, as all do when a site shows one maintenance page everywhere.
# If the page has other readers now, its old document must not stay.
_COLLAPSED = f"""{IS_PENDING} AND wanted IS NULL AND delivered IS NOT NULL AND duplicate_group != ''
    AND EXISTS (SELECT 1 FROM pages p WHERE p.url_id = documents.url_id AND p.fingerprint != documents.duplicate_group
        AND {readers_mark_sql("p.fingerprint")} = {readers_mark_sql("documents.duplicate_group")})
    AND NOT EXISTS (SELECT 1 FROM documents d WHERE d.url_id = documents.url_id AND d.wanted IS NOT NULL)"""
_AWAITED = f"pending = {Pending.REJECTED} AND wanted IS NOT NULL"


class OutboxEntry(NamedTuple):
    """One document to send to an index, or to delete from it."""

    index_name: str
    id: str
    digest: str | None
    source: bytes | None  # None deletes


class Outbox:
    """The table of documents. Each stays pending until the index has acknowledged it, so a kill loses none."""

    def __init__(self, database: Database, pages: Pages, profile: str) -> None:
        self._db = database
        self._pages = pages
        self._profile = profile
        self._new_sections: set[int] = set()  # URL ids, since the last batch of additions was read

    def follow_pages(self) -> None:
        """Gives each changed duplicate group one document, and marks its other documents for deletion."""
        representatives = dict.fromkeys(self._pages.changed_groups, 0)
        self._db.execute_many(
            f"""INSERT INTO documents
                (index_name, duplicate_group, id, url_id, url, categories, wanted, pending, link_text)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, {Pending.SEND},
                (SELECT link_text FROM documents WHERE url_id = ?4 AND wanted IS NOT NULL
                    AND {readers_mark_sql("duplicate_group")} = {readers_mark_sql("?2")} LIMIT 1))
            ON CONFLICT (index_name, id) DO UPDATE SET
                pending = CASE WHEN documents.wanted = excluded.wanted
                    THEN documents.pending ELSE {Pending.SEND} END,
                url_id = excluded.url_id, duplicate_group = excluded.duplicate_group, categories = excluded.categories,
                wanted = excluded.wanted, link_text = excluded.link_text""",
            self._wanted_documents(representatives),
        )
        # This comes second, so that a page that moved to another group keeps its document.
        self._db.execute_many(
            f"""UPDATE documents SET wanted = NULL, pending = {Pending.SEND}, error = NULL
            WHERE index_name = ? AND duplicate_group = ? AND url_id != ? AND wanted IS NOT NULL""",
            ((*duplicate_group, url_id) for duplicate_group, url_id in representatives.items()),
        )
        self._pages.changed_groups.clear()
        self._send_again(self._pages.changed_sections)
        self._new_sections |= self._pages.changed_sections
        self._pages.changed_sections.clear()

    def _send_again(self, url_ids: Iterable[int]) -> None:
        """A document's digest does not cover its sections."""
        sql = f"UPDATE documents SET pending = {Pending.SEND} WHERE url_id = ? AND wanted IS NOT NULL"
        self._db.execute_many(sql, zip(url_ids, strict=True))

    def _wanted_documents(self, representatives: dict[DuplicateGroup, int]) -> Iterator[Row]:
        """Also stores the URL id of each group's representative in `representatives`."""
        for duplicate_group in representatives:
            page, others = self._pages.representative_and_other_categories(duplicate_group)
            if page:
                representatives[duplicate_group] = page.url_id
                merged = _merged_categories([page.categories, *others]) if others else None
                digest = digest_labelled(page.text_digest, page.index_name, merged or page.categories)
                digest += readers_mark_in(page.fingerprint)  # so that `delivered` tells who can find it in the index
                yield *duplicate_group, document_id(self._profile, page.url), page.url_id, page.url, merged, digest

    def documents(self) -> Iterator[bytes]:
        """Each as JSON, sorted by URL."""
        rows = self._db.stream(f"{_ENTRIES} WHERE wanted IS NOT NULL ORDER BY d.url")
        return (_source(row[0], *row[7:]) for row in rows)

    def entries_of(self, index: str) -> Iterator[OutboxEntry]:
        return map(_entry, self._db.stream(f"{_ENTRIES} WHERE wanted IS NOT NULL AND d.index_name = ?", index))

    def next_additions(self) -> list[OutboxEntry]:
        self._new_sections.clear()
        entries, size = [], 0
        sql = f"{_ENTRIES} WHERE {_TO_SEND} AND wanted IS NOT NULL LIMIT ? {NEXT_BATCH}"
        for row in self._db.stream(sql, BATCH_DOCUMENTS):
            entries.append(entry := _entry(row))
            size += len(entry.source or b"")
            if size >= BATCH_BYTES:
                break
        return entries

    def next_deletions(self) -> list[OutboxEntry]:
        """A document stays until the one that replaces it, in any index, has arrived."""
        rows = self._db.rows(
            f"""SELECT index_name, id FROM documents d WHERE {_TO_SEND} AND wanted IS NULL
            AND NOT EXISTS (SELECT 1 FROM documents WHERE url_id = d.url_id AND {_AWAITED})
            AND duplicate_group IN (SELECT duplicate_group FROM documents WHERE {_TO_SEND}
                EXCEPT SELECT duplicate_group FROM documents WHERE {IS_PENDING} AND {_AWAITED}) LIMIT ? {JOINS_SETS}""",
            BATCH_DOCUMENTS * 5,
        )
        return [OutboxEntry(index, document_id, None, None) for index, document_id in rows]

    def exposed(self) -> list[tuple[str, OutboxEntry]]:
        """The URL and deletion of each document that the index holds with other readers than its restricted page."""
        rows = self._db.rows(
            f"""SELECT d.url, d.index_name, id FROM documents d JOIN pages p USING (url_id)
            WHERE {IS_PENDING} AND delivered IS NOT NULL
            AND {readers_mark_sql("p.fingerprint")} NOT IN ('', {readers_mark_sql("delivered")})"""
        )
        return [(url, OutboxEntry(index, document_id, None, None)) for url, index, document_id in rows]

    def acknowledge(self, entries: Sequence[OutboxEntry], rejections: dict[int, str]) -> None:
        """A document that changed while it was being sent stays pending."""
        accepted = [entry for position, entry in enumerate(entries) if position not in rejections]
        self._db.execute_many(
            f"""UPDATE documents SET delivered = ?, error = NULL,
                pending = CASE WHEN wanted = ? THEN {Pending.NO} ELSE {Pending.SEND} END
            WHERE index_name = ? AND id = ?""",
            ((entry.digest, entry.digest, entry.index_name, entry.id) for entry in accepted if entry.source),
        )
        self._send_again(self._new_sections)
        deleted = [entry[:2] for entry in accepted if not entry.source]
        self._db.execute_many("DELETE FROM documents WHERE index_name = ? AND id = ? AND wanted IS NULL", deleted)
        self._db.execute_many("UPDATE documents SET delivered = NULL WHERE index_name = ? AND id = ?", deleted)
        self._db.execute_many(
            f"UPDATE documents SET pending = {Pending.REJECTED}, error = ? WHERE index_name = ? AND id = ?",
            ((cause, *entries[position][:2]) for position, cause in rejections.items()),
        )

    def count_collapsed(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM documents WHERE {_COLLAPSED}"))

    def hold_collapsed(self) -> None:
        self._db.execute(f"UPDATE documents SET pending = {Pending.HELD} WHERE {_COLLAPSED}")

    def held(self) -> Iterator[tuple[str, str]]:
        """URL and cause of every deletion that waits for the user."""
        yield from self._pages.doomed()
        rows = self._db.stream(
            f"SELECT url FROM documents WHERE {IS_PENDING} AND pending = {Pending.HELD} ORDER BY url"
        )
        yield from ((url, "it turned into a duplicate") for (url,) in rows)

    def retry_rejected_and_held(self) -> None:
        self._db.execute(
            f"UPDATE documents SET pending = {Pending.SEND} WHERE {IS_PENDING} AND pending != {Pending.SEND}"
        )

    def undelivered(self) -> Iterator[tuple[str, str, str | None]]:
        """URL, index and, if the index rejected it, why."""
        rows = self._db.stream(
            f"""SELECT url, index_name, error FROM documents WHERE {IS_PENDING} AND pending != {Pending.HELD}
            ORDER BY error IS NULL, url"""
        )
        return ((url, index, error) for url, index, error in rows)

    def delivery_problem(self, url_id: int) -> str | None:
        sql = f"""SELECT coalesce(error, 'not sent yet') FROM documents
            WHERE url_id = ? AND {IS_PENDING} AND wanted IS NOT NULL"""
        problem: str | None = self._db.value(sql, url_id)
        return problem

    def count_by_index(self, *, delivered: bool) -> dict[str, int]:
        column = "delivered" if delivered else "wanted"
        return dict(self._db.rows(f"SELECT index_name, count(*) FROM documents WHERE {column} IS NOT NULL GROUP BY 1"))

    def forget_deliveries(self) -> None:
        self._db.execute("UPDATE documents SET delivered = NULL")

    def knows(self, index: str, document_id: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM documents WHERE index_name = ? AND id = ?", index, document_id))

    def resend_what_differs(self, replaced_indices: Iterable[str]) -> None:
        """Ranking signals cannot be read back, so an index that someone else replaced gets all its documents."""
        self._db.execute(f"UPDATE documents SET pending = {Pending.SEND} WHERE wanted IS DISTINCT FROM delivered")
        self._db.execute_many(
            f"UPDATE documents SET pending = {Pending.SEND} WHERE index_name = ?", zip(replaced_indices, strict=True)
        )

    def note_rebuilt(self, index: str) -> None:
        self._db.execute("DELETE FROM documents WHERE index_name = ? AND wanted IS NULL", index)
        self._db.execute(
            f"UPDATE documents SET delivered = wanted, pending = {Pending.NO}, error = NULL WHERE index_name = ?", index
        )

    def note_delivered(self, index: str, document_id: str, url_id: int, url: str, digest: str) -> None:
        """Records what the index was seen to hold. A document that the ledger does not want is due for deletion."""
        self._db.execute(
            f"""INSERT INTO documents (index_name, id, url_id, url, duplicate_group, delivered, pending)
            VALUES (?, ?, ?, ?, '', ?, {Pending.SEND})
            ON CONFLICT (index_name, id) DO UPDATE SET delivered = excluded.delivered""",
            index,
            document_id,
            url_id,
            url,
            digest,
        )


def _merged_categories(distinct: Iterable[bytes]) -> bytes:
    merged: dict[str, dict[str, None]] = {}
    for categories in distinct:
        for name, values in msgspec.json.decode(categories).items():
            merged.setdefault(name, {}).update(dict.fromkeys(values))
    return msgspec.json.encode({name: list(values) for name, values in merged.items()})


def _source(index: str, packed: bytes, categories: bytes, indexed_at: str, **signals: bytes | None) -> bytes:
    fields = {"index": index, "categories": msgspec.Raw(categories), "indexed_at": indexed_at}
    fields |= {name: msgspec.Raw(value) for name, value in signals.items() if value}
    return b",".join([decompress(packed)[:-1], msgspec.json.encode(fields)[1:]])


def _entry(row: Row) -> OutboxEntry:
    """The ranking signals, sections and vectors travel with the document, without becoming part of it."""
    index, document_id, digest, emphasis, link_text, sections, vectors, *stored = row
    source = _source(
        index, *stored, emphasis=emphasis, link_text=link_text, section_anchors=sections, passage_vectors=vectors
    )
    return OutboxEntry(index, document_id, digest, source)
