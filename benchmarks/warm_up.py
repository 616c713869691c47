"""An untimed crawl, or the first measurement would pay for Java's compiler and Python's bytecode cache."""

import sys
from argparse import ArgumentParser

from benchmarks.generated_site import generated, write_site
from benchmarks.nginx import serving
from benchmarks.profile import temporary_profile


def add_warm_up_option(parser: ArgumentParser, pages: int = 2000) -> None:
    parser.add_argument("--warm-up", metavar="PAGES", type=int, default=pages, help=f"0 is none (default: {pages})")


def warm_up(cluster: str | None, pages: int) -> None:
    if pages > 0:
        print("Warming up...", file=sys.stderr)
        with (
            generated(write_site, pages) as folder,
            serving(folder) as site,
            temporary_profile(cluster, site) as profile,
        ):
            profile.run("crawl")
