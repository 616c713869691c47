"""Answer a search from one profile or several, and relax it if it finds nothing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from searchbot.errors import QueryError
from searchbot.search.advice import refuse_mistakes, with_exclusions
from searchbot.search.pins import ProfileSearcher
from searchbot.search.query.parser import parse_query
from searchbot.search.query.tree import MATCH_ALL, Query
from searchbot.search.questions import has_only_words, is_plain, ranks_question, without_prose_quotes
from searchbot.search.searcher import (
    FEW_HITS,
    MAX_FACET_VALUES,
    Results,
    Search,
    Searcher,
    TermCounts,
    page_of,
    top_facets,
    values_to_count,
)
from searchbot.search.translations import without_translations


def search_all(backends: Sequence[Searcher], search: Search) -> Results:
    """Raises QueryError if nothing is found and the query looks like a slip in the syntax."""
    return settle(backends, search)[1]


def ask_all(backends: Sequence[Searcher], search: Search) -> Results:
    """With no second try."""
    return backends[0].search(search) if len(backends) == 1 else _merged(backends, search)


def settle(backends: Sequence[Searcher], search: Search) -> tuple[Search, Results]:
    """The search or a later try, whichever counts, with its results."""
    search, results = _settle_words(backends, search)
    is_semantic = any(isinstance(backend, ProfileSearcher) and backend.semantic for backend in backends)
    enough = FEW_HITS if results.relaxed else 1
    if not is_semantic or results.total >= enough or search.exact or not has_only_words(search.text):
        return search, results
    ask = partial(without_translations, partial(ask_all, backends))
    if search.facets and ask(replace(search, facets={}, limit=0, is_bare=True)).total >= enough:
        return search, results
    last_try = replace(search, by_meaning=True)
    if not (found := ask(last_try)).by_meaning:
        return search, results
    return last_try, replace(found, left_out=results.left_out, missing=results.missing)


def _settle_words(backends: Sequence[Searcher], search: Search) -> tuple[Search, Results]:
    ask = partial(ask_all, backends)
    results = without_translations(ask, search)
    if results.total:
        return search, with_exclusions(results, search)
    unfiltered = replace(search, facets={}, limit=0)
    refuse_mistakes(search.query, lambda: ask(replace(unfiltered, query=MATCH_ALL, text="")).facets)
    second_try = None if search.exact else _second_try(search, results)
    # A selection only narrows. If it could also relax the search, a facet's counts would not be the hits it leads to.
    if second_try and not (search.facets and ask(unfiltered).total):
        return second_try, with_exclusions(without_translations(ask, second_try), search)
    return search, with_exclusions(results, search)


def _second_try(search: Search, results: Results) -> Search | None:
    if not results.relaxed and is_plain(search.text):
        return replace(search, relaxed=True)
    if (text := without_prose_quotes(search.text)) != search.text:
        with suppress(QueryError):  # it may now have too many words
            return replace(search, query=parse_query(text), text=text)
    return None


def _merged(backends: Sequence[Searcher], search: Search) -> Results:
    """Best first. Scores come first, so that only the documents of the wanted page are read, however deep it lies."""
    page = page_of(search)
    search = replace(search, shared_counts=_shared_counts(backends, search))
    ranking = replace(
        search, offset=0, limit=page.stop if page else 0, is_bare=True, keep=None, merges_translations=False
    )
    ranked: list[tuple[float, int, int]] = []
    shown_earlier = [frozenset(search.skipped_urls)]  # a page belongs to the first profile that finds it
    for number, backend in enumerate(backends):
        found = backend.search(replace(ranking, skipped_urls=shown_earlier[-1], lists_urls=number < len(backends) - 1))
        ranked += [(-hit.score, rank, number) for rank, hit in enumerate(found.hits)]
        shown_earlier.append(shown_earlier[-1].union(found.urls))
    origins = [number for *_, number in sorted(ranked)]
    skipped, shown = origins[: page.start], origins[page.start : page.stop]
    searches = [
        replace(search, offset=skipped.count(number), limit=shown.count(number), skipped_urls=shown_earlier[number])
        for number in range(len(backends))
    ]
    answers = [backend.search(its_search) for backend, its_search in zip(backends, searches, strict=True)]
    queues = [iter(answer.hits) for answer in answers]
    hits = [hit for number in shown if (hit := next(queues[number], None))]  # a crawl may have deleted one meanwhile
    facets = top_facets(_summed_facets(backends, searches, answers), values_to_count(search))
    for name in search.facets if search.open_facets else ():
        # Without this selection, a page that two profiles share may belong to another of them.
        others = {other: values for other, values in search.facets.items() if other != name}
        opened = replace(search, facets=others, counted=values_to_count(search), limit=0, open_facets=False)
        facets |= {key: counts for key, counts in _merged(backends, opened).facets.items() if key == name}
    telling = [answer for answer in answers if answer.total] or answers
    left_out = tuple(word for word in telling[0].left_out if all(word in answer.left_out for answer in telling))
    missing = tuple(word for word in left_out if word in telling[0].missing)
    total, relaxed = sum(answer.total for answer in answers), any(answer.relaxed for answer in telling)
    keys = {key for answer in answers for key in answer.translation_keys}
    results = Results(total, hits, facets, relaxed=relaxed, left_out=left_out, missing=missing, translation_keys=keys)
    return replace(results, by_meaning=any(answer.by_meaning for answer in telling))


def _shared_counts(backends: Sequence[Searcher], search: Search) -> TermCounts | None:
    """By its own counts, a profile would find a question's words rare just because it is on another subject."""
    if not ranks_question(search):
        return None
    counting = replace(search, limit=0, is_bare=True, by_meaning=False, merges_translations=False)
    answers = [answer for backend in backends if (answer := backend.search(counting)).total and answer.term_counts]
    # With other synonyms or stop words, the profiles have counted different things.
    if len(answers) < 2 or any(answer.term_counts.keys() != answers[0].term_counts.keys() for answer in answers):
        return None
    by_term = sum((Counter(answer.term_counts) for answer in answers), Counter[Query]())
    return TermCounts(sum(answer.total for answer in answers), by_term)


def _summed_facets(
    backends: Sequence[Searcher], searches: Sequence[Search], answers: Sequence[Results]
) -> dict[str, Counter[str]]:
    """A profile whose list of values was cut short is asked again, for the values that the others name."""
    named: defaultdict[str, set[str]] = defaultdict(set)
    for answer in answers:
        for name, values in answer.facets.items():
            named[name].update(values)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for backend, search, answer in zip(backends, searches, answers, strict=True):
        cut = {name: sorted(named[name]) for name, values in answer.facets.items() if len(values) >= MAX_FACET_VALUES}
        whole = backend.search(replace(search, limit=0, counted=cut)) if cut else answer
        for name, values in whole.facets.items():
            counts[name].update(values)
    return counts
