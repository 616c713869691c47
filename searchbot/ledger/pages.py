"""What each URL gives to the index. Pages of one index with the same text are a family, and share one document."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from searchbot.ledger.database import Database
from searchbot.ledger.encoding import compress, decompress, digest_document, digest_values, now

Family = tuple[str, str]  # an index name and a fingerprint

# Who speaks for a family. Nothing in it depends on the order of the crawl.
_RANK = "leaving IS NOT NULL, family != fingerprint OR canonical IS NOT NULL, url LIKE 'http:%', length(url), url"


class PageRow(NamedTuple):
    url_id: int
    url: str
    index_name: str
    fingerprint: str
    family: str
    canonical: str | None
    leaving: str | None
    stamp: str
    digest: str
    indexed_at: str
    categories: bytes


_COLUMNS = ", ".join(PageRow._fields)


class Pages:
    def __init__(self, database: Database) -> None:
        self._db = database
        self.changed_families: set[Family] = set()

    def get(self, url_id: int) -> PageRow | None:
        row = self._db.row(f"SELECT {_COLUMNS} FROM pages WHERE url_id = ?", url_id)
        return PageRow(*row) if row else None

    def source(self, url_id: int) -> dict[str, Any]:
        packed = self._db.value("SELECT source FROM pages WHERE url_id = ?", url_id)
        return msgspec.json.decode(decompress(packed), type=dict[str, Any])

    def members(self, family: Family, limit: int = -1) -> list[PageRow]:
        """The one that speaks for the family comes first."""
        sql = f"SELECT {_COLUMNS} FROM pages WHERE index_name = ? AND family = ? ORDER BY {_RANK} LIMIT ?"
        return [PageRow(*row) for row in self._db.rows(sql, *family, limit)]

    def is_outranked(self, page: PageRow) -> bool:
        sql = f"""SELECT 1 FROM pages WHERE index_name = ? AND family = ? AND url_id != ?
            AND ({_RANK}) < (SELECT {_RANK} FROM pages WHERE url_id = ?) LIMIT 1"""
        return bool(self._db.value(sql, page.index_name, page.family, page.url_id, page.url_id))

    def save(self, url_id: int, url: str, document: dict[str, Any], stamp: str, canonical: str | None) -> PageRow:
        """Sets the document's indexed_at, which moves only when something else in it does."""
        old, digest = self.get(url_id), digest_document(document)
        document["indexed_at"] = old.indexed_at if old and old.digest == digest else document.get("indexed_at") or now()
        if old and (old.digest, old.stamp, old.canonical, old.leaving) == (digest, stamp, canonical, None):
            return old
        fingerprint = digest_values(document.get("title"), document.get("content"))
        categories = msgspec.json.encode(document.get("categories") or {})
        page = PageRow(
            url_id, url, document["index"], fingerprint, fingerprint, canonical, None, stamp, digest,
            document["indexed_at"], categories,
        )  # fmt: skip
        source = compress(msgspec.json.encode(document))
        if old:
            self.delete(old)
        self._db.execute(f"INSERT INTO pages ({_COLUMNS}, source) VALUES (?{', ?' * len(page)})", *page, source)
        self.changed_families.add((page.index_name, page.family))
        return page

    def delete(self, page: PageRow) -> None:
        self._db.execute("DELETE FROM pages WHERE url_id = ?", page.url_id)
        self.changed_families.add((page.index_name, page.family))

    def set_family(self, page: PageRow, family: str) -> PageRow:
        if family != page.family:
            self._db.execute("UPDATE pages SET family = ? WHERE url_id = ?", family, page.url_id)
            self.changed_families.update([(page.index_name, page.family), (page.index_name, family)])
        return page._replace(family=family)

    def set_leaving(self, url_id: int, evidence: str | None) -> None:
        self._change(
            "UPDATE pages SET leaving = ? WHERE url_id = ? AND coalesce(leaving, '') != ?",
            evidence,
            url_id,
            evidence or "",
        )

    def mark_excluded(self, run: int, cut_off: str) -> None:
        """Marks pages that a rule kept out of the run, and those that the run never reached."""
        evidence = "(SELECT CASE WHEN run = ? THEN skip ELSE ? END FROM urls WHERE id = url_id)"
        self._change(f"UPDATE pages SET leaving = {evidence} WHERE {evidence} IS NOT NULL", run, cut_off, run, cut_off)

    def count_doomed_families(self) -> int:
        """Documents whose text would be found in no index once the leaving pages are gone."""
        return int(
            self._db.value(f"SELECT count(*) FROM (SELECT DISTINCT index_name, family FROM pages WHERE {_DOOMED})")
        )

    def doomed(self) -> Iterator[tuple[str, str]]:
        """URL and evidence."""
        return (
            (url, why) for url, why in self._db.stream(f"SELECT url, leaving FROM pages WHERE {_DOOMED} ORDER BY url")
        )

    def delete_leaving(self, *, spare_doomed: bool) -> None:
        self._change(f"DELETE FROM pages WHERE leaving IS NOT NULL {f'AND NOT ({_DOOMED})' if spare_doomed else ''}")

    def with_canonical(self) -> Iterator[PageRow]:
        after = 0
        sql = f"SELECT {_COLUMNS} FROM pages WHERE canonical IS NOT NULL AND url_id > ? ORDER BY url_id LIMIT 500"
        while rows := self._db.rows(sql, after):
            after = rows[-1][0]
            yield from (PageRow(*row) for row in rows)

    def _change(self, sql: str, *parameters: object) -> None:
        self.changed_families.update(self._db.rows(f"{sql} RETURNING index_name, family", *parameters))


_DOOMED = "leaving IS NOT NULL AND family NOT IN (SELECT family FROM pages WHERE leaving IS NULL)"
