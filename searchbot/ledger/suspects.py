"""Answers that would cost a page its text. They wait here, beside the stored response, until the guard lets them in."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

import msgspec

from searchbot.ledger.database import JOINS_SETS, NEXT_BATCH, Database, upsert
from searchbot.ledger.encoding import compress, decompress
from searchbot.ledger.responses import Stored
from searchbot.ledger.urls import Due

_SAVE = upsert("suspects", "url_id", "site", "run", "cause", "evidence", "answer", "response", "body")
_SELECT = "SELECT url_id, url, s.site, s.run, cause, evidence, answer FROM suspects s JOIN urls ON id = url_id"
_IS_SUSPECT = "EXISTS (SELECT 1 FROM suspects WHERE url_id = p.url_id)"
_decode_stored = msgspec.msgpack.Decoder(Stored).decode


class Cause(StrEnum):
    """What made a page change."""

    SITE = "site"
    RULES = "rules"


class Suspect(NamedTuple):
    """One waiting answer, without its response."""

    url_id: int
    url: str
    site: str
    run: int
    cause: str
    evidence: str | None
    answer: bytes


class Suspects:
    """The table of waiting answers, and the questions that the guard asks about the pages around them."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self, url_id: int, site: str, run: int, cause: Cause, answer: bytes, stored: Stored | None, body: bytes | None
    ) -> None:
        response = stored and compress(msgspec.msgpack.encode(stored))
        self._db.execute(_SAVE, url_id, site, run, cause, None, answer, response, body and compress(body))
        if cause is Cause.SITE:  # or an unchanged lastmod would spare the page its next request
            self._db.execute("UPDATE urls SET checked_lastmod = NULL WHERE id = ?", url_id)

    def remove(self, url_id: int) -> None:
        self._db.execute("DELETE FROM suspects WHERE url_id = ?", url_id)

    def get(self, url_id: int) -> Suspect | None:
        row = self._db.row(f"{_SELECT} WHERE url_id = ?", url_id)
        return Suspect(*row) if row else None

    def response(self, url_id: int) -> Stored | None:
        packed = self._db.value("SELECT response FROM suspects WHERE url_id = ?", url_id)
        return _decode_stored(decompress(packed)) if packed else None

    def body(self, url_id: int) -> bytes | None:
        packed = self._db.value("SELECT body FROM suspects WHERE url_id = ?", url_id)
        return decompress(packed) if packed else None

    def of_site(self, site: str) -> Iterator[Suspect]:
        after = 0
        sql = f"{_SELECT} WHERE s.site = ? AND url_id > ? ORDER BY url_id LIMIT 500 {NEXT_BATCH}"
        while rows := self._db.rows(sql, site, after):
            after = rows[-1][0]
            yield from (Suspect(*row) for row in rows)

    def held(self) -> Iterator[Suspect]:
        return (Suspect(*row) for row in self._db.stream(f"{_SELECT} WHERE evidence IS NOT NULL ORDER BY url"))

    def count_held(self) -> int:
        return int(self._db.value("SELECT count(*) FROM suspects WHERE evidence IS NOT NULL"))

    def any(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM suspects LIMIT 1"))

    def undecided_sites(self, run: int) -> list[str]:
        sql = "SELECT DISTINCT site FROM suspects WHERE run = ? AND evidence IS NULL ORDER BY site"
        return [site for (site,) in self._db.rows(sql, run)]

    def hold(self, url_id: int, evidence: str) -> None:
        self._db.execute("UPDATE suspects SET evidence = ? WHERE url_id = ?", evidence, url_id)

    def replay(self, url_id: int) -> None:
        self._db.execute(f"UPDATE urls SET due = {Due.REPLAY} WHERE id = ? AND skip IS NULL", url_id)

    def make_due(self, full_run: int) -> None:
        self._db.execute(
            f"UPDATE urls SET due = {Due.YES} WHERE id IN (SELECT url_id FROM suspects) AND run = ? AND skip IS NULL",
            full_run,
        )

    def forget_caused_by_rules(self) -> None:
        """A full crawl finds them again, if the edit still stands."""
        self._db.execute("DELETE FROM suspects WHERE cause = ?", Cause.RULES)

    def forget_unwanted(self, full_run: int) -> None:
        """Forgets the suspects whose URLs the rules now keep out."""
        self._db.execute(
            """DELETE FROM suspects WHERE NOT EXISTS (SELECT 1 FROM urls WHERE id = url_id AND run = ? AND skip IS NULL)
            OR EXISTS (SELECT 1 FROM pages WHERE url_id = suspects.url_id AND pending_deletion IS NOT NULL)""",
            full_run,
        )

    def sole_copies(self) -> dict[int, str]:
        """The suspect pages whose text no other page has, with their groups of duplicates."""
        sql = f"""SELECT url_id, duplicate_group FROM pages p WHERE {_IS_SUSPECT} AND duplicate_group IN (
            SELECT duplicate_group FROM pages p WHERE {_IS_SUSPECT}
            EXCEPT SELECT duplicate_group FROM pages p WHERE pending_deletion IS NULL AND NOT {_IS_SUSPECT})
            {JOINS_SETS}"""
        return dict(self._db.rows(sql))

    def documents_by_site(self) -> dict[str, int]:
        sql = f"""SELECT site, count(DISTINCT duplicate_group) FROM pages JOIN urls ON id = url_id
            GROUP BY site {JOINS_SETS}"""
        return dict(self._db.rows(sql))

    def neighbours(self, site: str, url_id: int, limit: int, *, later: bool) -> list[int]:
        """Unsuspected pages of a site, nearest first. Ids follow the order of links, so a section's are adjacent."""
        beyond, order = (">", "ASC") if later else ("<", "DESC")
        sql = f"""SELECT url_id FROM pages p CROSS JOIN urls WHERE id = url_id AND site = ? AND url_id {beyond} ?
            AND skip IS NULL AND NOT {_IS_SUSPECT} ORDER BY url_id {order} LIMIT ? {NEXT_BATCH}"""
        return [row[0] for row in self._db.rows(sql, site, url_id, limit)]

    def sample(self, site: str, size: int) -> Iterable[int]:
        """Unsuspected pages from all over a site, in an order that does not follow its sections."""
        sql = f"""SELECT url_id FROM pages p CROSS JOIN urls WHERE id = url_id AND site = ? AND skip IS NULL
            AND NOT {_IS_SUSPECT} ORDER BY p.fingerprint LIMIT ?"""
        return [row[0] for row in self._db.rows(sql, site, size)]
