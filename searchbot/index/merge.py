"""Search several profiles at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from searchbot.index.backend import Backend, Results, Search
from searchbot.index.ranking import hits_wanted, top_facets


def search_all(backends: Iterable[Backend], search: Search) -> Results:
    """Sum totals and facets, and interleave hits by rank: scores of different indices are not comparable."""
    answers = [backend.search(search) for backend in backends]
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for answer in answers:
        for name, values in answer.facets.items():
            counts[name].update(values)
    ranked = [(rank, hit) for answer in answers for rank, hit in enumerate(answer.hits)]
    ranked.sort(key=lambda entry: (entry[0], -entry[1].score))
    hits = [hit for _, hit in ranked[: hits_wanted(search.limit)]]
    return Results(sum(answer.total for answer in answers), hits, top_facets(counts))
