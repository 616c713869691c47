"""Time whole crawls, until searchable, by searchbot and by the usual recipe."""

import argparse
import json
import secrets
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from elasticsearch import Elasticsearch

from benchmarks.generated_site import write_site
from benchmarks.measure import SEARCHBOT, Measurement, measure
from benchmarks.nginx import serving
from benchmarks.same_pages import require_same_pages
from searchbot.index.connection import Connection
from searchbot.index.elastic.client import open_client
from tests.support.opensearch import running_opensearch

SITES = {
    "postgresql": Path("/usr/share/doc/postgresql-doc-15/html"),
    "python": Path("/usr/share/doc/python3.11/html"),
    "django": Path("/usr/share/doc/python-django-doc/html"),
}
CONCURRENCY = 16
# The contenders differ in which other files they would fetch and read, so both get the pages only.
PAGE_LINK = r"(\.html|/)(#|$)"
MAX_PAGES = 10_000  # what one search can list
HEADER = """\
| Site | Pages | Recipe | searchbot | Times as fast | Recrawl | Recipe memory | searchbot memory | Memory ratio |
|---|--:|--:|--:|--:|--:|--:|--:|--:|"""


@dataclass(frozen=True)
class Round:
    pages: int
    recipe: Measurement
    crawl: Measurement
    recrawl: Measurement


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crawl", description=__doc__)
    parser.add_argument("sites", metavar="SITE", nargs="*", help=f"{', '.join(SITES)} (the default), or a folder")
    parser.add_argument("--rounds", metavar="N", type=int, default=1, help="report the median of N (default: 1)")
    parser.add_argument("--warm-up", metavar="PAGES", type=int, default=500, help="0 is none (default: 500)")
    arguments = parser.parse_args(argv)
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    folders = {site: SITES.get(site, Path(site)) for site in arguments.sites or SITES}
    for site, folder in folders.items():
        if not (folder / "index.html").is_file():
            remedy = "Run: make debian-packages" if site in SITES else f"Name a folder or one of: {', '.join(SITES)}"
            parser.error(f"there is no {folder / 'index.html'}. {remedy}")
    with running_opensearch() as cluster:
        if arguments.warm_up > 0:
            _warm_up(cluster, arguments.warm_up)
        print(HEADER, flush=True)
        for site, folder in folders.items():
            print(_row(site, [_run_round(cluster, folder) for _ in range(arguments.rounds)]), flush=True)


def _warm_up(cluster: str, pages: int) -> None:
    """Otherwise the first contender would pay for Java's compiler and Python's bytecode cache."""
    print("Warming up...", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="searchbot-benchmark-") as folder:
        write_site(Path(folder), pages)
        _run_round(cluster, Path(folder))


def _run_round(cluster: str, folder: Path) -> Round:
    name = f"benchmark_{secrets.token_hex(5)}"
    recipe_index = f"{name}_recipe"
    with (
        serving(folder) as site,
        tempfile.TemporaryDirectory(prefix="searchbot-benchmark-") as project,
        closing(open_client(Connection(cluster))) as engine,
    ):
        profile = _write_profile(Path(project, name), site, cluster)
        try:
            recipe = measure(
                *(sys.executable, "-m", "benchmarks.recipe", site, cluster, recipe_index),
                *(f"--follow={PAGE_LINK}", f"--concurrency={CONCURRENCY}"),
            )
            recipe_urls = _searchable_urls(engine, recipe_index)
            crawl = measure(SEARCHBOT, "crawl", profile)
            crawled_urls = _searchable_urls(engine, name)
            require_same_pages(folder, recipe_urls, crawled_urls)
            recrawl = measure(SEARCHBOT, "crawl", profile)
            if _searchable_urls(engine, name) != crawled_urls:
                raise SystemExit(f"The recrawl of {folder} changed which pages are indexed.")
        finally:
            for index in engine.indices.get_alias(index=f"{name}_*"):
                engine.indices.delete(index=index)
    return Round(len(crawled_urls), recipe, crawl, recrawl)


def _write_profile(folder: Path, site: str, cluster: str) -> Path:
    options = {"start_urls": [site], "concurrency": CONCURRENCY, "delay": 0, "elasticsearch": {"url": cluster}}
    folder.mkdir()
    (folder / "profile.yml").write_text(json.dumps(options))
    (folder / "regex-urlfilter.txt").write_text(f"+{PAGE_LINK}\n")
    (folder / "index-name-mapping.txt").write_text(f".*->{folder.name}\n")
    return folder


def _searchable_urls(engine: Elasticsearch, index: str) -> set[str]:
    """There is no refresh here: making its pages searchable is part of a contender's time."""
    answer = engine.search(index=index, size=MAX_PAGES, source_includes="url", ignore_unavailable=True)
    hits = answer["hits"]["hits"]
    if len(hits) == MAX_PAGES:
        raise SystemExit(f"The crawls cannot be compared: use a site of fewer than {MAX_PAGES:,} pages.")
    return {hit["_source"]["url"] for hit in hits}


def _row(site: str, rounds: Sequence[Round]) -> str:
    recipe = median(each.recipe.seconds for each in rounds)
    crawl = median(each.crawl.seconds for each in rounds)
    recrawl = median(each.recrawl.seconds for each in rounds)
    recipe_memory = median(each.recipe.peak_megabytes for each in rounds)
    crawl_memory = median(each.crawl.peak_megabytes for each in rounds)
    return (
        f"| {site} | {rounds[0].pages:,} | {recipe:.1f} s | {crawl:.1f} s | {recipe / crawl:.2f} | {recrawl:.1f} s "
        f"| {recipe_memory:.0f} MB | {crawl_memory:.0f} MB | {crawl_memory / recipe_memory:.2f} |"
    )


if __name__ == "__main__":
    main()
