"""Compare the time per page, the memory and the ledger's size in crawls of a small and a large generated site."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

from benchmarks.arguments import positive
from benchmarks.generated_site import generated, write_site
from benchmarks.measure import MIN_FREE_DISK_MEGABYTES, free_disk_megabytes
from benchmarks.nginx import serving
from benchmarks.profile import temporary_profile
from benchmarks.warm_up import add_warm_up_option, warm_up
from tests.support.opensearch import running_opensearch

FLUSH_ABOVE_PAGES = 1000  # the ledger would share the disk with the writing of so many files
DISK_MEGABYTES_A_PAGE = 0.05  # for the site, the ledger and the index
HEADER = """\
| Pages | Time | Time a page | Peak memory | Ledger bytes a page |
|---|--:|--:|--:|--:|"""
TARGETS = "| Target | | ratio 1.2 or less | ratio 1.2 or less, under 700 MB | |"


class Cost(NamedTuple):
    seconds: float
    milliseconds_a_page: float
    peak_megabytes: float
    ledger_bytes_a_page: float


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument(
        "--pages", metavar=("A", "B"), nargs=2, type=positive, default=[10_000, 100_000], help="default: 10000 100000"
    )
    parser.add_argument("--embedded", action="store_true", help="use the embedded back end instead of OpenSearch")
    add_warm_up_option(parser)
    arguments = parser.parse_args(argv)
    needed = MIN_FREE_DISK_MEGABYTES + DISK_MEGABYTES_A_PAGE * max(arguments.pages)
    if (free := free_disk_megabytes()) < needed:
        parser.error(f"this needs {needed:,.0f} MB of temporary space, and {free:,.0f} MB are free. Set TMPDIR.")
    with nullcontext() if arguments.embedded else running_opensearch() as cluster:
        warm_up(cluster, arguments.warm_up)
        print(HEADER, flush=True)
        costs = []
        for pages in arguments.pages:
            costs.append(cost := _crawl(cluster, pages))
            print(
                f"| {pages:,} | {cost.seconds:.1f} s | {cost.milliseconds_a_page:.2f} ms "
                f"| {cost.peak_megabytes:.0f} MB | {cost.ledger_bytes_a_page:,.0f} |",
                flush=True,
            )
    ratios = (f"{large / small:.2f}" for small, large in zip(*costs, strict=True))
    print(f"| Ratio | {' | '.join(ratios)} |", TARGETS, sep="\n")


def _crawl(cluster: str | None, pages: int) -> Cost:
    print(f"Generating and crawling {pages:,} pages...", file=sys.stderr)
    with generated(write_site, pages) as folder, serving(folder) as site, temporary_profile(cluster, site) as profile:
        if pages > FLUSH_ABOVE_PAGES:
            os.sync()
        run = profile.crawl(pages)
        return Cost(run.seconds, 1000 * run.seconds / pages, run.peak_megabytes, profile.ledger_bytes() / pages)


if __name__ == "__main__":
    main()
