"""A ledger in PostgreSQL that is filled with URLs by SQL, and the steps of a worker on it."""

import random
from collections.abc import Iterator
from contextlib import closing, contextmanager

from benchmarks.generated_text import SEED
from searchbot.crawl.links import Priority, discovered_link
from searchbot.fetch.scheduling.dispatcher import LEASE_SIZE
from searchbot.fetch.scheduling.host_leases import MAX_SITES
from searchbot.ledger import Ledger
from searchbot.ledger.live import Lease
from searchbot.rules.urls.addresses import site_of
from searchbot.rules.urls.roles import Role

URLS_A_HOST = 250
LINKS = 50
NEW_LINKS = 10
RUN = 1
LEASE_SECONDS = 600
# These addresses are only stored, never requested.
ADDRESS = "https://host-{}.invalid/archive/section-{}/page-{}.html"
HUGE_HOST = site_of(ADDRESS.format(0, 0, 0))

# Even numbers are on the huge host, and odd ones take turns on the others. The first tenth has been fetched.
LOAD = f"""INSERT INTO urls (url, site, run, priority, parent, depth, due)
    SELECT format(?1, host, n % 10, n), format(?2, host), {RUN}, {Priority.PAGES}, n / {LINKS}, length(CAST(n AS text)),
        CAST(n >= ?3 / 10 AS int)
    FROM generate_series(0, ?3 - 1) AS n, LATERAL (SELECT n % 2 * (1 + n / 2 % ?4) AS host) AS hosts"""


class LoadedLedger:
    def __init__(self, ledger: Ledger, urls: int) -> None:
        assert ledger.sharing
        self._ledger, self._sharing = ledger, ledger.sharing
        self._urls = self._next_number = urls
        self._hosts = max(1, urls // 2 // URLS_A_HOST)
        self._chance = random.Random(SEED)
        self._leased: set[int] = set()
        ledger.database.execute(LOAD, ADDRESS.replace("{}", "%s"), HUGE_HOST.replace("-0", "-%s"), urls, self._hosts)
        self._sharing.announce(site for site in ledger.urls.due_sites() if site != HUGE_HOST)
        ledger.commit()
        # Or the server would do these by itself, in the middle of the measurement.
        ledger.live.database.execute("VACUUM ANALYZE urls, sites")
        ledger.live.database.execute("CHECKPOINT")
        self.bytes_a_url = ledger.database.value("SELECT pg_total_relation_size('urls')") / urls

    def lease_from_next_host(self) -> None:
        self._lease(self._claim())

    def lease_from_huge_host(self) -> None:
        self._claim()
        self._lease(HUGE_HOST)

    def add_links(self) -> None:
        """The known ones lie all over the ledger."""
        new = range(self._next_number, self._next_number + NEW_LINKS)
        self._next_number = new.stop
        links = [self._address(n) for n in (*self._chance.sample(range(self._urls), LINKS - NEW_LINKS), *new)]
        known = self._ledger.urls.reached(links, RUN)
        self._ledger.urls.add_links([discovered_link(url, Role.PAGE, 1, 9) for url in links if url not in known], RUN)
        self._ledger.commit()
        if len(known) != LINKS - NEW_LINKS:
            raise SystemExit(f"The ledger knew {len(known)} of a page's links, not {LINKS - NEW_LINKS}.")

    def require_all_stored(self) -> None:
        expected = self._next_number - self._urls // 10 - len(self._leased)
        if (due := self._ledger.urls.count_due()) != expected:
            raise SystemExit(f"Expected {expected:,} due URLs in the end, but the ledger has {due:,}.")

    def _claim(self) -> str:
        """The host then goes to the end of the queue, so that the next turn gets another."""
        self._sharing.lock_for_sync()
        self._sharing.count_sites_with_work(MAX_SITES)
        [site] = self._sharing.claim(1)
        self._sharing.announce(self._sharing.release_finished([site]))
        return site

    def _lease(self, site: str) -> None:
        fresh = {record.id for record in self._ledger.urls.lease(site, LEASE_SIZE, Priority.PAGES)} - self._leased
        self._ledger.commit()
        self._leased |= fresh
        if len(fresh) != LEASE_SIZE:
            raise SystemExit(f"{site} gave {len(fresh)} new URLs, not {LEASE_SIZE}. Use more --urls or fewer --rounds.")

    def _address(self, number: int) -> str:
        return ADDRESS.format(number % 2 * (1 + number // 2 % self._hosts), number % 10, number)


@contextmanager
def loaded_ledger(server: str, profile: str, urls: int) -> Iterator[LoadedLedger]:
    with closing(Ledger(server, profile, "share")) as ledger:
        loaded = LoadedLedger(ledger, urls)
        lease = Lease(ledger.live, ledger.database.session, "crawl", LEASE_SECONDS, lambda: (0, 0))
        try:
            yield loaded
        finally:
            lease.end()
