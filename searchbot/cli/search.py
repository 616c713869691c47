"""Search a profile's documents."""

import json
import sys
import textwrap
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from searchbot.cli.arguments import add_groups, groups_of, load_setups
from searchbot.document import StoredDocument
from searchbot.errors import DONE
from searchbot.search.searcher import Results, Searcher
from searchbot.terminal import counted, show, tell

if TYPE_CHECKING:
    from searchbot.profile.loader import Setup
    from searchbot.search.request import SearchRequest

MAX_LIMIT = 10_000
FACET_VALUES_SHOWN = 8


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("profiles", metavar="PROFILE[,PROFILE...]", help="names under config/, or paths")
    parser.add_argument("query", metavar="QUERY", nargs="*", help='words, "phrases" and operators; none matches all')
    parser.add_argument(
        "--facet", metavar="NAME=VALUE", type=_facet, action="append", default=[], help="only this category value"
    )
    parser.add_argument("--index", metavar="NAME", type=str.lower, help="only documents routed to this index")
    parser.add_argument("--limit", metavar="N", type=_limit, default=10, help="hits to show (default: 10)")
    parser.add_argument("--offset", metavar="N", type=_limit, default=0, help="hits to skip")
    parser.add_argument("--sort", choices=["relevance", "date"], default="relevance", help="date is newest first")
    parser.add_argument("--exact", action="store_true", help="require every word, and correct nothing")
    add_groups(parser, "as a reader in this group (default: the owner)")
    parser.add_argument("--json", action="store_true", help="print total, hits and facets as JSON")


def run(arguments: Namespace) -> int:
    from searchbot.backends.opening import open_searcher
    from searchbot.search.answers import answer
    from searchbot.search.request import SearchRequest

    text, keep = " ".join(arguments.query), dict if arguments.json else _shown_part
    groups = groups_of(arguments)
    request = SearchRequest(
        text, tuple(arguments.facet), arguments.index, arguments.sort, arguments.exact, groups=groups
    )
    setups = load_setups([arguments.profiles])
    with ExitStack() as stack:
        with _without_optional_http_libraries():
            searchers = [stack.enter_context(closing(open_searcher(setup))) for setup in setups.values()]
        found = answer(searchers, request, lambda each: each.search(arguments.limit, arguments.offset, keep))
        hints = [] if found.results.total else list(_hints_on_no_results(setups.values(), searchers, request))
    if arguments.json:
        print(json.dumps(found.as_json()))
    else:
        _show_results(found.results, found.notes("--exact"), arguments.offset)
    for hint in hints:
        tell(hint)
    return DONE


def _hints_on_no_results(
    setups: Iterable["Setup"], searchers: Sequence[Searcher], request: "SearchRequest"
) -> Iterator[str]:
    """Names the causes that are not the query's: an empty index, and filters that no match has."""
    from searchbot.search.answers import answer

    unfiltered = replace(request, selections=(), index=None)
    everything = replace(unfiltered, text="", groups=None)
    for setup, searcher in zip(setups, searchers, strict=True):
        if not searcher.search(everything.counting()).total:
            yield setup.advice_on_empty_index
    if unfiltered == request:
        return
    if (results := answer(searchers, unfiltered, lambda each: each.search(0, 0, dict)).results).total:
        options = " and ".join(["--facet"] * bool(request.selections) + ["--index"] * bool(request.index))
        yield f"Without {options}, the search has {counted(results.total, 'result')}."
        yield from _facet_lines(results) if request.selections else ()


@contextmanager
def _without_optional_http_libraries() -> Iterator[None]:
    """The cluster's client imports these if it can. A search uses none, and they take a quarter of its time."""
    hidden = {"aiohttp", "httpx", "requests"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


def _shown_part(document: StoredDocument) -> StoredDocument:
    return {name: document.get(name) for name in ("title", "url")}


def _show_results(results: Results, notes: Iterator[str], offset: int) -> None:
    ranks = f"{offset + 1:,} to {offset + len(results.hits):,}" if offset else f"the first {len(results.hits):,}"
    shown = f", {ranks} shown" if 0 < len(results.hits) < results.total else ""
    show(counted(results.total, "result") + shown)
    for note in notes:
        show(note)
    for rank, hit in enumerate(results.hits, offset + 1):
        section, url = (f" › {hit.section.title}", hit.section.url) if hit.section else ("", hit.document["url"])
        mark = " (pinned)" if hit.is_pinned else ""
        show(f"\n{rank:>2}. {hit.document.get('title')}{section}{mark}\n    {url}")
        if hit.snippet:
            show(textwrap.fill(hit.snippet, 100, initial_indent="    ", subsequent_indent="    "))
    if results.facets:
        show()
    for line in _facet_lines(results):
        show(line)


def _facet_lines(results: Results) -> Iterator[str]:
    for name, counts in results.facets.items():
        values = [f"{value} ({count:,})" for value, count in counts.items()]
        more = [f"and {len(values) - FACET_VALUES_SHOWN} more"] if len(values) > FACET_VALUES_SHOWN else []
        yield f"{name}: {', '.join(values[:FACET_VALUES_SHOWN] + more)}"


def _facet(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not (name and value):
        raise ArgumentTypeError("write NAME=VALUE, as in Author=Smith")
    return name, value


def _limit(text: str) -> int:
    if not (text.isdecimal() and int(text) <= MAX_LIMIT):
        raise ArgumentTypeError(f"write a number from 0 to {MAX_LIMIT}; searchbot export gives all documents")
    return int(text)
