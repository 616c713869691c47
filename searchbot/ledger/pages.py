"""What each URL gives to the index.

Pages of one index with the same text form a duplicate group. The group has one document, that of its representative.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from searchbot.ledger.database import JOINS_SETS, NEXT_BATCH, Database, upsert
from searchbot.ledger.encoding import (
    DIGEST_LENGTH,
    compress,
    decompress,
    digest_bytes,
    digest_labelled,
    digest_values,
    fingerprint_of,
    now,
    readers_mark,
    readers_mark_sql,
    without_labels,
)

DuplicateGroup = tuple[str, str]  # an index name and a fingerprint


class Extras(NamedTuple):
    """What is known of a page besides its document."""

    input_digest: str = ""
    canonical: str | None = None
    title: str = ""
    full_title: str = ""
    emphasis: Sequence[str] = ()
    link_texts: Mapping[str, Sequence[str]] = {}
    sections: str = ""  # packed as the index stores them
    full_content: str | None = None  # with the site's template


class PageRow(NamedTuple):
    """A page without its text. migrations/schema.sqlite.sql explains each column."""

    url_id: int
    url: str
    index_name: str
    fingerprint: str
    duplicate_group: str
    canonical: str | None
    pending_deletion: str | None
    input_digest: str
    text_digest: str
    indexed_at: str
    links_digest: str
    categories: bytes

    @property
    def digest(self) -> str:
        return digest_labelled(self.text_digest, self.index_name, self.categories)


_COLUMNS = ", ".join(PageRow._fields)
_SAVE_PAGE = upsert("pages", *PageRow._fields, "title", "full_title")
_SAVE_SOURCE = upsert("sources", "url_id", "emphasis", "link_texts", "source", "sections")
_REPRESENTATIVE = (
    f"SELECT {_COLUMNS} FROM pages WHERE index_name = ?1 AND duplicate_group = ?2 ORDER BY rank, url LIMIT 1"
)
_REPRESENTATIVE_AND_OTHERS = f"""SELECT *, EXISTS (
    SELECT 1 FROM pages WHERE index_name = ?1 AND duplicate_group = ?2 AND categories != s.categories)
    FROM ({_REPRESENTATIVE}) AS s"""


class Pages:
    """The table of pages. It notes which duplicate groups change, so that the outbox can update their documents."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self.changed_groups: set[DuplicateGroup] = set()
        self.changed_sections: set[int] = set()  # URL ids of pages that changed in nothing else
        self.texts_changed = False

    def forget_changes(self) -> None:
        self.changed_groups.clear()
        self.changed_sections.clear()
        self.texts_changed = False

    def get(self, url_id: int) -> PageRow | None:
        row = self._db.row(f"SELECT {_COLUMNS} FROM pages WHERE url_id = ?", url_id)
        return PageRow(*row) if row else None

    def any(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM pages LIMIT 1"))

    def source(self, url_id: int) -> dict[str, Any]:
        packed = self._db.value("SELECT source FROM sources WHERE url_id = ?", url_id)
        return msgspec.json.decode(decompress(packed), type=dict[str, Any])

    def representative(self, duplicate_group: DuplicateGroup) -> PageRow | None:
        row = self._db.row(_REPRESENTATIVE, *duplicate_group)
        return PageRow(*row) if row else None

    def representative_and_other_categories(
        self, duplicate_group: DuplicateGroup
    ) -> tuple[PageRow | None, list[bytes]]:
        """Takes one statement in the usual case, where all pages of the group have the same categories."""
        if (row := self._db.row(_REPRESENTATIVE_AND_OTHERS, *duplicate_group)) is None:
            return None, []
        representative = PageRow(*row[:-1])
        return representative, self.other_categories(representative) if row[-1] else []

    def other_categories(self, representative: PageRow) -> list[bytes]:
        sql = "SELECT DISTINCT categories FROM pages WHERE index_name = ? AND duplicate_group = ? AND categories != ?"
        return sorted(
            row[0]
            for row in self._db.rows(
                sql, representative.index_name, representative.duplicate_group, representative.categories
            )
        )

    def count_other_texts_naming(self, canonical: str, limit: int) -> int:
        """How many different texts name this canonical URL. Pages at that URL plus a query do not count."""
        sql = """SELECT DISTINCT fingerprint FROM pages
            WHERE canonical = ? AND substr(url, 1, length(canonical) + 1) != canonical || '?' LIMIT ?"""
        return len(self._db.rows(sql, canonical, limit))

    def save(self, url_id: int, url: str, document: dict[str, Any], extras: Extras) -> PageRow:
        """Sets the document's indexed_at, which moves only when something else in it does."""
        old, text = self.get(url_id), without_labels(document)
        text_digest, categories = digest_values(text), msgspec.json.encode(document.get("categories") or {})
        same = old and old.digest == digest_labelled(text_digest, document["index"], categories)
        document["indexed_at"] = old.indexed_at if old and same else document.get("indexed_at") or now()
        if (
            old
            and same
            and (old.input_digest, old.canonical, old.pending_deletion) == (extras.input_digest, extras.canonical, None)
        ):
            return old
        fingerprint = fingerprint_of(
            extras.full_title or document.get("title"),
            extras.full_content or document.get("content"),
            document.get("readers") or (),
        )
        link_texts = msgspec.msgpack.encode(extras.link_texts)
        page = PageRow(
            url_id, url, document["index"], fingerprint, fingerprint, extras.canonical, None, extras.input_digest,
            text_digest, document["indexed_at"], digest_bytes(link_texts), categories,
        )  # fmt: skip
        sections = msgspec.json.encode(extras.sections) if extras.sections else None
        if same and sections != self._db.value("SELECT sections FROM sources WHERE url_id = ?", url_id):
            self.changed_sections.add(url_id)
        if old and not same:
            self._note_changed_fields(old, text, categories)
        self._db.execute(_SAVE_PAGE, *page, extras.title, extras.full_title)
        self._db.execute(
            _SAVE_SOURCE,
            url_id,
            msgspec.json.encode(extras.emphasis) if extras.emphasis else None,
            compress(link_texts) if extras.link_texts else None,
            compress(msgspec.json.encode(text)),
            sections,
        )
        self.changed_groups.update((row.index_name, row.duplicate_group) for row in (old, page) if row)
        self.texts_changed |= not old or (old.duplicate_group, old.links_digest) != (
            page.duplicate_group,
            page.links_digest,
        )
        return page

    def _note_changed_fields(self, old: PageRow, text: dict[str, Any], categories: bytes) -> None:
        """For the history. A first crawl saves many pages twice, so only those that the index has are compared."""
        sql = "SELECT 1 FROM documents WHERE url_id = ? AND delivered IS NOT NULL LIMIT 1"
        if not self._db.value(sql, old.url_id):
            return
        before = self.source(old.url_id)
        fields = [name for name in text | before if text.get(name) != before.get(name)]
        fields += ["categories"] * (categories != old.categories)
        named = ", ".join(name for name in fields if name != "size" or len(fields) == 1)
        self._db.execute("UPDATE pages SET changed_fields = ? WHERE url_id = ?", named, old.url_id)

    def relabel(self, page: PageRow, index: str, categories: dict[str, list[str]], input_digest: str) -> None:
        sql = """UPDATE pages SET index_name = ?, categories = ?, input_digest = ?, indexed_at = ?,
            changed_fields = 'categories' WHERE url_id = ?"""
        self._db.execute(sql, index, msgspec.json.encode(categories), input_digest, now(), page.url_id)
        self.changed_groups.update([(page.index_name, page.duplicate_group), (index, page.duplicate_group)])

    def set_readers(self, page: PageRow, groups: Sequence[str]) -> None:
        """The page leaves the group of its canonical page, until the run has judged that link again."""
        source = {key: value for key, value in self.source(page.url_id).items() if key != "readers"}
        source |= {"readers": list(groups)} if groups else {}
        fingerprint = page.fingerprint[:DIGEST_LENGTH] + readers_mark(groups)
        self._db.execute(
            "UPDATE sources SET source = ? WHERE url_id = ?", compress(msgspec.json.encode(source)), page.url_id
        )
        sql = """UPDATE pages SET fingerprint = ?1, duplicate_group = ?1, text_digest = ?2, indexed_at = ?3,
            changed_fields = NULL WHERE url_id = ?4"""
        self._db.execute(sql, fingerprint, digest_values(source), now(), page.url_id)
        self.changed_groups.update([(page.index_name, page.duplicate_group), (page.index_name, fingerprint)])
        self.texts_changed = True

    def with_roles(self) -> Iterator[tuple[PageRow, str]]:
        after = 0
        sql = f"""SELECT {_COLUMNS}, (SELECT role FROM urls WHERE id = url_id) FROM pages
            WHERE url_id > ? ORDER BY url_id LIMIT 500 {NEXT_BATCH}"""
        while rows := self._db.rows(sql, after):
            after = rows[-1][0]
            yield from ((PageRow(*row[:-1]), row[-1]) for row in rows)

    def open_copy_of_restricted(self) -> tuple[str, str] | None:
        """The URLs of an open and a restricted page with the same text."""
        is_open = f"{readers_mark_sql('fingerprint')} = ''"
        row = self._db.row(
            f"""SELECT min(CASE WHEN {is_open} THEN url END), min(CASE WHEN NOT {is_open} THEN url END) FROM pages
            GROUP BY substr(fingerprint, 1, {DIGEST_LENGTH})
            HAVING min(length(fingerprint)) < max(length(fingerprint)) ORDER BY 1 LIMIT 1"""
        )
        return (row[0], row[1]) if row else None

    def with_extracts(self) -> Iterator[list[tuple[PageRow, str, bytes]]]:
        """Batches of the pages with no pending deletion, each with its role and extract."""
        after = 0
        columns = ", ".join(f"p.{name}" for name in PageRow._fields)
        sql = f"""SELECT {columns}, role, extract FROM pages p JOIN responses USING (url_id) JOIN urls ON id = url_id
            WHERE url_id > ? AND pending_deletion IS NULL ORDER BY url_id LIMIT 100 {NEXT_BATCH}"""
        while rows := self._db.rows(sql, after):
            after = rows[-1][0]
            yield [(PageRow(*row[:-2]), row[-2], decompress(row[-1])) for row in rows]

    def set_duplicate_group(self, page: PageRow, duplicate_group: str) -> PageRow:
        if duplicate_group != page.duplicate_group:
            self._db.execute("UPDATE pages SET duplicate_group = ? WHERE url_id = ?", duplicate_group, page.url_id)
            self.changed_groups.update([(page.index_name, page.duplicate_group), (page.index_name, duplicate_group)])
            self.texts_changed = True
        return page._replace(duplicate_group=duplicate_group)

    def set_pending_deletion(self, url_id: int, evidence: str | None) -> None:
        self._change(
            "UPDATE pages SET pending_deletion = ? WHERE url_id = ? AND coalesce(pending_deletion, '') != ?",
            evidence,
            url_id,
            evidence or "",
        )

    def mark_excluded(self, run: int, cut_off: str | None, *, unless_skipped_as: str | None) -> None:
        """Marks pages that a rule kept out of the run and, given a reason, those that the run never reached."""
        evidence = """(SELECT CASE WHEN run != ? THEN ? WHEN skip LIKE ? || ':%' THEN NULL ELSE skip END
            FROM urls WHERE id = url_id)"""
        parameters = (run, cut_off, unless_skipped_as)
        self._change(
            f"UPDATE pages SET pending_deletion = {evidence} WHERE {evidence} IS NOT NULL", *parameters, *parameters
        )

    def doomed_by_site(self) -> dict[str, tuple[int, str]]:
        """For each site, how many texts the pending deletions would remove from every index, and an example URL."""
        sql = f"""SELECT site, count(DISTINCT duplicate_group), min(pages.url) FROM pages JOIN urls ON id = url_id
            WHERE {_DOOMED} GROUP BY site"""
        return {site: (count, url) for site, count, url in self._db.rows(sql)}

    def doomed(self) -> Iterator[tuple[str, str]]:
        """The URL and evidence of each pending deletion whose text no remaining page has."""
        return (
            (url, why)
            for url, why in self._db.stream(f"SELECT url, pending_deletion FROM pages WHERE {_DOOMED} ORDER BY url")
        )

    def delete_pending(self, *, spare_doomed: bool) -> None:
        self._delete(
            f"pending_deletion IS NOT NULL AND duplicate_group IN ({_KEPT_GROUPS})"
            if spare_doomed
            else "pending_deletion IS NOT NULL"
        )

    def delete_pending_as(self, kind: str) -> None:
        self._delete("pending_deletion LIKE ? || ':%'", kind)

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
        duplicate_groups = self._db.rows(f"{sql} RETURNING index_name, duplicate_group", *parameters)
        self.changed_groups.update(duplicate_groups)
        self.texts_changed |= bool(duplicate_groups)


# Not NOT IN, which takes PostgreSQL quadratic time once the list outgrows its memory.
_KEPT_GROUPS = f"SELECT duplicate_group FROM pages WHERE pending_deletion IS NULL {JOINS_SETS}"
_DOOMED = f"""pending_deletion IS NOT NULL AND duplicate_group IN (
    SELECT duplicate_group FROM pages WHERE pending_deletion IS NOT NULL EXCEPT {_KEPT_GROUPS})"""
