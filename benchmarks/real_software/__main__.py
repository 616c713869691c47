"""Crawl real wikis, blogs and apps with a new user's profile, and score what is indexed."""

import argparse
import signal
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from benchmarks.arguments import add_row_names, add_sizes, positive
from benchmarks.measure import PROJECT
from benchmarks.real_software.apps import Docsify, React, VitePress
from benchmarks.real_software.articles import MAX_ARTICLES, generate_articles
from benchmarks.real_software.crawls import crawl
from benchmarks.real_software.dokuwiki import DokuWiki
from benchmarks.real_software.mediawiki import MediaWiki
from benchmarks.real_software.scores import COLUMNS, score
from benchmarks.real_software.server import built, serving
from benchmarks.real_software.wordpress import WordPress

SOFTWARE = {kind.name: kind() for kind in (MediaWiki, DokuWiki, WordPress, VitePress, Docsify, React)}


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _arguments(argv)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are stopped
    with tempfile.TemporaryDirectory(prefix="searchbot-benchmark-") as temporary:
        sites = arguments.sites or Path(temporary)
        if arguments.serve:
            _serve(arguments, sites)
        else:
            _measure(arguments, sites, (arguments.results or Path(temporary)).resolve())


def _arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real_software", description=__doc__)
    add_row_names(parser, SOFTWARE)
    add_sizes(parser, [("--articles", 200, "on each site"), ("--max-seconds", 600, "after which a crawl is stopped")])
    parser.add_argument("--max-requests", metavar="N", type=positive, help="for each crawl, set as its max_pages")
    parser.add_argument("--before", metavar="CHECKOUT", type=Path, help="another version to measure first")
    parser.add_argument("--only-before", action="store_true", help="do not measure this version")
    parser.add_argument("--sites", metavar="FOLDER", type=Path, help="keep the built sites here, and reuse them")
    parser.add_argument("--results", metavar="FOLDER", type=Path, help="a new folder to keep each crawl's files in")
    parser.add_argument("--serve", action="store_true", help="only serve one site, until Ctrl-C")
    arguments = parser.parse_args(argv)
    if arguments.articles > MAX_ARTICLES:
        parser.error(f"there are titles for only {MAX_ARTICLES} articles")
    if (arguments.before or arguments.only_before) and not Path(arguments.before or "/", "searchbot/cli").is_dir():
        parser.error("--before must name a checkout of searchbot")
    if arguments.results and arguments.results.exists():
        parser.error(f"{arguments.results} exists, and a crawl would build on its ledgers")
    if arguments.serve and len(arguments.rows) != 1:
        parser.error("--serve takes one site")
    return arguments


def _serve(arguments: argparse.Namespace, sites: Path) -> None:
    software = SOFTWARE[arguments.rows[0]]
    with serving(software, built(software, generate_articles(arguments.articles), sites)) as server:
        print(f"{server.origin}/ (requests are listed in {server.log})", flush=True)
        with suppress(KeyboardInterrupt):
            signal.pause()


def _measure(arguments: argparse.Namespace, sites: Path, results: Path) -> None:
    articles = generate_articles(arguments.articles)
    checkouts = {"before": arguments.before, "after": None if arguments.only_before else PROJECT}
    _print_row(COLUMNS)
    _print_row(["---"] * len(COLUMNS))
    for software in map(SOFTWARE.__getitem__, arguments.rows):
        folder = built(software, articles, sites)
        for version, checkout in checkouts.items():
            if checkout:
                project, caps = results / f"{software.name}-{version}", (arguments.max_seconds, arguments.max_requests)
                with serving(software, folder) as server:
                    result = crawl(checkout.resolve(), software, server, project, *caps)
                _print_row([software.name, version, *score(software, articles, result)])


def _print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
