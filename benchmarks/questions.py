"""How well questions are answered: crawl each site of a folder, and score its queries through /api/search.

The folder holds one subfolder for each set, with `site/` (start at index.html) and `queries.json`, a list of
`{"query": ..., "pages": [...]}`. The published figures are from these sets, which are no part of searchbot:

- aws-full: AWS's guides (CC BY-SA 4.0) with the 100 questions of github.com/siagholami/aws-documentation (CC BY 4.0).
- pyfaq: the Python and Django FAQs (PSF, BSD), one untitled page for each answer.
- pg: PostgreSQL 15's manual and its index terms.
- xquad-de, xquad-ru, xquad-zh: XQuAD (DeepMind, CC BY-SA 4.0).
"""

import argparse
import http.client
import json
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import mean, quantiles
from urllib.parse import unquote, urlencode, urlsplit

from elasticsearch import Elasticsearch

from benchmarks.measure import SEARCHBOT, measure
from benchmarks.nginx import serving
from benchmarks.queries import serving_searches
from benchmarks.relevance import RANKS, crawl
from searchbot.backends.connection import Connection
from searchbot.backends.elastic.client import open_client
from searchbot.backends.elastic.template import template_source
from tests.support.opensearch import running_opensearch

WAYS = ("embedded", "opensearch", "template")
INDEX_PREFIX = "benchmark_questions_"
TEMPLATE_ID = "benchmark_questions"

Answers = list[tuple[str, set[str]]]  # each query with its right pages
Ranker = Callable[[str], list[str]]  # from a query to the URLs of its first hits


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.questions", description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("folder", type=Path, help="the unpacked sets")
    parser.add_argument("sets", metavar="SET", nargs="*", help="names of subfolders (default: all)")
    parser.add_argument("--through", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--every", metavar="N", type=int, default=1, help="ask only every Nth query of a large set")
    parser.add_argument("--keep", metavar="DIR", type=Path, help="keep the indices, and use them again next time")
    parser.add_argument("--semantic", action="store_true", help="with `semantic: true`; without it, kept vectors go")
    arguments = parser.parse_args(argv)
    known = sorted(file.parent.name for file in arguments.folder.glob("*/queries.json"))
    if not known or set(arguments.sets) - set(known):
        parser.error(f"the sets in {arguments.folder} are: {', '.join(known) or 'none'}")
    with ExitStack() as stack:
        project = arguments.keep or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="searchbot-")))
        cluster = stack.enter_context(running_opensearch()) if set(arguments.through) - {"embedded"} else None
        if cluster and not arguments.keep:
            stack.callback(_drop_indices, cluster)
        print(f"| Set | Queries | Through | Without hits | MRR@{RANKS} | p95 |\n|---|--:|---|--:|--:|--:|")
        for name in arguments.sets or known:
            for way in arguments.through:
                its_cluster = None if way == "embedded" else cluster
                profile = _crawled(project, arguments.folder / name, its_cluster, arguments.semantic)
                with ExitStack() as running:
                    rank = _ranker(running, way, profile, cluster)
                    for label, answers in _query_lists(arguments.folder / name, arguments.every):
                        print(f"| {label} | {len(answers):,} | {way} | {_scores(answers, rank)} |", flush=True)


def _query_lists(folder: Path, every: int) -> Iterator[tuple[str, Answers]]:
    entries = json.loads((folder / "queries.json").read_bytes())
    answers = [(entry["query"], set(entry["pages"])) for entry in entries]
    yield folder.name, answers[::every] if len(answers) > 1000 else answers
    if folder.name == "pyfaq":
        yield "pyfaq, the half not tuned on", answers[1::2]
    if (commands := folder / "site" / "sql-commands.html").is_file():
        links = re.findall(r'class="refentrytitle"><a href="([^"]+)">([^<]+)', commands.read_text(encoding="utf-8"))
        yield f"{folder.name}, SQL commands", [(command.lower(), {page}) for page, command in links]


def _scores(answers: Answers, rank: Ranker) -> str:
    ranks, seconds, unanswered = [], [], 0
    for query, pages in answers:
        started = time.perf_counter()
        urls = rank(query)
        seconds.append(time.perf_counter() - started)
        found = [re.sub(r"(^|/)$", r"\1index.html", unquote(urlsplit(url).path[1:])) for url in urls]
        unanswered += not found
        ranks.append(next((1 / position for position, page in enumerate(found, 1) if page in pages), 0.0))
    p95 = quantiles(seconds, n=20, method="inclusive")[-1] if len(seconds) > 1 else seconds[0]
    return f"{unanswered / len(answers):.1%} | {mean(ranks):.3f} ({ranks.count(1):,} first) | {1000 * p95:.0f} ms"


def _crawled(project: Path, folder: Path, cluster: str | None, is_semantic: bool = False) -> Path:
    """The set's profile. One that was kept is brought up to date without a crawl."""
    profile = project / (f"{INDEX_PREFIX}{folder.name}" if cluster else folder.name)
    if not (is_kept := profile.exists()):
        project.mkdir(parents=True, exist_ok=True)
        with serving(folder / "site") as site:
            crawl(profile, site, cluster)
    if is_kept or is_semantic:
        options = profile / "profile.yml"
        options.write_text(json.dumps(json.loads(options.read_bytes()) | {"semantic": is_semantic}))
        measure(SEARCHBOT, "apply", profile)
    return profile


def _ranker(stack: ExitStack, way: str, profile: Path, cluster: str | None) -> Ranker:
    if way != "template":
        return partial(_through_api, stack.enter_context(serving_searches(profile)))
    engine = stack.enter_context(closing(open_client(Connection(cluster))))
    # A copy, because the cluster's own may be older or newer than this code.
    stack.callback(engine.delete_script, id=TEMPLATE_ID)
    engine.put_script(id=TEMPLATE_ID, script={"lang": "mustache", "source": template_source()})
    return partial(_through_template, engine, profile.name)


def _through_api(page: http.client.HTTPConnection, query: str) -> list[str]:
    page.request("GET", f"/api/search?{urlencode({'q': query, 'fields': 'url'})}")
    reply = page.getresponse()
    answer = json.loads(reply.read())
    if reply.status not in (200, 400):  # a refused query counts as one without hits
        raise SystemExit(f"{query} failed: {answer}")
    return [hit["url"] for hit in answer.get("hits", [])]


def _through_template(engine: Elasticsearch, index: str, query: str) -> list[str]:
    answer = engine.search_template(
        index=index, id=TEMPLATE_ID, params={"q": query}, filter_path="hits.hits._source.url"
    )
    return [hit["_source"]["url"] for hit in answer.body.get("hits", {}).get("hits", [])]


def _drop_indices(cluster: str) -> None:
    with closing(open_client(Connection(cluster))) as engine:
        for index in engine.indices.get_alias(index=f"{INDEX_PREFIX}*"):
            engine.indices.delete(index=index)


if __name__ == "__main__":
    main()
