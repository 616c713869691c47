"""Whether each page of the Debian Administrator's Handbook gets its language, and is found by a word from its middle.

The handbook is Debian's package debian-handbook (GPL 2+ or CC BY-SA 3.0), in 26 editions. Most of its pages declare no
language, and the translations have gaps. So a page's true language is worked out from the English edition: it is its
edition's if most of its prose differs from the English page, and otherwise English.
"""

import argparse
import random
import re
import resource
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import regex

from benchmarks.nginx import serving
from benchmarks.profile import temporary_profile
from searchbot.backends.opening import open_backend
from searchbot.document import StoredDocument
from searchbot.extract.language import language_of
from searchbot.extract.page import extract
from searchbot.profile.loader import load_setup
from searchbot.rules.pages.regions import TextRules
from searchbot.search.query.parser import parse_query
from searchbot.search.searcher import Search, Searcher
from tests.support.opensearch import running_opensearch

HANDBOOK = Path("/usr/share/doc/debian-handbook/html")
WORDS_PER_EDITION = 10

_LEAST_LINE_BYTES = 60
_ENGLISH_PROSE = re.compile(r"\b(?:the|of|and|to|is|a|in)\b")
_WORD = regex.compile(r"[\p{L}\p{M}\u200c]+")
_UNSPACED = regex.compile(r"[\p{Han}\p{Katakana}]{2,3}")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.languages", description=__doc__)
    parser.add_argument("--through", nargs="+", choices=("embedded", "opensearch"), default=("embedded", "opensearch"))
    arguments = parser.parse_args(argv)
    if not (editions := sorted(page.parent.name for page in HANDBOOK.glob("*/index.html"))):
        parser.error(f"{HANDBOOK} is missing. Run: make benchmark-packages")
    print("| Back end | Pages | Right language | Where 2/3 of the prose is in one | Words found | Marked | Detection |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    if "embedded" in arguments.through:
        print(f"| embedded | {_row(editions, None)} |", flush=True)
    if "opensearch" in arguments.through:
        with running_opensearch() as cluster:
            print(f"| opensearch | {_row(editions, cluster)} |")
    print("\nTargets: the right language on 97% of the pages, every word found, and detection under 5% of the CPU.")


def _row(editions: list[str], cluster: str | None) -> str:
    with serving(HANDBOOK) as site, temporary_profile(cluster, *(f"{site}{e}/index.html" for e in editions)) as profile:
        profile.prepend("regex-urlfilter.txt", [f"+^{re.escape(site)}"])
        profile.follow_pages_only()
        before = _cpu_of_children()
        profile.run("crawl")
        crawl_seconds = _cpu_of_children() - before
        with closing(open_backend(load_setup(str(profile.folder)))) as backend:
            documents = sorted((document for _, document in backend.scan()), key=lambda document: document["url"])
            outcomes = [_look_for(backend, word, url) for word, url in _words(documents)]
    started = time.process_time()
    for document in documents:
        language_of(document["content"], None)
    # Copies of a page were crawled too, but have no document.
    detection_seconds = (time.process_time() - started) * len(list(HANDBOOK.glob("*/*.html"))) / len(documents)
    judged = [
        (document["language"] == language, share) for document in documents for language, share in [_truth(document)]
    ]
    clear = [is_right for is_right, share in judged if share >= 2 / 3]
    found, marked = (sum(column) for column in zip(*outcomes, strict=True))
    return (
        f"{len(documents):,} | {sum(is_right for is_right, _ in judged) / len(judged):.1%} | "
        f"{sum(clear) / len(clear):.1%} of {len(clear):,} | {found} of {len(outcomes)} | {marked} | "
        f"{detection_seconds / crawl_seconds:.1%} of {crawl_seconds:.0f} s"
    )


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _place(document: StoredDocument) -> tuple[str, str]:
    edition, name = urlsplit(document["url"]).path.split("/")[1:]
    return edition, name


@cache
def _english_words(name: str) -> frozenset[str]:
    page = extract((HANDBOOK / "en-US" / name).read_bytes(), "text/html", "", TextRules())
    return frozenset(_WORD.findall(page.content))


def _truth(document: StoredDocument) -> tuple[str, float]:
    """The language of most of its prose, and that share. An untranslated line still has translated references."""
    edition, name = _place(document)
    sizes: Counter[str] = Counter()
    for line in document["content"].split("\n"):
        if (size := len(line.encode())) >= _LEAST_LINE_BYTES:
            words = _WORD.findall(line)
            own = sum(len(word.encode()) for word in words if word not in _english_words(name))
            if edition != "en-US" and own > 0.4 * len("".join(words).encode()):
                sizes[edition[:2]] += size
            elif _ENGLISH_PROSE.search(line):
                sizes["en"] += size
    language, size = sizes.most_common(1)[0] if sizes else (edition[:2], 0)
    return language, size / max(1, sizes.total())


def _words(documents: list[StoredDocument]) -> Iterator[tuple[str, str]]:
    """Words of each edition's own language from the middle third of its pages, with those pages."""
    by_edition: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    choose = random.Random(0)
    for document in documents:
        edition, name = _place(document)
        third = len(document["content"]) // 3
        words = _WORD.findall(document["content"][third : 2 * third])[1:-1]
        own = [word for word in words if len(word) > 3 and (edition == "en-US" or word not in _english_words(name))]
        if own:
            word = choose.choice(own)
            by_edition[edition].append((choose.choice(_UNSPACED.findall(word) or [word]), document["url"]))
    for pairs in by_edition.values():
        yield from choose.sample(pairs, min(len(pairs), WORDS_PER_EDITION))


def _look_for(backend: Searcher, word: str, url: str) -> tuple[bool, bool]:
    """Whether the word finds the page, and whether its snippet marks something."""
    hits = backend.search(Search(parse_query(word), pages=[url])).hits
    if not (hits and hits[0].highlights):
        print(f"{word} is not {'marked' if hits else 'found'} in {url}")
    return bool(hits), bool(hits and hits[0].highlights)


if __name__ == "__main__":
    main()
