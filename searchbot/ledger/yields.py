"""What the request for a URL has given, as evidence about other URLs of its shape."""

from collections.abc import Iterator
from enum import IntEnum

from searchbot.ledger.database import Database
from searchbot.ledger.urls import Due
from searchbot.rules.reasons import Kind
from searchbot.rules.urls.shapes import may_be_variant

STOCK_ANSWER_COPIES = 10  # a text that so many URLs share, such as "No results", is to the credit of none


class Yield(IntEnum):
    """What one URL has given."""

    PENDING = 0
    UNKNOWN = 1  # a failure, or a page that the user's rules drop
    NOTHING = 2
    LINKS = 3
    DUPLICATE = 4
    DOCUMENT = 5

    def is_barren(self, url: str) -> bool:
        if self is Yield.LINKS:  # a site has few plain lists, and any of them may be the only way to a page
            return "&" in url
        return self is Yield.NOTHING or (self is Yield.DUPLICATE and not may_be_variant(url))


def _is_kind(column: str, kind: Kind) -> str:
    return f"substr({column}, 1, {len(kind)}) = '{kind}'"


_GROUP = "SELECT 1 FROM pages k WHERE k.index_name = p.index_name AND k.duplicate_group = p.duplicate_group"
_YIELD = f"""CASE
    WHEN outcome IS NULL THEN {Yield.PENDING}
    WHEN outcome IN ('broken', 'redirect') THEN {Yield.NOTHING}
    WHEN outcome != 'page' THEN {Yield.UNKNOWN}
    WHEN {_is_kind("dropped", Kind.NOINDEX)} OR {_is_kind("dropped", Kind.REDIRECT)} THEN {Yield.NOTHING}
    WHEN {_is_kind("dropped", Kind.LINK_PAGE)} THEN {Yield.LINKS}
    WHEN dropped IS NOT NULL THEN {Yield.UNKNOWN}
    WHEN p.url_id IS NULL THEN {Yield.PENDING}
    WHEN EXISTS ({_GROUP} AND k.rank < p.rank) THEN {Yield.DUPLICATE}
    WHEN EXISTS ({_GROUP} LIMIT 1 OFFSET {STOCK_ANSWER_COPIES - 1}) THEN {Yield.DUPLICATE}
    ELSE {Yield.DOCUMENT} END"""
_URLS = "urls u LEFT JOIN pages p ON p.url_id = u.id"
_IS_BARREN = _is_kind("skip", Kind.BARREN)


class Yields:
    """Reads what URLs have given, and which ones still wait."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, ids: list[int]) -> list[tuple[int, str, Yield]]:
        rows = self._db.rows(f"SELECT u.id, u.url, {_YIELD} FROM {_URLS} WHERE u.id IN ?", ids)
        return [(url_id, url, Yield(given)) for url_id, url, given in rows]

    def of_site(self, site: str, run: int) -> Iterator[tuple[int, str, Yield]]:
        sql = f"SELECT u.id, u.url, {_YIELD} FROM {_URLS} WHERE site = ? AND run = ? AND skip IS NULL"
        return ((url_id, url, Yield(given)) for url_id, url, given in self._db.stream(sql, site, run))

    def leading_to_documents(self, site: str) -> set[int]:
        """The site's URLs that have no document, and are on the path by which a run last reached one."""
        sql = f"""WITH RECURSIVE above (id) AS (
                SELECT parent FROM urls u JOIN pages p ON p.url_id = u.id
                WHERE NOT EXISTS ({_GROUP} AND k.rank < p.rank)
                UNION SELECT u.parent FROM urls u JOIN above a ON a.id = u.id)
            SELECT u.id FROM above a JOIN urls u ON u.id = a.id LEFT JOIN pages p ON p.url_id = u.id
            WHERE site = ? AND {_YIELD} != {Yield.DOCUMENT}"""
        return {url_id for (url_id,) in self._db.stream(sql, site)}

    def sites_with_skipped(self, run: int) -> list[str]:
        sql = f"SELECT DISTINCT site FROM urls WHERE run = ? AND {_IS_BARREN}"
        return [site for (site,) in self._db.rows(sql, run)]

    def skipped(self, site: str, run: int) -> Iterator[tuple[int, str, int]]:
        """The URLs that were skipped for their shape, each with the last run that fetched it, or 0."""
        sql = f"SELECT id, url, checked_run FROM urls WHERE run = ? AND site = ? AND {_IS_BARREN} ORDER BY id"
        return ((url_id, url, checked_run) for url_id, url, checked_run in self._db.stream(sql, run, site))

    def newest_waiting(self, limit: int) -> list[str]:
        """URLs that are in the queue or were left in it, and have never been fetched."""
        sql = f"""SELECT url FROM urls WHERE skip IS NULL AND outcome IS NULL AND role = 'page'
            AND (due > {Due.NO} OR run = (SELECT max(run) FROM urls)) ORDER BY id DESC LIMIT ?"""
        return [url for (url,) in self._db.rows(sql, limit)]
