"""Time searches with facets and snippets over HTTP, and `searchbot search` from process start."""

import argparse
import http.client
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode

from elasticsearch import Elasticsearch

from benchmarks.generated_text import SEED, Prose
from benchmarks.measure import SEARCHBOT, measure
from searchbot.backends.connection import Connection
from searchbot.backends.contract import Change
from searchbot.backends.elastic.client import open_client
from searchbot.backends.opening import open_backend
from searchbot.profile.loader import load_setup
from tests.support.opensearch import running_opensearch

INDEX = "benchmark_queries"
BATCH = 2000
WARM_UP = 300
STARTS = 7
# Of 100 searches. Their words are drawn as a document's are, so common words come up often.
MIX = {"{0}": 30, "{0} {1}": 30, "{0} {1} {2}": 10, '"{first} {second}"': 10, "{0} OR {1}": 4, "{0} -{1}": 4}
MIX |= {"{0:.4}*": 4, "title:{0}": 2, "{0} Section:s3": 4, "{0} date:2023": 2}
QUESTIONS = ("how do I {0} a {1}", "what is the {0} {1} of a {2}?", "can I {0} my {1} {2} with {3}?")
QUESTIONS += ("why does the {0} {1} not {2} {3} in {4} {5}?",)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.queries", description=__doc__)
    parser.add_argument("backends", metavar="BACKEND", nargs="*", help="embedded, opensearch or both (the default)")
    parser.add_argument("--documents", metavar="N", type=int, default=100_000)
    parser.add_argument("--searches", metavar="N", type=int, default=1000)
    parser.add_argument("--keep", metavar="DIR", type=Path, help="keep the indices, and use them again next time")
    arguments = parser.parse_args(argv)
    if unknown := set(arguments.backends) - {"embedded", "opensearch"}:
        parser.error(f"there is no back end {unknown.pop()}")
    prose, count = Prose(arguments.documents), WARM_UP + arguments.searches
    kinds = {"keywords": _searches(prose, count), "questions": _questions(prose, count)}
    print("| Back end | Median | p95 | p95 beyond the engine's `took` | `searchbot search` |\n|---|--:|--:|--:|--:|")
    for name in arguments.backends or ("embedded", "opensearch"):
        with ExitStack() as stack:
            project = arguments.keep or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="searchbot-")))
            cluster = stack.enter_context(running_opensearch()) if name == "opensearch" else None
            if cluster and not arguments.keep:
                stack.callback(_drop_index, cluster)
            profile = _fill(project / name, cluster, arguments.documents)
            for kind, texts in kinds.items():
                print(_row(f"{name}, {kind}", profile, cluster, texts), flush=True)


def _searches(prose: Prose, count: int) -> list[str]:
    texts = []
    for form in random.Random(SEED).choices(list(MIX), list(MIX.values()), k=count):
        first, second = prose.sentences(1)[0].split()[3:5]
        texts.append(form.format(*prose.phrase(3).lower().split(), first=first, second=second))
    return texts


def _questions(prose: Prose, count: int) -> list[str]:
    forms = random.Random(SEED).choices(QUESTIONS, k=count)
    return [form.format(*prose.phrase(6).lower().split()) for form in forms]


def _documents(profile: str, count: int) -> Iterator[Change]:
    prose, chance = Prose(count), random.Random(SEED)
    for number in range(count):
        content = "\n".join(" ".join(prose.sentences(6)) for _ in range(8))
        document = {
            "url": f"https://abc.example/s{number % 10}/{number}.html",
            "host": "abc.example",
            "profile": profile,
            "index": INDEX,
            "title": " ".join(prose.labels(2)),
            "headings": prose.labels(3),
            "abstract": content[:250],
            "content": content,
            "categories": {"Section": [f"s{number % 10}"], "Author": [f"Desk {chance.randrange(50)}"]},
            "language": "en",
            "content_type": "text/html",
            "modified": f"{chance.randrange(2015, 2026)}-06-01T00:00:00Z",
            "emphasis": prose.labels(2),
            "link_text": prose.labels(chance.randrange(4)),
        }
        yield Change(INDEX, str(number), json.dumps(document).encode())


def _fill(profile: Path, cluster: str | None, count: int) -> Path:
    options = {"start_urls": ["https://abc.example/"], **({"elasticsearch": {"url": cluster}} if cluster else {})}
    profile.mkdir(parents=True, exist_ok=True)
    (profile / "profile.yml").write_text(json.dumps(options))
    with closing(open_backend(load_setup(str(profile)))) as backend:
        held = backend.index_stats().get(INDEX)
        if not held or held.documents != count or backend.outdated():
            print(f"Indexing {count:,} documents...", file=sys.stderr)
            backend.rebuild(INDEX, [])
            documents = _documents(profile.name, count)
            while batch := [change for _, change in zip(range(BATCH), documents, strict=False)]:
                if rejections := backend.write(batch):
                    raise SystemExit(f"A document was rejected: {next(iter(rejections.values()))}")
            backend.refresh()
    return profile


def _row(name: str, profile: Path, cluster: str | None, texts: Sequence[str]) -> str:
    times, beyond = [], []
    with (
        serving_searches(profile) as page,
        closing(open_client(Connection(cluster))) if cluster else nullcontext() as engine,
    ):
        for number, text in enumerate(texts):
            before = _engine_milliseconds(engine) if engine else 0
            elapsed = _milliseconds(page, text)
            if number >= WARM_UP:
                times.append(elapsed)
                beyond.append(elapsed - (_engine_milliseconds(engine) - before) if engine else 0)
    start = median(measure(SEARCHBOT, "search", profile, text, "--json").seconds for text in texts[:STARTS])
    overhead = f"{_p95(beyond):.1f} ms" if cluster else ""
    return f"| {name} | {median(times):.1f} ms | {_p95(times):.1f} ms | {overhead} | {start:.2f} s |"


@contextmanager
def serving_searches(profile: Path) -> Iterator[http.client.HTTPConnection]:
    with subprocess.Popen([SEARCHBOT, "serve", profile, "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            if not (address := re.search(r"http://([\d.:]+)", greeting := server.stderr.readline())):
                raise SystemExit(f"searchbot serve did not start: {greeting}")
            with closing(http.client.HTTPConnection(address[1])) as page:
                yield page
        finally:
            server.terminate()


def _milliseconds(page: http.client.HTTPConnection, text: str) -> float:
    started = time.perf_counter()
    page.request("GET", f"/api/search?{urlencode({'q': text})}")
    reply = page.getresponse()
    answer = reply.read()
    if reply.status != 200:
        raise SystemExit(f"{text} failed: {answer!r}")
    return 1000 * (time.perf_counter() - started)


def _engine_milliseconds(engine: Elasticsearch) -> int:
    """The sum of `took` over all searches, which OpenSearch keeps."""
    nodes = engine.nodes.stats(metric="indices", index_metric="search")["nodes"].values()
    return sum(node["indices"]["search"]["request"]["took"]["time_in_millis"] for node in nodes)


def _p95(values: Sequence[float]) -> float:
    return quantiles(values, n=20)[-1]


def _drop_index(cluster: str) -> None:
    with closing(open_client(Connection(cluster))) as engine:
        for index in engine.indices.get_alias(index=f"{INDEX}_searchbot_*"):
            engine.indices.delete(index=index)


if __name__ == "__main__":
    main()
