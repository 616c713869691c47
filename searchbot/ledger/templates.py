"""Each site's template, and the pages that it is learned from and applied to."""

import heapq
from collections.abc import Callable, Collection, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from searchbot.ledger.database import NEXT_BATCH, Database, Row, upsert
from searchbot.ledger.encoding import digest_bytes
from searchbot.ledger.urls import Due, UrlRecord
from searchbot.rules.reasons import Kind

QUEUED = "queued"  # in place of the input digest of a page that goes through the pipelines again

_MAX_TITLES = 2000
_STAYING = """pages p JOIN urls u ON u.id = p.url_id
    WHERE u.run = ? AND u.skip IS NULL AND u.role != 'row' AND p.pending_deletion IS NULL"""


def read_template(database: Database, site: str) -> str | None:
    template: str | None = database.value("SELECT value FROM facts WHERE name = ?", _fact(site))
    return template


def write_template(database: Database, site: str, template: bytes | None) -> None:
    if template is None:
        database.execute("DELETE FROM facts WHERE name = ?", _fact(site))
    else:
        database.execute(upsert("facts", "name", "value"), _fact(site), template.decode())


def _fact(site: str) -> str:
    return f"template of {site}"


class SiteSample(NamedTuple):
    """What a site's template is learned from."""

    pages: list[tuple[str, int]]  # URLs and ids
    more_titles: list[str]  # they cost little to read, and a site's name often has a share near the limit


class TemplatePages:
    """The pages that a full run has reached and that stay indexed."""

    def __init__(self, database: Database, run: int) -> None:
        self._db = database
        self._run = run

    def samples(self, size: int, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, SiteSample]]:
        """Each site with some of its pages, HTML first.

        They are chosen by a hash of the URL, so a new page replaces at most one of them.
        """
        sql = f"""SELECT u.site, u.url, u.id, (SELECT content_type FROM responses WHERE url_id = u.id), full_title
            FROM {_STAYING} ORDER BY u.site"""
        for site, rows in groupby(self._db.stream(sql, self._run), itemgetter(0)):
            sample = heapq.nsmallest(_MAX_TITLES, (row for row in rows if is_wanted(row[1])), key=_place_in_sample)
            titles = [title for *_, content_type, title in sample[size:] if _is_html(content_type)]
            yield site, SiteSample([(url, url_id) for _, url, url_id, *_ in sample[:size]], titles)

    def batches(self, sites: Collection[str]) -> Iterator[list[tuple[UrlRecord, str]]]:
        """The pages of these sites with their input digests, in one pass for all of them."""
        after = 0
        sql = f"SELECT u.*, p.input_digest FROM {_STAYING} AND p.url_id > ? ORDER BY p.url_id LIMIT 500 {NEXT_BATCH}"
        while rows := self._db.rows(sql, self._run, after):
            after = rows[-1][0]
            yield [(record, row[-1]) for row in rows if (record := UrlRecord(*row[:-1])).site in sites]

    def queue(self, url_id: int) -> None:
        self._db.execute("UPDATE pages SET input_digest = ? WHERE url_id = ?", QUEUED, url_id)
        self._db.execute(f"UPDATE urls SET due = {Due.REPLAY} WHERE id = ?", url_id)

    def dropped_when_queued(self) -> Iterator[UrlRecord]:
        after = 0
        sql = f"""SELECT u.* FROM pages p JOIN urls u ON u.id = p.url_id
            WHERE p.input_digest = ? AND p.pending_deletion LIKE ? || ':%' AND p.url_id > ?
            ORDER BY p.url_id LIMIT 500 {NEXT_BATCH}"""
        while rows := self._db.rows(sql, QUEUED, str(Kind.DROPPED_BY_USER), after):
            after = rows[-1][0]
            yield from (UrlRecord(*row) for row in rows)

    def forget_queued(self) -> None:
        """No digest is empty, so the next run builds these pages again."""
        self._db.execute("UPDATE pages SET input_digest = '' WHERE input_digest = ?", QUEUED)


def _place_in_sample(row: Row) -> tuple[bool, str]:
    site, url, _, content_type, _ = row
    return not _is_html(content_type), digest_bytes(url.replace(site, "", 1).encode())


def _is_html(content_type: str | None) -> bool:
    return "html" in (content_type or "").lower()
