"""Every known URL: how it was reached, whether it is due, and what the site answered."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from operator import attrgetter
from typing import NamedTuple

from searchbot.ledger.database import NEXT_BATCH, Database
from searchbot.rules.reasons import Kind

NO_PARENT = 0  # for a URL that was found in the index or a robots.txt; every run reaches such a URL

_BATCH = 500
_ANSWER = (
    *("checked_run", "checked_lastmod", "outcome", "note", "target"),
    *("checked_at", "dead_since", "revisit_after", "next_visit"),
)
_RECORD = f"UPDATE urls SET {', '.join(f'{name} = ?' for name in _ANSWER)} WHERE id = ?"
_answer_of = attrgetter(*_ANSWER)


class Due(IntEnum):
    """Whether a URL is in the queue, and what for. The numbers are stored."""

    NO = 0
    YES = 1
    SECOND_LOOK = 2  # an interrupted run fetched it, and it may have changed since
    REPLAY = 3  # it goes through the pipelines again, from the ledger


class Outcome(StrEnum):
    """What the site last answered for a URL."""

    PAGE = "page"
    REDIRECT = "redirect"
    BROKEN = "broken"
    DISALLOWED = "robots.txt"
    OTHER_TYPE = "file type"
    DELETED = "deleted"
    FAILED = "failed"  # no evidence either way


class DiscoveredLink(NamedTuple):
    """A URL, with the path by which a run reached it."""

    url: str
    site: str
    role: str
    priority: int
    parent: int | None
    depth: int
    redirects: int = 0
    named: bool = False
    orphan: bool = False
    suspicion: int = 0
    skip: str | None = None


# Two statements, since PostgreSQL cannot upsert on a hash index.
_PATH = (*DiscoveredLink._fields, "run", "due")
_AT = {name: f"?{number}" for number, name in enumerate(_PATH, 1)}
_ADD = f"INSERT INTO urls ({', '.join(_PATH)}) VALUES ({', '.join(_AT.values())}) ON CONFLICT DO NOTHING"
_ADD_AGAIN = f"""UPDATE urls SET {", ".join(f"{name} = {_AT[name]}" for name in _PATH[1:-1])},
    due = CASE WHEN run = {_AT["run"]} AND skip IS NULL THEN due ELSE {_AT["due"]} END,
    lastmod = CASE WHEN run = {_AT["run"]} THEN lastmod END WHERE id = ?1"""


@dataclass
class UrlRecord:
    """A URL's row, in the order of the table's columns. migrations/schema.sqlite.sql explains each."""

    id: int
    url: str
    site: str
    run: int
    role: str
    priority: int
    parent: int | None
    depth: int
    redirects: int
    named: bool
    orphan: bool
    suspicion: int
    skip: str | None
    due: int  # a Due
    lastmod: str | None
    checked_run: int
    checked_lastmod: str | None
    outcome: str | None
    note: str | None
    target: str | None
    closed: bool
    dropped: str | None
    checked_at: float | None
    dead_since: float | None
    revisit_after: float
    next_visit: float
    is_requested: bool = False  # by the user, to be fetched now
    is_followed: bool = False  # its links have been followed since it was leased
    is_worth_request: bool = False  # its shapes have been looked at since it was leased

    @property
    def second_look(self) -> bool:
        return self.due == Due.SECOND_LOOK

    @property
    def path(self) -> DiscoveredLink:
        path = DiscoveredLink(*(getattr(self, name) for name in DiscoveredLink._fields))
        return path._replace(named=bool(path.named), orphan=bool(path.orphan))


class Urls:
    """The table of URLs, which is also the crawl's queue."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def find(self, url: str) -> UrlRecord | None:
        row = self._db.row("SELECT * FROM urls WHERE url = ?", url)
        return UrlRecord(*row) if row else None

    def get(self, url_id: int | None) -> UrlRecord | None:
        row = self._db.row("SELECT * FROM urls WHERE id = ?", url_id)
        return UrlRecord(*row) if row else None

    def reached(self, urls: Sequence[str], run: int) -> dict[str, UrlRecord]:
        rows = self._db.rows("SELECT * FROM urls WHERE url IN ? AND run = ?", list(urls), run) if urls else []
        return {row[1]: UrlRecord(*row) for row in rows}

    def add_links(self, links: Iterable[DiscoveredLink], run: int, *, keep_skip: Kind | None = None) -> None:
        """Records the path to each URL. One that is new to the run, or was skipped in it, becomes due.

        One that was last skipped as `keep_skip` stays so, unless the user has named it since.
        """
        paths = {path.url: (*path, run, Due.YES if path.skip is None else Due.NO) for path in links}
        known = self._db.rows("SELECT url, id, skip FROM urls WHERE url IN ?", list(paths)) if paths else []
        for url, _, skip in known:
            if keep_skip and keep_skip.is_kind_of(skip):
                link = DiscoveredLink._make(paths[url][:-2])
                if not (link.skip or link.named):
                    paths[url] = (*link._replace(skip=skip), run, Due.NO)
        self._db.execute_many(_ADD_AGAIN, [(url_id, *paths.pop(url)[1:]) for url, url_id, _ in known])
        self._db.execute_many(_ADD, paths.values())

    def adopt(self, url: str, site: str) -> int:
        known = self._db.value("UPDATE urls SET parent = ? WHERE url = ? RETURNING id", NO_PARENT, url)
        sql = "INSERT INTO urls (url, site, run, parent, depth) VALUES (?, ?, 0, ?, 0) RETURNING id"
        return int(known or self._db.value(sql, url, site, NO_PARENT))

    def lease(self, site: str, limit: int, last_priority: int) -> list[UrlRecord]:
        """Takes due URLs of one priority off the site's queue: the most urgent, down to `last_priority`."""
        rows = self._db.rows(
            f"""SELECT * FROM urls WHERE due > {Due.NO} AND site = ?1
            AND priority = (
                SELECT priority FROM urls WHERE due > {Due.NO} AND site = ?1 AND priority <= ?2
                ORDER BY priority LIMIT 1)
            ORDER BY depth, id LIMIT ?3""",
            site,
            last_priority,
            limit,
        )
        self.take([row[0] for row in rows])
        return [UrlRecord(*row) for row in rows]

    def take(self, ids: list[int]) -> None:
        if ids:
            self._db.execute(f"UPDATE urls SET due = {Due.NO} WHERE id IN ?", ids)

    def postpone(self, url_id: int, priority: int) -> None:
        self._db.execute(f"UPDATE urls SET due = {Due.YES}, priority = ? WHERE id = ?", priority, url_id)

    def skip(self, record: UrlRecord, reason: str) -> None:
        record.skip = reason
        self._db.execute("UPDATE urls SET skip = ? WHERE id = ?", reason, record.id)

    def queue_skipped(self, ids: list[int], priority: int) -> None:
        sql = f"UPDATE urls SET skip = NULL, due = {Due.YES}, priority = ? WHERE id = ?"
        self._db.execute_many(sql, ((priority, url_id) for url_id in ids))

    def count_due(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM urls WHERE due > {Due.NO}"))

    def carry_over(self, earlier_run: int, run: int) -> None:
        self._db.execute("UPDATE urls SET run = ? WHERE run = ?", run, earlier_run)

    def clear_due(self) -> None:
        self._db.execute(f"UPDATE urls SET due = {Due.NO} WHERE due > {Due.NO}")

    def make_due(self, ids: list[int]) -> None:
        if ids:
            self._db.execute(f"UPDATE urls SET due = {Due.YES} WHERE id IN ? AND skip IS NULL", ids)

    def make_due_by(self, moment: float, full_run: int) -> None:
        self._db.execute(
            f"UPDATE urls SET due = {Due.YES} WHERE run = ? AND skip IS NULL AND next_visit <= ?", full_run, moment
        )

    def first_visit_after(self, moment: float, full_run: int) -> float | None:
        sql = "SELECT min(next_visit) FROM urls WHERE run = ? AND skip IS NULL AND next_visit > ?"
        first: float | None = self._db.value(sql, full_run, moment)
        return first

    def set_next_visit(self, record: UrlRecord, moment: float) -> None:
        if record.next_visit != moment:
            record.next_visit = moment
            self._db.execute("UPDATE urls SET next_visit = ? WHERE id = ?", moment, record.id)

    def unreach_due_rows(self, site: str) -> None:
        """A worker that died had these database rows only in memory, so they must be read again."""
        self._db.execute(
            f"UPDATE urls SET due = {Due.NO}, run = 0 WHERE due > {Due.NO} AND site = ? AND role = 'row'", site
        )

    def make_due_for_second_look(self, since: int, recent: int, run: int) -> None:
        """Queues the pages that interrupted runs have fetched, from the run `since` on.

        A page from the run `recent` or a later one is queued only if a conditional request can check it.
        """
        self._db.execute(
            f"""UPDATE urls SET due = {Due.SECOND_LOOK} WHERE run = ? AND skip IS NULL
            AND checked_run >= ? AND checked_run < run
            AND outcome = 'page' AND role != 'row' AND (checked_run < ? OR EXISTS (
                SELECT 1 FROM responses WHERE url_id = urls.id AND coalesce(etag, last_modified) IS NOT NULL))""",
            run,
            since,
            recent,
        )

    def due_sites(self) -> list[str]:
        return [site for (site,) in self._db.rows(f"SELECT DISTINCT site FROM urls WHERE due > {Due.NO}")]

    def record(self, record: UrlRecord, run: int, outcome: Outcome, note: str | None = None) -> None:
        record.checked_run, record.outcome, record.note = run, outcome, note
        if outcome is not Outcome.FAILED:
            record.target = note if outcome is Outcome.REDIRECT else None
        self._db.execute(_RECORD, *_answer_of(record), record.id)

    def set_lastmods(self, lastmods: Mapping[str, str], run: int) -> None:
        sql = "UPDATE urls SET lastmod = ? WHERE url = ? AND run = ?"
        self._db.execute_many(sql, ((lastmod, url, run) for url, lastmod in lastmods.items()))

    def set_closed(self, record: UrlRecord, closed: bool) -> None:
        if record.closed != closed:
            record.closed = closed
            self._db.execute("UPDATE urls SET closed = ? WHERE id = ?", closed, record.id)

    def set_dropped(self, record: UrlRecord, reason: str | None) -> None:
        if record.dropped != reason:
            record.dropped = reason
            self._db.execute("UPDATE urls SET dropped = ? WHERE id = ?", reason, record.id)

    def orphans(self, run: int) -> Iterator[list[tuple[UrlRecord, int | None]]]:
        """Batches of URLs that the run has not reached although it reached their parents, with the parent's depth."""
        after = 0
        while rows := self._db.rows(
            f"""SELECT u.*, p.depth FROM urls u LEFT JOIN urls p ON p.id = u.parent
            WHERE u.id > ? AND u.run < ? AND (u.parent = ? OR (p.run = ? AND p.skip IS NULL AND p.closed = 0))
            AND (u.outcome IS NOT NULL OR EXISTS (SELECT 1 FROM pages WHERE url_id = u.id))
            ORDER BY u.id LIMIT ? {NEXT_BATCH}""",
            after,
            run,
            NO_PARENT,
            run,
            _BATCH,
        ):
            after = rows[-1][0]
            yield [(UrlRecord(*row[:-1]), row[-1]) for row in rows]

    def skipped_as(self, skip: str, run: int) -> list[UrlRecord]:
        return [UrlRecord(*row) for row in self._db.rows("SELECT * FROM urls WHERE run = ? AND skip = ?", run, skip)]

    def duplicates_of_reached(self, ids: list[int], run: int) -> dict[int, tuple[str, str] | None]:
        """For each of these pages, None if one that the run found a link to has its text, or else its index and text.

        A page that has only just turned into a duplicate is left out, as that change may yet be held.
        """
        rows = self._db.rows(
            """SELECT url_id, index_name, fingerprint, EXISTS (
                SELECT 1 FROM pages k JOIN urls u ON u.id = k.url_id
                WHERE k.index_name = p.index_name AND k.duplicate_group = p.duplicate_group
                AND k.fingerprint IN (p.fingerprint, p.duplicate_group)
                AND k.pending_deletion IS NULL AND u.run = ? AND u.skip IS NULL AND u.orphan = 0)
            FROM pages p WHERE url_id IN ? AND pending_deletion IS NULL
            AND NOT EXISTS (
                SELECT 1 FROM documents d WHERE d.url_id = p.url_id AND d.duplicate_group != p.duplicate_group)""",
            run,
            ids,
        )
        return {url_id: None if is_copy else (index, fingerprint) for url_id, index, fingerprint, is_copy in rows}

    def detach(self, ids: list[int]) -> None:
        """Stops later runs from reaching these URLs as orphans. Their children get their parents."""
        if ids:
            sql = "UPDATE urls SET parent = (SELECT p.parent FROM urls p WHERE p.id = urls.parent) WHERE parent IN ?"
            self._db.execute(sql, ids)
            self._db.execute("UPDATE urls SET parent = NULL WHERE id IN ?", ids)

    def indexed_without_link(self, run: int) -> list[tuple[str, bool]]:
        """The indexed pages that the run did not reach by a link, and whether a sitemap or feed lists them."""
        sql = """SELECT u.url, u.orphan = 0 FROM urls u LEFT JOIN urls p ON p.id = u.parent
            WHERE u.run >= ? AND u.role = 'page' AND u.named = 0 AND (u.orphan = 1 OR p.role = 'sitemap')
            AND EXISTS (SELECT 1 FROM documents WHERE url_id = u.id AND wanted IS NOT NULL) ORDER BY u.url"""
        return [(url, bool(is_listed)) for url, is_listed in self._db.rows(sql, run)]

    def has_unread_start(self, run: int) -> bool:
        """Whether it is unknown where some start URL leads."""
        sql = """SELECT 1 FROM urls WHERE run = ? AND depth = 0 AND skip IS NULL AND orphan = 0
            AND role NOT IN ('row', 'single page') AND (role != 'sitemap' OR named = 1)
            AND coalesce(outcome, 'failed') = 'failed' AND target IS NULL
            AND NOT EXISTS (SELECT 1 FROM responses WHERE url_id = urls.id) LIMIT 1"""
        return bool(self._db.value(sql, run))

    def forget_dead_ends(self, complete_run: int, failing_since: float) -> None:
        """Forgets URLs that nothing links to and that nothing else in the ledger refers to."""
        self._db.execute(
            """DELETE FROM urls WHERE id IN (
                SELECT id FROM urls u WHERE (run < ? OR (orphan = 1 AND (outcome != 'failed' OR dead_since < ?)))
                AND NOT EXISTS (SELECT 1 FROM responses WHERE url_id = u.id)
                AND NOT EXISTS (SELECT 1 FROM pages WHERE url_id = u.id)
                AND NOT EXISTS (SELECT 1 FROM documents WHERE url_id = u.id)
                EXCEPT SELECT parent FROM urls)""",
            complete_run,
            failing_since,
        )
