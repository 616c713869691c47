"""Time a ledger in PostgreSQL: three workers against one, leases from a huge ledger, and what a page costs."""

import argparse
import asyncio
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import median
from typing import Any

import psycopg

from benchmarks.arguments import add_row_names, add_sizes, positive
from benchmarks.conditions import HEADER, Row
from benchmarks.delayed_sites import DelayedSite, serving_late
from benchmarks.generated_site import generated, write_site
from benchmarks.generated_text import Prose
from benchmarks.loaded_ledger import LINKS, LoadedLedger, loaded_ledger
from benchmarks.nginx import serving
from benchmarks.profile import Profile, temporary_profile
from benchmarks.warm_up import add_warm_up_option, warm_up
from searchbot.backends.opening import open_backend
from searchbot.fetch.scheduling.dispatcher import LEASE_SIZE
from searchbot.indexing.delivery import Delivery
from searchbot.ledger import Ledger
from searchbot.profile.loader import load_profile
from tests.support.opensearch import running_opensearch
from tests.support.postgresql import running_postgresql

WORKERS = 3
SERVER_SETTINGS = {"shared_buffers": "512MB", "max_wal_size": "4GB", "shared_preload_libraries": "pg_stat_statements"}
PAGES_A_TURN = 50  # of a busy worker


def main(argv: Sequence[str] | None = None) -> None:
    rows = {"fleet": _fleet, "lease": _lease, "cost": _cost}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.workers", description=__doc__)
    add_row_names(parser, rows)
    sizes = (
        ("--hosts", 60, "for fleet, hosts"),
        ("--host-pages", 20, "for fleet, pages on each host"),
        ("--latency", 250, "for fleet, milliseconds until a host answers"),
        ("--requests", 4, "for fleet, each worker's requests at once"),
        ("--rounds", 200, "for lease, report the median of N"),
        ("--pages", 5000, "for cost, generated pages"),
    )
    add_sizes(parser, sizes)
    parser.add_argument(
        "--urls",
        metavar=("A", "B"),
        nargs=2,
        type=positive,
        default=[100_000, 5_000_000],
        help="for lease, known URLs (default: 100000 5000000)",
    )
    add_warm_up_option(parser)
    arguments = parser.parse_args(argv)
    with running_opensearch() as cluster, running_postgresql(**SERVER_SETTINGS) as server:
        warm_up(cluster, arguments.warm_up)
        print(HEADER, flush=True)
        for name in arguments.rows:
            for row in rows[name](cluster, server.url, arguments):
                print(f"| {' | '.join(row)} |", flush=True)


def _fleet(cluster: str, server: str, arguments: argparse.Namespace) -> Iterator[Row]:
    pages, latency = arguments.hosts * arguments.host_pages, arguments.latency / 1000
    prose = Prose(pages)
    sites = [DelayedSite(f"Site {number}", prose, arguments.host_pages, latency) for number in range(arguments.hosts)]
    rates, documents = [], []
    with serving_late(sites):
        for number, site in enumerate(sites):
            site.link_to(sites[number - 1].url)
        for workers in (1, WORKERS):
            with temporary_profile(cluster, *(site.url for site in sites), ledger=server) as profile:
                rates.append(pages / _crawl_together(profile, workers, arguments.requests))
                profile.require_searchable(pages)
                documents.append(_documents(profile))
    if documents[0] != documents[1]:
        raise SystemExit(f"{WORKERS} workers made other documents than one.")
    (one, many), limit = rates, arguments.requests / latency
    condition = f"{pages:,} pages on {len(sites):,} hosts after {arguments.latency} ms"
    yield Row(f"{condition}, 1 worker", f"{one:.1f} pages/s", f"{limit:.0f} possible", f"{one / limit:.0%}", "")
    yield Row(
        f"{condition}, {WORKERS} workers",
        f"{many:.1f} pages/s",
        f"{one:.1f} with one",
        f"{many / one:.2f}",
        "2.5 or more",
    )


def _crawl_together(profile: Profile, workers: int, requests: int) -> float:
    """Seconds from the first start to the last exit."""

    def work(_: int) -> None:
        profile.run("crawl", "-s", f"CONCURRENT_REQUESTS={requests}")

    with ThreadPoolExecutor(workers) as threads:
        return _seconds(lambda: list(threads.map(work, range(workers))))


def _documents(profile: Profile) -> list[dict[str, Any]]:
    differing_anyway = dict.fromkeys(("profile", "index", "indexed_at"))
    return [json.loads(line) | differing_anyway for line in profile.run("export").output.splitlines()]


