"""Questions about a run, for summaries and reports."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from searchbot.ledger.database import Database
from searchbot.ledger.encoding import readers_mark_sql
from searchbot.ledger.outbox import Pending
from searchbot.rules.reasons import Kind, kind_of

# What became of each URL that a run reached, as "kind: why".
_FATES = f"""SELECT u.url, skip IS NULL AND outcome = 'page', CASE
        WHEN skip IS NOT NULL THEN skip
        WHEN EXISTS (SELECT 1 FROM suspects WHERE url_id = u.id) THEN '{Kind.HELD}'
        WHEN outcome IS NULL THEN '{Kind.NOT_FETCHED}'
        WHEN outcome = 'redirect' THEN outcome
        WHEN outcome != 'page' THEN outcome || ': ' || note
        WHEN dropped IS NOT NULL THEN dropped
        WHEN EXISTS (SELECT 1 FROM documents WHERE url_id = u.id AND wanted IS NOT NULL) THEN '{Kind.INDEXED}'
        WHEN EXISTS (SELECT 1 FROM pages WHERE url_id = u.id) THEN '{Kind.DUPLICATE}'
        ELSE '{Kind.NOT_FETCHED}' END AS fate, note
    FROM urls u WHERE run >= ?"""

# A crawl asks again for a URL that a page used to link to. If that is broken, there is no link left to mend.
_WAS_MENDED = """coalesce(outcome, '') = 'broken' AND EXISTS (
    WITH RECURSIVE chain (parent, redirects, orphan) AS (
        SELECT u.parent, u.redirects, u.orphan
        UNION SELECT p.parent, p.redirects, p.orphan FROM chain c JOIN urls p ON p.id = c.parent WHERE c.redirects > 0)
    SELECT 1 FROM chain WHERE orphan = 1)"""

# Each document as it was when the run began, against what the ledger wants now.
_CHANGES = f"""
    SELECT CASE WHEN was.id IS NULL THEN 'added' ELSE 'moved' END AS kind, d.url, was.index_name AS source,
        d.index_name AS target, NULL AS why
    FROM documents d LEFT JOIN baseline was ON was.id = d.id AND was.index_name = (
        SELECT min(index_name) FROM baseline WHERE id = d.id)
    WHERE wanted IS NOT NULL AND NOT EXISTS (SELECT 1 FROM baseline WHERE id = d.id AND index_name = d.index_name)
    UNION ALL
    SELECT 'changed', d.url, NULL, d.index_name,
        CASE WHEN {readers_mark_sql("wanted")} != {readers_mark_sql("baseline.digest")} THEN 'readers' END
    FROM documents d JOIN baseline USING (id, index_name) WHERE wanted != baseline.digest
    UNION ALL
    SELECT 'removed', was.url, index_name, NULL,
        CASE WHEN EXISTS (SELECT 1 FROM pages WHERE url_id = u.id) THEN 'duplicate'
        WHEN u.run < ? THEN 'cut off from the start URLs' ELSE coalesce(skip, dropped, outcome) END
    FROM baseline was LEFT JOIN urls u ON u.url = was.url
    WHERE NOT EXISTS (
        SELECT 1 FROM documents WHERE url_id = u.id AND id = was.id
        AND (wanted IS NOT NULL OR pending = {Pending.HELD}))"""


class Fate(NamedTuple):
    """What became of one URL."""

    url: str
    is_page: bool
    fate: str
    note: str | None

    @property
    def kind(self) -> str:
        return kind_of(self.fate)


class Tally(NamedTuple):
    """How many URLs had one fate."""

    fate: str
    urls: int
    example: str

    @property
    def kind(self) -> str:
        return kind_of(self.fate)


class ChangeKind(StrEnum):
    """What a run can do to a document."""

    ADDED = "added"
    CHANGED = "changed"
    MOVED = "moved"
    REMOVED = "removed"


class Change(NamedTuple):
    """What a run did to one document."""

    kind: ChangeKind
    url: str
    source: str | None
    target: str | None
    why: str | None


class Findings:
    """Reads what became of the URLs and documents of a run."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def fates(self, run: int, kind: str = "") -> Iterator[Fate]:
        sql = f"SELECT * FROM ({_FATES}) AS fates WHERE fate LIKE ? ORDER BY url"
        return (Fate(*row) for row in self._db.stream(sql, run, f"{kind}%"))

    def fates_of_start_urls(self, run: int) -> list[Fate]:
        """With the URLs that they redirect to."""
        sql = (
            f"{_FATES} AND depth = 0 AND orphan = 0 AND role != 'row' AND (role != 'sitemap' OR named = 1) ORDER BY id"
        )
        return [Fate(*row) for row in self._db.rows(sql, run)]

    def followed_any_link(self, run: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM urls WHERE run = ? AND depth > 0 AND skip IS NULL LIMIT 1", run))

    def tallies(self, full_run: int, checked_since: int = 0) -> list[Tally]:
        """With `checked_since`, only of the URLs that were asked for since that run."""
        return self._tallies(f"checked_run >= {checked_since}" if checked_since else f"NOT ({_WAS_MENDED})", full_run)

    def standing_failures(self, full_run: int) -> list[Tally]:
        """The broken links and failed pages, whichever run met them."""
        return self._tallies(f"outcome IN ('broken', 'failed') AND NOT ({_WAS_MENDED})", full_run)

    def _tallies(self, condition: str, full_run: int) -> list[Tally]:
        sql = (
            f"SELECT fate, count(*), min(url) FROM ({_FATES} AND {condition}) AS fates GROUP BY fate ORDER BY 2 DESC, 1"
        )
        return [Tally(*row) for row in self._db.rows(sql, full_run)]

    def count_fetched_pages(self, run: int) -> int:
        return int(
            self._db.value("SELECT count(*) FROM urls WHERE run >= ? AND skip IS NULL AND outcome = 'page'", run)
        )

    def take_baseline(self) -> None:
        self._db.reset_work_table("baseline")
        self._db.execute(
            "INSERT INTO baseline SELECT id, index_name, url, delivered FROM documents WHERE delivered IS NOT NULL"
        )

    def changes(self, run: int) -> Iterator[Change]:
        """Since the baseline."""
        rows = self._db.stream(f"SELECT * FROM ({_CHANGES}) AS changes ORDER BY url", run)
        return (Change(ChangeKind(kind), *rest) for kind, *rest in rows)

    def duplicates(self) -> Iterator[tuple[str, str]]:
        """Each page without a document of its own, and the URL of the document that stands for it."""
        sql = """SELECT p.url, d.url FROM pages p JOIN documents d USING (index_name, duplicate_group)
            WHERE wanted IS NOT NULL AND d.url_id != p.url_id ORDER BY d.url, p.url"""
        return ((url, kept) for url, kept in self._db.stream(sql))
