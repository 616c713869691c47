"""Search several profiles at once."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from searchbot.errors import QueryError
from searchbot.search.query.tree import Phrase, wanted_texts
from searchbot.search.searcher import Results, Search, Searcher, page_of, top_facets

_INNER_WILDCARD = re.compile(r"\*\w")


def search_all(backends: Sequence[Searcher], search: Search) -> Results:
    """Sum totals and facets, and interleave hits by rank: scores of different indices are not comparable."""
    results = backends[0].search(search) if len(backends) == 1 else _merged(backends, search)
    # Only after the search, because `*args` is a word in a programmer's manual.
    for leaf in () if results.total else wanted_texts(search.query):
        if not isinstance(leaf, Phrase) and _INNER_WILDCARD.search(leaf.text):
            raise QueryError(f"Nothing was found for {leaf.text}. A * works only at the end of a word, as in tele*.")
    return results


def _merged(backends: Sequence[Searcher], search: Search) -> Results:
    """Scores first, so that only the documents of the wanted page are read, however deep it lies."""
    page = page_of(search)
    ranking = replace(search, offset=0, limit=page.stop if page else 0, is_bare=True, keep=None)
    ranked = sorted(
        (-hit.score if search.sort == "date" else 0, rank, -hit.score, number)
        for number, backend in enumerate(backends)
        for rank, hit in enumerate(backend.search(ranking).hits)
    )
    origins = [number for *_, number in ranked]
    skipped, shown = origins[: page.start], origins[page.start : page.stop]
    answers = [
        backend.search(replace(search, offset=skipped.count(number), limit=shown.count(number)))
        for number, backend in enumerate(backends)
    ]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for answer in answers:
        for name, values in answer.facets.items():
            counts[name].update(values)
    queues = [iter(answer.hits) for answer in answers]
    hits = [hit for number in shown if (hit := next(queues[number], None))]  # a crawl may have deleted one meanwhile
    return Results(sum(answer.total for answer in answers), hits, top_facets(counts))