def _lease(cluster: str, server: str, arguments: argparse.Namespace) -> Iterator[Row]:
    few, many = arguments.urls
    steps = {
        f"Leasing {LEASE_SIZE} URLs of the next host": LoadedLedger.lease_from_next_host,
        f"Leasing {LEASE_SIZE} URLs of a huge host": LoadedLedger.lease_from_huge_host,
        f"Adding a page's {LINKS} links": LoadedLedger.add_links,
    }
    print(f"Loading {few:,} and {many:,} URLs...", file=sys.stderr)
    with loaded_ledger(server, "small", few) as small, loaded_ledger(server, "large", many) as large:
        for name, step in steps.items():
            rounds = [(_seconds(step, small), _seconds(step, large)) for _ in range(arguments.rounds)]
            before, after = (1000 * median(times) for times in zip(*rounds, strict=True))
            target = "" if step is LoadedLedger.add_links else "about 1"
            against = f"{before:.2f} ms at {few:,}"
            yield Row(f"{name}, {many:,} known", f"{after:.2f} ms", against, f"{after / before:.2f}", target)
        for ledger in (small, large):
            ledger.require_all_stored()
    yield Row(
        f"Bytes a URL, {many:,} known",
        f"{large.bytes_a_url:.0f}",
        f"{small.bytes_a_url:.0f} at {few:,}",
        f"{large.bytes_a_url / small.bytes_a_url:.2f}",
        "",
    )


def _cost(cluster: str, server: str, arguments: argparse.Namespace) -> Iterator[Row]:
    pages = arguments.pages
    with generated(write_site, pages) as folder, serving(folder) as site:
        with temporary_profile(cluster, site) as profile:
            sqlite_rate, sqlite_size = pages / profile.crawl(pages).seconds, profile.ledger_bytes() / pages
        with (
            temporary_profile(cluster, site, ledger=server) as profile,
            psycopg.connect(server, autocommit=True) as admin,
        ):
            admin.execute("CREATE EXTENSION IF NOT EXISTS pg_stat_statements; SELECT pg_stat_statements_reset()")
            rate = pages / profile.crawl(pages).seconds
            [totals] = admin.execute(
                """SELECT sum(calls), sum(total_exec_time), sum(wal_bytes),
                (SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables WHERE schemaname = %s)
                FROM pg_stat_statements""",
                [f"searchbot_{profile.name}"],
            )
            statements, milliseconds, logged, size = (float(total) / pages for total in totals)
            following, delivering = _lead(profile, server, pages)
    yield Row(
        f"{pages:,} generated pages, 1 worker",
        f"{rate:.0f} pages/s",
        f"{sqlite_rate:.0f} on SQLite",
        f"{rate / sqlite_rate:.2f}",
        "",
    )
    yield Row("Ledger bytes a page", f"{size:,.0f}", f"{sqlite_size:,.0f} on SQLite", f"{size / sqlite_size:.2f}", "")
    for figure, value in {
        "Write-ahead log bytes a page": f"{logged:,.0f}",
        "Statements a page": f"{statements:.1f}",
        "Their time in the server, a page": f"{milliseconds:.2f} ms",
        "The leader follows": f"{pages / following:,.0f} documents/s",
        "The leader follows and delivers": f"{pages / (following + delivering):,.0f} documents/s",
    }.items():
        yield Row(figure, value, "", "", "")


def _lead(profile: Profile, server: str, pages: int) -> tuple[float, float]:
    """Seconds to make documents of the crawled pages, as if other workers had just stored them, and to send those."""
    with (
        closing(Ledger(server, profile.name, "share")) as ledger,
        closing(open_backend(load_profile(str(profile.folder)))) as backend,
    ):
        duplicate_groups = ledger.database.rows("SELECT index_name, duplicate_group FROM pages ORDER BY url_id")
        ledger.database.execute("TRUNCATE documents")
        ledger.join_workers(lambda: None)
        for start in range(0, pages, PAGES_A_TURN):
            ledger.pages.changed_groups.update(duplicate_groups[start : start + PAGES_A_TURN])
            ledger.commit()
        ledger.lead_workers()

        def follow() -> None:
            while ledger.follow_other_workers():
                ledger.commit()

        following = _seconds(follow)
        delivering = _seconds(asyncio.run, Delivery(ledger, backend, is_embedded=False, hold_seconds=0).drain())
        if (delivered := sum(ledger.outbox.count_by_index(delivered=True).values())) != pages:
            raise SystemExit(f"The leader delivered {delivered:,} documents of {pages:,}.")
    return following, delivering


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
