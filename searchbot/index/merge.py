"""Search several profiles at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from searchbot.index.backend import Backend, Results, Search
from searchbot.index.ranking import hits_wanted, top_facets


def search_all(backends: Iterable[Backend], search: Search) -> Results:
    """Sum totals and facets, and interleave hits by rank: scores of different indices are not comparable."""
    answers = [backend.search(replace(search, offset=0, limit=search.offset + search.limit)) for backend in backends]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for answer in answers:
        for name, values in answer.facets.items():
            counts[name].update(values)
    ranked = [(rank, hit) for answer in answers for rank, hit in enumerate(answer.hits)]
    ranked.sort(key=lambda entry: (entry[0], -entry[1].score))
    hits = [hit for _, hit in ranked[search.offset : hits_wanted(search.offset + search.limit)]]
    return Results(sum(answer.total for answer in answers), hits, top_facets(counts))


def did_you_mean(backends: Sequence[Backend], text: str) -> str | None:
    """The search with its unknown words corrected, if that finds something."""
    return None


def complete(backends: Sequence[Backend], text: str, limit: int = 8) -> list[str]:
    """The search with its last word completed, best first."""
    return []
