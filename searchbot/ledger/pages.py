"""What each URL gives to the index. Pages of one index with the same text are a family, and share one document."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from searchbot.ledger.database import JOINS_SETS, NEXT_BATCH, Database, upsert
from searchbot.ledger.encoding import (
    compress,
    decompress,
    digest_bytes,
    digest_labelled,
    digest_values,
    fingerprint_of,
    now,
    without_labels,
)

Family = tuple[str, str]  # an index name and a fingerprint


class Extras(NamedTuple):
    """What is known of a page besides its document."""

    stamp: str = ""
    canonical: str | None = None
    title: str = ""
    full_title: str = ""
    emphasis: Sequence[str] = ()
    link_texts: Mapping[str, Sequence[str]] = {}


class PageRow(NamedTuple):
    url_id: int
    url: str
    index_name: str
    fingerprint: str
    family: str
    canonical: str | None
    leaving: str | None
    stamp: str
    text_digest: str
    indexed_at: str
    links_digest: str
    categories: bytes

    @property
    def digest(self) -> str:
        return digest_labelled(self.text_digest, self.index_name, self.categories)


_COLUMNS = ", ".join(PageRow._fields)
_SAVE_PAGE = upsert("pages", *PageRow._fields, "title", "full_title")
_SAVE_SOURCE = upsert("sources", "url_id", "emphasis", "link_texts", "source")
_SPEAKER = f"SELECT {_COLUMNS} FROM pages WHERE index_name = ?1 AND family = ?2 ORDER BY rank, url LIMIT 1"
_SPEAKER_AND_DISSENT = f"""SELECT *, EXISTS (
    SELECT 1 FROM pages WHERE index_name = ?1 AND family = ?2 AND categories != s.categories) FROM ({_SPEAKER}) AS s"""
_TITLED = "pages CROSS JOIN urls WHERE id = url_id AND full_title != '' AND role != 'row'"


class Pages:
    def __init__(self, database: Database) -> None:
        self._db = database
        self.changed_families: set[Family] = set()
        self.texts_changed = False

    def forget_changes(self) -> None:
        self.changed_families.clear()
        self.texts_changed = False

    def get(self, url_id: int) -> PageRow | None:
        row = self._db.row(f"SELECT {_COLUMNS} FROM pages WHERE url_id = ?", url_id)
        return PageRow(*row) if row else None

    def any(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM pages LIMIT 1"))

    def source(self, url_id: int) -> dict[str, Any]:
        packed = self._db.value("SELECT source FROM sources WHERE url_id = ?", url_id)
        return msgspec.json.decode(decompress(packed), type=dict[str, Any])

    def speaker(self, family: Family) -> PageRow | None:
        row = self._db.row(_SPEAKER, *family)
        return PageRow(*row) if row else None

    def speaker_and_other_categories(self, family: Family) -> tuple[PageRow | None, list[bytes]]:
        """One statement if, as usual, there are no others."""
        if (row := self._db.row(_SPEAKER_AND_DISSENT, *family)) is None:
            return None, []
        speaker = PageRow(*row[:-1])
        return speaker, self.other_categories(speaker) if row[-1] else []

    def other_categories(self, speaker: PageRow) -> list[bytes]:
        sql = "SELECT DISTINCT categories FROM pages WHERE index_name = ? AND family = ? AND categories != ?"
        return sorted(row[0] for row in self._db.rows(sql, speaker.index_name, speaker.family, speaker.categories))

    def count_other_texts_naming(self, canonical: str, limit: int) -> int:
        """Not counting its own address with a query."""
        sql = """SELECT DISTINCT fingerprint FROM pages
            WHERE canonical = ? AND substr(url, 1, length(canonical) + 1) != canonical || '?' LIMIT ?"""
        return len(self._db.rows(sql, canonical, limit))

    def save(self, url_id: int, url: str, document: dict[str, Any], extras: Extras) -> PageRow:
        """Sets the document's indexed_at, which moves only when something else in it does."""
        old, text = self.get(url_id), without_labels(document)
        text_digest, categories = digest_values(text), msgspec.json.encode(document.get("categories") or {})
        same = old and old.digest == digest_labelled(text_digest, document["index"], categories)
        document["indexed_at"] = old.indexed_at if old and same else document.get("indexed_at") or now()
        if old and same and (old.stamp, old.canonical, old.leaving) == (extras.stamp, extras.canonical, None):
            return old
        fingerprint = fingerprint_of(extras.full_title or document.get("title"), document.get("content"))
        link_texts = msgspec.msgpack.encode(extras.link_texts)
        page = PageRow(
            url_id, url, document["index"], fingerprint, fingerprint, extras.canonical, None, extras.stamp,
            text_digest, document["indexed_at"], digest_bytes(link_texts), categories,
        )  # fmt: skip
        self._db.execute(_SAVE_PAGE, *page, extras.title, extras.full_title)
        self._db.execute(
            _SAVE_SOURCE,
            url_id,
            msgspec.json.encode(extras.emphasis) if extras.emphasis else None,
            compress(link_texts) if extras.link_texts else None,
            compress(msgspec.json.encode(text)),
        )
        self.changed_families.update((row.index_name, row.family) for row in (old, page) if row)
        self.texts_changed |= not old or (old.family, old.links_digest) != (page.family, page.links_digest)
        return page

    def relabel(self, page: PageRow, index: str, categories: dict[str, list[str]], stamp: str) -> None:
        sql = "UPDATE pages SET index_name = ?, categories = ?, stamp = ?, indexed_at = ? WHERE url_id = ?"
        self._db.execute(sql, index, msgspec.json.encode(categories), stamp, now(), page.url_id)
        self.changed_families.update([(page.index_name, page.family), (index, page.family)])

    def full_titles(self) -> Iterator[tuple[str, str]]:
        """The distinct titles of web pages, each after its site."""
        sql = f"SELECT DISTINCT site, full_title FROM {_TITLED} ORDER BY site, full_title"
        return ((site, title) for site, title in self._db.stream(sql))

    def titles(self, sites: Collection[str]) -> Iterator[tuple[int, str, str]]:
        """Id, site and title, in one pass for all the sites."""
        after = 0
        sql = f"SELECT url_id, site, title FROM {_TITLED} AND url_id > ? ORDER BY url_id LIMIT 500 {NEXT_BATCH}"
        while sites and (rows := self._db.rows(sql, after)):
            after = rows[-1][0]
            yield from (row for row in rows if row[1] in sites)

    def retitle(self, url_id: int, old: str, new: str) -> None:
        """Unless a user's pipeline has given it a title of its own."""
        if (text := self.source(url_id)).get("title") == old:
            text["title"] = new
            self._db.execute(
                "UPDATE sources SET source = ? WHERE url_id = ?", compress(msgspec.json.encode(text)), url_id
            )
            self._change(
                "UPDATE pages SET text_digest = ?, indexed_at = ? WHERE url_id = ?", digest_values(text), now(), url_id
            )

    def with_extracts(self) -> Iterator[list[tuple[PageRow, str, bytes]]]:
        """Batches of the pages that are staying, each with its role and extract."""
        after = 0
        columns = ", ".join(f"p.{name}" for name in PageRow._fields)
        sql = f"""SELECT {columns}, role, extract FROM pages p JOIN responses USING (url_id) JOIN urls ON id = url_id
            WHERE url_id > ? AND leaving IS NULL ORDER BY url_id LIMIT 100 {NEXT_BATCH}"""
        while rows := self._db.rows(sql, after):
            after = rows[-1][0]
            yield [(PageRow(*row[:-2]), row[-2], decompress(row[-1])) for row in rows]

    def set_family(self, page: PageRow, family: str) -> PageRow:
        if family != page.family:
            self._db.execute("UPDATE pages SET family = ? WHERE url_id = ?", family, page.url_id)
            self.changed_families.update([(page.index_name, page.family), (page.index_name, family)])
            self.texts_changed = True
        return page._replace(family=family)

    def set_leaving(self, url_id: int, evidence: str | None) -> None:
        self._change(
            "UPDATE pages SET leaving = ? WHERE url_id = ? AND coalesce(leaving, '') != ?",
            evidence,
            url_id,
            evidence or "",
        )

    def mark_excluded(self, run: int, cut_off: str | None, *, unless_skipped_as: str | None) -> None:
        """Marks pages that a rule kept out of the run and, given a reason, those that the run never reached."""
        evidence = """(SELECT CASE WHEN run != ? THEN ? WHEN skip LIKE ? || ':%' THEN NULL ELSE skip END
            FROM urls WHERE id = url_id)"""
        parameters = (run, cut_off, unless_skipped_as)
        self._change(f"UPDATE pages SET leaving = {evidence} WHERE {evidence} IS NOT NULL", *parameters, *parameters)

    def doomed_by_site(self) -> dict[str, tuple[int, str]]:
        """How many documents' text would be found in no index once the leaving pages are gone, with one URL."""
        sql = f"""SELECT site, count(DISTINCT family), min(pages.url) FROM pages JOIN urls ON id = url_id
            WHERE {_DOOMED} GROUP BY site"""
        return {site: (count, url) for site, count, url in self._db.rows(sql)}

    def doomed(self) -> Iterator[tuple[str, str]]:
        """URL and evidence."""
        return (
            (url, why) for url, why in self._db.stream(f"SELECT url, leaving FROM pages WHERE {_DOOMED} ORDER BY url")
        )

    def delete_leaving(self, *, spare_doomed: bool) -> None:
        self._delete(f"leaving IS NOT NULL AND family IN ({_STAYING})" if spare_doomed else "leaving IS NOT NULL")

    def delete_leaving_as(self, kind: str) -> None:
        self._delete("leaving LIKE ? || ':%'", kind)

    def delete(self, url_id: int) -> None:
        self._delete("url_id = ?", url_id)

    def _delete(self, condition: str, *parameters: object) -> None:
        self._db.execute(
            f"DELETE FROM sources WHERE url_id IN (SELECT url_id FROM pages WHERE {condition})", *parameters
        )
        self._change(f"DELETE FROM pages WHERE {condition}", *parameters)

    def with_canonical(self) -> Iterator[PageRow]:
        after = 0
        sql = f"""SELECT {_COLUMNS} FROM pages WHERE canonical IS NOT NULL AND url_id > ?
            ORDER BY url_id LIMIT 500 {NEXT_BATCH}"""
        while rows := self._db.rows(sql, after):
            after = rows[-1][0]
            yield from (PageRow(*row) for row in rows)

    def _change(self, sql: str, *parameters: object) -> None:
        families = self._db.rows(f"{sql} RETURNING index_name, family", *parameters)
        self.changed_families.update(families)
        self.texts_changed |= bool(families)


# Not NOT IN, which takes PostgreSQL quadratic time once the list outgrows its memory.
_STAYING = f"SELECT family FROM pages WHERE leaving IS NULL {JOINS_SETS}"
_DOOMED = f"leaving IS NOT NULL AND family IN (SELECT family FROM pages WHERE leaving IS NOT NULL EXCEPT {_STAYING})"
