"""Put pinned pages before the other hits, so that each is listed and counted once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from searchbot.document import StoredDocument
from searchbot.errors import QueryError
from searchbot.search.merge import ask_all, settle
from searchbot.search.pins import ProfileSearcher
from searchbot.search.query.tree import MATCH_ALL, AnyOf
from searchbot.search.request import SearchRequest
from searchbot.search.searcher import Hit, Results, Search, Searcher, page_of, top_facets
from searchbot.search.translations import without_translations

# Each profile's pinned documents, as their links and ids.
Pinned = list[tuple[Searcher, dict[str, str]]]


def find_pinned(backends: Sequence[Searcher], request: SearchRequest) -> Pinned:
    """Whatever categories are selected, as a pinned page counts for its own values too. The first profile keeps it."""
    pinned: Pinned = []
    for backend in backends:
        pages = backend.pinned_pages(replace(request, selections=())) if isinstance(backend, ProfileSearcher) else {}
        if pages := {url: page for url, page in pages.items() if not any(url in earlier for _, earlier in pinned)}:
            pinned.append((backend, pages))
    return pinned


def search_with_pinned(backends: Sequence[Searcher], search: Search, pinned: Pinned) -> Results:
    """The other hits are those that the search has without pins."""
    answers = [_pinned_results(backend, search, pages) for backend, pages in pinned]
    first = [hit for answer in answers for hit in answer.hits]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for answer in answers:
        _add(counts, answer)
    try:
        settled, notes = settle(backends, replace(search, limit=0, is_bare=True, merges_translations=False))
    except QueryError:  # it looks like a slip in the syntax, but the owner has given it a meaning
        settled, notes = search, Results(0, [], {})
    page = page_of(search)
    shown = first[page.start : page.stop]
    others = without_translations(
        partial(ask_all, backends),
        replace(
            settled,
            is_bare=search.is_bare,
            offset=max(0, page.start - len(first)),
            limit=len(page) - len(shown),
            skipped_urls=[url for _, pages in pinned for url in pages],
            counted={name: list(values) for name, values in counts.items()},
        ),
    )
    _add(counts, others)
    results = notes if others.total else replace(notes, relaxed=False, by_meaning=False, left_out=(), missing=())
    facets = top_facets(counts, search.facets)
    return replace(results, total=len(first) + others.total, hits=[*shown, *others.hits], facets=facets)


def _pinned_results(backend: Searcher, search: Search, pages: dict[str, str]) -> Results:
    def keep(document: StoredDocument) -> StoredDocument:
        return {"url": document["url"], "kept": search.keep(document) if search.keep else {}}

    # The words need not match. They only choose each hit's snippet and section.
    anything = replace(search, query=AnyOf((search.query, MATCH_ALL)), exact=True, pages=list(pages.values()))
    results = backend.search(replace(anything, offset=0, limit=2 * len(pages), keep=keep))
    by_url: dict[str, Hit] = {hit.document["url"]: hit for hit in results.hits}  # one that is moving is in two indices
    hits = [replace(hit, document=hit.document["kept"], is_pinned=True) for url in pages if (hit := by_url.get(url))]
    return replace(results, hits=hits)


def _add(counts: defaultdict[str, Counter[str]], results: Results) -> None:
    for name, values in results.facets.items():
        counts[name].update(values)
