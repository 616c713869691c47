"""Takes secrets out of all that a ledger holds."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from searchbot.ledger.database import NEXT_BATCH, Database
from searchbot.ledger.encoding import compress, decompress, digest_values
from searchbot.ledger.outbox import Pending
from searchbot.ledger.pages import Pages


class Masking:
    """One pass over a ledger, which replaces each secret in its URLs, responses and documents."""

    def __init__(
        self, database: Database, pages: Pages, mask: Callable[[str], str], mask_body: Callable[[bytes], bytes]
    ) -> None:
        self._db = database
        self._pages = pages
        self._mask = mask
        self._mask_body = mask_body
        self._changed = False

    def run(self) -> bool:
        """Returns whether it found any secret. The outbox is updated by the next commit."""
        self._rename_urls()
        for column in ("note", "target", "dropped"):
            self._rewrite("urls", "id", column, self._mask)
        self._rewrite("bodies", "url_id", "body", lambda body: _repacked(body, self._mask_body))
        for column in ("etag", "links"):
            self._rewrite("responses", "url_id", column, self._mask)
        for url_id in self._rewrite("responses", "url_id", "extract", self._in_packed(msgspec.msgpack)):
            # Its sections have moved in the text, so it is extracted again.
            self._db.execute("UPDATE responses SET input_digest = '' WHERE url_id = ?", url_id)
        self._rewrite("sources", "url_id", "link_texts", self._in_packed(msgspec.msgpack))
        for column in ("emphasis", "sections"):
            self._rewrite("sources", "url_id", column, self._mask_body)
        for url_id in self._rewrite("sources", "url_id", "source", self._in_packed(msgspec.json)):
            sql = """UPDATE pages SET text_digest = ?, input_digest = '' WHERE url_id = ?
                RETURNING index_name, duplicate_group"""
            self._pages.changed_groups.update(self._db.rows(sql, digest_values(self._pages.source(url_id)), url_id))
        for column in ("url", "canonical", "pending_deletion", "title", "full_title"):
            self._rewrite("pages", "url_id", column, self._mask)
        for table in ("pages", "documents"):
            self._rewrite_everywhere(table, "categories", self._mask_body)
        self._rewrite_everywhere("documents", "link_text", self._mask_body)
        for table, column in (("documents", "url"), ("sink_documents", "url"), ("facts", "value"), ("runs", "result")):
            self._rewrite_everywhere(table, column, self._mask)
        for table, column in (("runs", "problems"), ("run_changes", "url"), ("run_changes", "reason")):
            self._rewrite_everywhere(table, column, self._mask)
        if self._changed:
            self._db.execute("DELETE FROM suspects")  # the site is asked for them again
        return self._changed

    def _rename_urls(self) -> None:
        for url_id, url in self._values("urls", "id", "url"):
            if (masked := self._mask(url)) == url:
                continue
            self._changed = True
            # A document's id follows from its URL, so the page gets a new one.
            self._db.execute(f"UPDATE documents SET wanted = NULL, pending = {Pending.SEND} WHERE url_id = ?", url_id)
            sql = "UPDATE pages SET input_digest = '' WHERE url_id = ? RETURNING index_name, duplicate_group"
            self._pages.changed_groups.update(self._db.rows(sql, url_id))
            if other := self._db.value("SELECT id FROM urls WHERE url = ?", masked):  # it had an earlier secret
                for table in ("pages", "sources", "responses", "bodies"):
                    self._db.execute(f"DELETE FROM {table} WHERE url_id = ?", other)
                self._db.execute("UPDATE urls SET parent = ? WHERE parent = ?", url_id, other)
                self._pages.changed_groups.update(
                    self._db.rows("SELECT index_name, duplicate_group FROM documents WHERE url_id = ?", other)
                )
                self._db.execute("DELETE FROM urls WHERE id = ?", other)
            self._db.execute("UPDATE urls SET url = ? WHERE id = ?", masked, url_id)

    def _rewrite(self, table: str, key: str, column: str, convert: Callable[[Any], object]) -> list[int]:
        """Returns the keys of the rows that changed."""
        changed = []
        for row_id, value in self._values(table, key, column):
            if (masked := convert(value)) != value:
                self._db.execute(f"UPDATE {table} SET {column} = ? WHERE {key} = ?", masked, row_id)
                changed.append(row_id)
                self._changed = True
        return changed

    def _rewrite_everywhere(self, table: str, column: str, convert: Callable[[Any], object]) -> None:
        """For small values in a table that has no number as its key."""
        values = self._db.stream(f"SELECT {column} FROM {table} WHERE {column} IS NOT NULL")
        changes = {value: masked for (value,) in values if (masked := convert(value)) != value}
        for value, masked in changes.items():
            self._db.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", masked, value)
            self._changed = True

    def _values(self, table: str, key: str, column: str) -> Iterator[tuple[int, Any]]:
        after = 0
        sql = f"""SELECT {key}, {column} FROM {table} WHERE {key} > ? AND {column} IS NOT NULL
            ORDER BY {key} LIMIT 50 {NEXT_BATCH}"""
        while rows := self._db.rows(sql, after):
            after = rows[-1][0]
            yield from rows

    def _in_packed(self, codec: Any) -> Callable[[bytes], bytes]:
        def convert(data: bytes) -> bytes:
            text = msgspec.json.encode(codec.decode(data)).decode()
            return data if (masked := self._mask(text)) == text else codec.encode(msgspec.json.decode(masked))

        return lambda packed: _repacked(packed, convert)


def _repacked(packed: bytes, convert: Callable[[bytes], bytes]) -> bytes:
    data = decompress(packed)
    return packed if (masked := convert(data)) == data else compress(masked)


def erase_old_rows(database: Database) -> None:
    """Commits. SQLite leaves the old values in its files, where PostgreSQL's own vacuum frees them."""
    database.commit()
    if not database.can_be_shared:
        for statement in ("COMMIT", "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)", "BEGIN"):
            database.execute(statement)
