"""How well searches rank: the terms of a manual's own index are the queries, and the pages it names the answers."""

import argparse
import json
import re
import secrets
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import mean
from typing import Any

import lxml.html

from benchmarks.measure import SEARCHBOT, measure
from benchmarks.nginx import serving
from benchmarks.profile import CONCURRENCY, PAGE_LINK
from benchmarks.real_sites import SITES
from searchbot.backends.connection import Connection
from searchbot.backends.elastic.client import open_client
from searchbot.backends.elastic.template import TEMPLATE_ID
from searchbot.backends.opening import open_searcher
from searchbot.profile.loader import load_setup
from searchbot.search.query.parser import parse_query
from searchbot.search.searcher import Search, Searcher
from tests.support.opensearch import running_opensearch

INDEX_PAGES = {"postgresql": "bookindex.html", "python": "genindex-all.html", "django": "genindex.html"}
NO_INDEX_PAGE = r"^(?!.*/(bookindex|genindex))"
RANKS = 10

Ranker = Callable[[str], list[str]]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.relevance", description=__doc__)
    parser.add_argument("site", nargs="?", choices=list(INDEX_PAGES), default="postgresql")
    arguments = parser.parse_args(argv)
    index_page = SITES[arguments.site] / INDEX_PAGES[arguments.site]
    if not index_page.is_file():
        parser.error(f"there is no {index_page}. Run: make debian-packages")
    answers = read_answers(index_page)
    with running_opensearch() as cluster, serving(index_page.parent) as site, ExitStack() as stack:
        print(f"| {arguments.site}, {len(answers):,} queries | MRR@{RANKS} |\n|---|--:|")
        for name, rank in _rankers(stack, site, cluster):
            print(f"| {name} | {mean_reciprocal_rank(answers, rank, site):.3f} |", flush=True)


def read_answers(index_page: Path) -> dict[str, set[str]]:
    """Top-level terms made of words, spaces and hyphens, with the pages that they name."""
    page = lxml.html.parse(index_page)
    docbook = page.xpath("//div[@class='indexdiv']/dl/dt")
    answers: dict[str, set[str]] = {}
    for entry in docbook or page.xpath("//table[contains(@class, 'indextable')]//td/ul/li"):
        # Sphinx writes "open() (in module os)".
        heading = entry.text if docbook else re.sub(r"(\(\))? \(.*", "", entry.text_content().strip().split("\n")[0])
        term = (heading or "").strip().removesuffix(",")
        links = entry.xpath("a[@class='indexterm']/@href" if docbook else "a/@href")
        pages = {link.partition("#")[0] for link in links} - {"", index_page.name}
        if pages and re.fullmatch(r"\w[\w -]*", term):
            answers.setdefault(term, set()).update(pages)
    return answers


def mean_reciprocal_rank(answers: dict[str, set[str]], rank: Ranker, site: str) -> float:
    def reciprocal_rank(term: str, pages: set[str]) -> float:
        found = (re.sub(r"(^|/)$", r"\1index.html", url.removeprefix(site)) for url in rank(term))
        return next((1 / position for position, page in enumerate(found, 1) if page in pages), 0.0)

    return mean(reciprocal_rank(term, pages) for term, pages in answers.items())


def ranker_of(searcher: Searcher) -> Ranker:
    return lambda term: [
        hit.document["url"] for hit in searcher.search(Search(parse_query(term), limit=RANKS, is_bare=True)).hits
    ]


def crawl(folder: Path, site: str, cluster: str | None) -> Path:
    options = {"start_urls": [site], "concurrency": CONCURRENCY, "delay": 0}
    folder.mkdir()
    (folder / "profile.yml").write_text(json.dumps(options | ({"elasticsearch": {"url": cluster}} if cluster else {})))
    (folder / "regex-urlfilter.txt").write_text(f"+^{re.escape(site)}\n+{PAGE_LINK}\n+{NO_INDEX_PAGE}\n")
    (folder / "index-name-mapping.txt").write_text(f".*->{folder.name}\n")
    measure(SEARCHBOT, "crawl", folder)
    return folder


def _rankers(stack: ExitStack, site: str, cluster: str) -> Iterator[tuple[str, Ranker]]:
    name = f"benchmark_{secrets.token_hex(5)}"
    project = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="searchbot-benchmark-")))
    engine = stack.enter_context(closing(open_client(Connection(cluster))))
    stack.callback(lambda: [engine.indices.delete(index=index) for index in engine.indices.get_alias(index=f"{name}*")])

    def urls(answer: Any) -> list[str]:
        return [hit["_source"]["url"] for hit in answer["hits"]["hits"]]

    def recipe(term: str) -> list[str]:
        query = {"multi_match": {"query": term, "fields": ["title^2", "content"]}}
        return urls(engine.search(index=f"{name}_recipe", query=query, size=RANKS, source_includes="url"))

    follow = f"--follow=(?<!bookindex)(?<!genindex)(?<!genindex-.)(?<!genindex-all)(?<!genindex-Symbols){PAGE_LINK}"
    measure(sys.executable, "-m", "benchmarks.recipe", site, cluster, f"{name}_recipe", follow)
    yield "The usual recipe", recipe
    for label, profile, url in (("embedded", "embedded", None), ("OpenSearch", name, cluster)):
        setup = load_setup(str(crawl(project / profile, site, url)))
        yield f"searchbot, {label}", ranker_of(stack.enter_context(closing(open_searcher(setup))))
    yield (
        "The stored template",
        lambda term: urls(engine.search_template(index=name, id=TEMPLATE_ID, params={"q": term})),
    )
    yield "Plain `?q=`", lambda term: urls(engine.search(index=name, q=term.lower(), source_includes="url"))


if __name__ == "__main__":
    main()
