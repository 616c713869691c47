"""Time whole crawls, until searchable, by searchbot, by the usual recipe and by Crawlee."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from elasticsearch import Elasticsearch

from benchmarks.arguments import positive
from benchmarks.generated_site import generated, write_site
from benchmarks.measure import measure
from benchmarks.nginx import serving
from benchmarks.profile import CONCURRENCY, PAGE_LINK, temporary_profile
from benchmarks.real_sites import site_folder
from benchmarks.same_pages import require_same_pages
from benchmarks.warm_up import add_warm_up_option
from searchbot.backends.connection import Connection
from searchbot.backends.elastic.client import open_client
from tests.support.opensearch import running_opensearch

DEFAULT_SITES = (
    "postgresql",
    "python",
    "sqlite",
    "eigen",
    "apache-en",
    "git",
    "gio",
    "mkdocs",
)  # each from another generator
MAX_PAGES = 10_000  # what one search can list
HEADER = """\
| Site | Pages | searchbot | Recipe | Times as fast as the recipe | Crawlee | Times as fast as Crawlee \
| Recrawl | Share of first crawl | searchbot memory | Recipe memory | Crawlee memory |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|"""
TARGETS = "| Target | | | | median 4.5, worst 3 | | | | 0.33 or less in total | | | |"


@dataclass(frozen=True)
class Result:
    """The figures are by run: searchbot, recrawl, recipe and, unless it is left out, crawlee."""

    pages: int
    seconds: dict[str, float]
    megabytes: dict[str, float]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crawl", description=__doc__)
    parser.add_argument("sites", metavar="SITE", nargs="*", help=f"{', '.join(DEFAULT_SITES)} (default), or a folder")
    parser.add_argument("--rounds", metavar="N", type=positive, default=1, help="report the median of N (default: 1)")
    parser.add_argument("--no-crawlee", dest="crawlee", action="store_false", help="leave Crawlee out")
    add_warm_up_option(parser, pages=500)
    arguments = parser.parse_args(argv)
    if arguments.crawlee and not find_spec("crawlee"):
        parser.error("Crawlee is not installed. Run `make benchmark`, or add --no-crawlee.")
    if arguments.warm_up >= MAX_PAGES:
        parser.error(f"The warm-up is a whole round, so it takes fewer than {MAX_PAGES:,} pages.")
    folders = {site: site_folder(site) for site in arguments.sites or DEFAULT_SITES}
    with running_opensearch() as cluster:
        if arguments.warm_up > 0:
            print("Warming up...", file=sys.stderr)
            with generated(write_site, arguments.warm_up) as folder:
                _run_round(cluster, folder, arguments.crawlee)
        print(HEADER, flush=True)
        results = []
        for site, folder in folders.items():
            results.append(_median([_run_round(cluster, folder, arguments.crawlee) for _ in range(arguments.rounds)]))
            print(_row(site, results[-1]), flush=True)
        print(_row("Total", _total(results)), *_spread(results), TARGETS, sep="\n")


def _run_round(cluster: str, folder: Path, with_crawlee: bool) -> Result:
    limits = (f"--follow={PAGE_LINK}", f"--concurrency={CONCURRENCY}")
    runs = {}
    with (
        serving(folder) as site,
        temporary_profile(cluster, site) as profile,
        closing(open_client(Connection(cluster))) as engine,
    ):
        profile.follow_pages_only()
        recipe_index = f"{profile.name}_recipe"
        runs["recipe"] = measure(sys.executable, "-m", "benchmarks.recipe", site, cluster, recipe_index, *limits)
        recipe_urls = _searchable_urls(engine, recipe_index)
        runs["searchbot"] = profile.run("crawl")
        crawled_urls = _searchable_urls(engine, profile.name)
        require_same_pages(folder, "the recipe", recipe_urls, crawled_urls)
        runs["recrawl"] = profile.run("crawl")
        if _searchable_urls(engine, profile.name) != crawled_urls:
            raise SystemExit(f"The recrawl of {folder} changed which pages are indexed.")
        if with_crawlee:
            runs["crawlee"] = measure(sys.executable, "-m", "benchmarks.crawlee_crawl", site, *limits)
            require_same_pages(folder, "Crawlee", set(runs["crawlee"].output.splitlines()), crawled_urls)
    return Result(
        len(crawled_urls),
        {name: run.seconds for name, run in runs.items()},
        {name: run.peak_megabytes for name, run in runs.items()},
    )


def _searchable_urls(engine: Elasticsearch, index: str) -> set[str]:
    """There is no refresh here: making its pages searchable is part of a contender's time."""
    answer = engine.search(index=index, size=MAX_PAGES, source_includes="url", ignore_unavailable=True)
    hits = answer["hits"]["hits"]
    if len(hits) == MAX_PAGES:
        raise SystemExit(f"The crawls cannot be compared: use a site of fewer than {MAX_PAGES:,} pages.")
    return {hit["_source"]["url"] for hit in hits}


def _median(rounds: Sequence[Result]) -> Result:
    return Result(
        rounds[0].pages,
        {name: median(each.seconds[name] for each in rounds) for name in rounds[0].seconds},
        {name: median(each.megabytes[name] for each in rounds) for name in rounds[0].megabytes},
    )


def _total(sites: Sequence[Result]) -> Result:
    return Result(
        sum(site.pages for site in sites),
        {name: sum(site.seconds[name] for site in sites) for name in sites[0].seconds},
        {name: max(site.megabytes[name] for site in sites) for name in sites[0].megabytes},
    )


def _spread(sites: Sequence[Result]) -> Iterator[str]:
    """The total is mostly the site on which the recipe is slowest, so the median says more about a new site."""
    for label, pick in (("Median", median), ("Worst", min)):
        recipe, crawlee = (
            f"{pick(site.seconds[name] / site.seconds['searchbot'] for site in sites):.2f}"
            if name in sites[0].seconds
            else ""
            for name in ("recipe", "crawlee")
        )
        yield f"| {label} | | | | {recipe} | | {crawlee} | | | | | |"


def _row(site: str, result: Result) -> str:
    seconds, megabytes = result.seconds, result.megabytes
    cells = [site, f"{result.pages:,}", f"{seconds['searchbot']:.1f} s"]
    for name in ("recipe", "crawlee", "recrawl"):
        cells += (
            [f"{seconds[name]:.1f} s", f"{seconds[name] / seconds['searchbot']:.2f}"] if name in seconds else [""] * 2
        )
    cells += [f"{megabytes[name]:.0f} MB" if name in megabytes else "" for name in ("searchbot", "recipe", "crawlee")]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
