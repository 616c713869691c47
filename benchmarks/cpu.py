"""Split a crawl's CPU time a page between the main process, the extraction processes and the engine."""

import argparse
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import median

from elasticsearch import Elasticsearch

from benchmarks.arguments import positive
from benchmarks.generated_site import generated, write_site
from benchmarks.nginx import serving
from benchmarks.profile import temporary_profile
from benchmarks.real_sites import site_folder
from benchmarks.warm_up import add_warm_up_option, warm_up
from searchbot.backends.connection import Connection
from searchbot.backends.elastic.client import open_client
from tests.support.opensearch import running_opensearch

STATS_CACHE_SECONDS = 1.1  # an engine answers with its last reading for a second
HEADER = """\
| Site | Pages | Main process | Extraction | Engine |
|---|--:|--:|--:|--:|"""
TARGETS = "| Target for postgresql | | 1 ms | | 1.27 ms |"


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cpu", description=__doc__)
    parser.add_argument("sites", metavar="SITE", nargs="*", default=["postgresql"], help="a manual's name or a folder")
    parser.add_argument("--rounds", metavar="N", type=positive, default=5, help="report the median of N (default: 5)")
    add_warm_up_option(parser)
    arguments = parser.parse_args(argv)
    folders = {site: site_folder(site) for site in arguments.sites}
    with running_opensearch() as cluster:
        warm_up(cluster, arguments.warm_up)
        with generated(write_site, 1) as folder:
            _, start_up = _median_seconds(cluster, folder, arguments.rounds)
        print(HEADER, flush=True)
        for site, folder in folders.items():
            pages, seconds = _median_seconds(cluster, folder, arguments.rounds)
            costs = (f"{1000 * (all_ - fixed) / pages:.2f} ms" for all_, fixed in zip(seconds, start_up, strict=True))
            print(f"| {site} | {pages:,} | {' | '.join(costs)} |", flush=True)
        print(TARGETS)


def _median_seconds(cluster: str, folder: Path, rounds: int) -> tuple[int, list[float]]:
    """The number of pages, and the CPU time of each of the three."""
    times = []
    with serving(folder) as site, closing(open_client(Connection(cluster))) as engine:
        for _ in range(rounds):
            with temporary_profile(cluster, site) as profile:
                profile.follow_pages_only()
                before = _engine_seconds(engine)
                run = profile.run("crawl")
                times.append((run.own_cpu_seconds, run.children_cpu_seconds, _engine_seconds(engine) - before))
                if not (pages := profile.search()["total"]):
                    raise SystemExit(f"No page of {folder} was indexed.")
    return pages, list(map(median, zip(*times, strict=True)))


def _engine_seconds(engine: Elasticsearch) -> float:
    time.sleep(STATS_CACHE_SECONDS)
    nodes = engine.nodes.stats(metric="process")["nodes"].values()
    return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1000


if __name__ == "__main__":
    main()
