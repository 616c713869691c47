"""How workers on one PostgreSQL ledger divide the sites, and what they pass to each other.

Two workers never write the same URL, page or document, so their long transactions do not wait for each other. All
that they do share is written in a worker's sync tick: under one lock, just before it commits.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from searchbot.ledger.database import Database, LedgerLostError
from searchbot.ledger.pages import DuplicateGroup, Pages

_HANDOVERS_AT_ONCE = 500
_CHANGES_AT_ONCE = 200
_FREE = "waiting_since IS NOT NULL AND worker IS NULL"


class Leftovers(msgspec.Struct):
    """A worker's unfinished work on a site in this run, for the worker that takes the site over."""

    leased: list[int] = []
    requested: list[str] = []
    abandoned: str | None = None


class SiteState(NamedTuple):
    """What the next worker of a site must know."""

    leftovers: Leftovers
    gap: float
    pause: float  # seconds from now


class Sharing:
    """The tables through which workers lease sites, hand links over and tell the leader of changed pages."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def lock_for_sync(self) -> list[str]:
        """Begins a sync tick: frees the sites of workers whose leases ran out, and returns the other workers' sessions.

        Raises if this worker's own lease has run out.
        """
        self._db.execute("SELECT pg_advisory_xact_lock(CAST(CAST('sites' AS regclass) AS bigint))")
        workers = dict[str, bool](self._db.rows("SELECT session, expires > unix_time() FROM workers"))
        if not workers.get(self._db.session):
            self._db.failure = LedgerLostError("This worker's lease ran out.")
            raise self._db.failure
        if not all(workers.values()):
            self._db.end_expired_sessions()
            expired = [session for session, lives in workers.items() if not lives]
            self._db.execute("DELETE FROM workers WHERE session IN ? AND expires <= unix_time()", expired)
            self.free_sites_of_the_gone()
        return [session for session, lives in workers.items() if lives]

    def free_sites_of_the_gone(self) -> None:
        """A worker's last request may have gone out at the very end of its lease."""
        self._db.execute(
            """UPDATE sites SET worker = NULL, not_before = greatest(not_before, unix_time() + gap)
            WHERE worker IS NOT NULL AND NOT EXISTS (SELECT 1 FROM workers WHERE session = worker)"""
        )

    def version(self) -> int:
        """A version for the documents to be sent, so that a frozen leader's late request cannot undo a newer one."""
        return int(self._db.value("SELECT unix_time()") * 1_000_000)

    def clear(self) -> None:
        """For a new run, which begins at the start URLs again. Pauses that sites asked for still hold."""
        self._db.execute("DELETE FROM handovers")
        self._db.execute("DELETE FROM sites WHERE not_before < unix_time()")
        self._db.execute("UPDATE sites SET worker = NULL, waiting_since = NULL, leftovers = NULL")

    def announce(self, sites: Iterable[str]) -> None:
        """Notes that these sites have work."""
        if listed := list(sites):
            self._db.execute(
                """INSERT INTO sites (site, waiting_since) SELECT unnest(CAST(? AS text[])), unix_time()
                ON CONFLICT (site) DO UPDATE SET waiting_since = excluded.waiting_since
                WHERE sites.waiting_since IS NULL""",
                listed,
            )

    def count_sites_with_work(self, limit: int) -> int:
        sql = f"""SELECT count(*) FROM (SELECT 1 FROM sites WHERE worker IS NOT NULL
            UNION ALL SELECT 1 FROM sites WHERE {_FREE} LIMIT ?) AS found"""
        return int(self._db.value(sql, limit))

    def claim(self, limit: int) -> dict[str, SiteState]:
        """Leases the free sites that have waited longest."""
        rows = self._db.rows(
            f"""UPDATE sites SET worker = ?
            WHERE site IN (SELECT site FROM sites WHERE {_FREE} ORDER BY waiting_since LIMIT ?)
            RETURNING site, leftovers, gap, not_before - unix_time()""",
            self._db.session,
            limit,
        )
        return {
            site: SiteState(msgspec.json.decode(left or b"{}", type=Leftovers), *times) for site, left, *times in rows
        }

    def note(self, states: Mapping[str, SiteState]) -> None:
        self._db.execute_many(
            "UPDATE sites SET leftovers = ?, gap = ?, not_before = unix_time() + ? WHERE site = ?",
            ((msgspec.json.encode(state.leftovers), state.gap, state.pause, site) for site, state in states.items()),
        )

    def release_finished(self, sites: Sequence[str]) -> list[str]:
        """Returns the sites that it released. It keeps a site to which links were handed over meanwhile."""
        sql = """UPDATE sites SET worker = NULL, waiting_since = NULL
            WHERE site IN ? AND NOT EXISTS (SELECT 1 FROM handovers WHERE site = sites.site) RETURNING site"""
        return [site for (site,) in self._db.rows(sql, list(sites))] if sites else []

    def release_unfinished(self, sites: Sequence[str]) -> None:
        if sites:
            self._db.execute("UPDATE sites SET worker = NULL WHERE site IN ?", list(sites))

    def hand_over(self, links: Mapping[str, bytes]) -> None:
        self._db.execute_many("INSERT INTO handovers (site, links) VALUES (?, ?)", links.items())

    def take_handovers(self, sites: Iterable[str]) -> list[tuple[str, bytes]]:
        rows = self._db.rows(
            """DELETE FROM handovers WHERE id = ANY(ARRAY(SELECT id FROM handovers WHERE site IN ? LIMIT ?))
            RETURNING id, site, links""",
            list(sites),
            _HANDOVERS_AT_ONCE,
        )
        return [(site, links) for _, site, links in sorted(rows)]

    def post_changes(self, pages: Pages) -> None:
        if pages.changed_groups:
            sql = "INSERT INTO changes (duplicate_groups, texts_changed) VALUES (?, ?)"
            self._db.execute(sql, msgspec.msgpack.encode(pages.changed_groups), pages.texts_changed)
            pages.forget_changes()

    def take_changes(self, pages: Pages) -> bool:
        """Takes over the groups that other workers have changed. Returns whether there were any."""
        rows = self._db.rows(
            """DELETE FROM changes WHERE id = ANY(ARRAY(SELECT id FROM changes ORDER BY id LIMIT ?))
            RETURNING duplicate_groups, texts_changed""",
            _CHANGES_AT_ONCE,
        )
        for duplicate_groups, texts_changed in rows:
            pages.changed_groups.update(msgspec.msgpack.decode(duplicate_groups, type=list[DuplicateGroup]))
            pages.texts_changed |= bool(texts_changed)
        return bool(rows)
