"""Answer a request as the page, the API and the command line show it: with its typos corrected."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from searchbot.errors import QueryError
from searchbot.search.analysis import fold
from searchbot.search.corrections import corrected
from searchbot.search.lookups import Lookups
from searchbot.search.merge import search_all
from searchbot.search.pinning import find_pinned, search_with_pinned
from searchbot.search.request import SearchRequest
from searchbot.search.searcher import Hit, Results, Search, Searcher


@dataclass(frozen=True)
class Answer:
    """The results of a request, or of its correction."""

    results: Results
    corrected: str | None = None  # the query that the results are for, if it is not the one typed

    def notes(self, exact_option: str) -> Iterator[str]:
        """How the search that ran differs from the one typed."""
        results = self.results
        if self.corrected:
            yield f"Showing results for: {self.corrected}"
        if results.by_meaning and results.total:
            yield f"Few or no pages have these words, so pages of similar meaning are added. {exact_option} adds none."
        elif results.relaxed and results.total:
            left_out = f" Left out: {', '.join(results.left_out)}." if results.left_out else ""
            yield f"A result may lack some of the words.{left_out} {exact_option} requires them all."
        if results.excluded:
            excluded = ", ".join(results.excluded)
            yield f"Pages with these words are excluded: {excluded}. To find them, search for: {results.plain_query}"

    def as_json(self) -> dict[str, Any]:
        answer = self.results.as_json()
        for shown, hit in zip(answer["hits"], self.results.hits, strict=True):
            shown["section"] = hit.section._asdict() if hit.section else None
            shown["snippet_parts"] = snippet_parts(hit)
            if hit.is_pinned:
                shown["pinned"] = True
        return answer | ({"corrected": self.corrected} if self.corrected else {})


def answer(
    backends: Sequence[Searcher], request: SearchRequest, search_for: Callable[[SearchRequest], Search]
) -> Answer:
    """`search_for` chooses the page of hits. A pinned search, or a strict one that finds something, has no typo."""

    def ask(each: SearchRequest) -> tuple[Results, bool]:
        search, pinned = search_for(each), find_pinned(backends, each)
        return search_with_pinned(backends, search, pinned) if pinned else search_all(backends, search), bool(pinned)

    results, is_pinned = ask(request)
    if is_pinned or request.exact or (results.total and not results.relaxed):
        return Answer(results)
    shown = (hit.snippet[start:end] for hit in results.hits for start, end in hit.highlights)  # these need no look-up
    ignored = {fold(word) for word in results.left_out if word not in results.missing}
    with suppress(QueryError):  # a look-up or the correction may be too large for the engine
        text = corrected(request.text, Lookups(backends, request), ignored, set(map(fold, shown)))
        if text != request.text and (better := ask(replace(request, text=text))[0]).total:
            return Answer(better, text)
    return Answer(results)


def did_you_mean(backends: Sequence[Searcher], request: SearchRequest) -> str | None:
    """The correction that `answer` would make."""
    try:
        return answer(backends, request, SearchRequest.counting).corrected
    except QueryError:
        return None


def snippet_parts(hit: Hit) -> list[dict[str, Any]]:
    """The snippet cut at its matches. Offsets would not do, as JavaScript and Python count characters differently."""
    cuts = [0, *(cut for span in hit.highlights for cut in span), len(hit.snippet)]
    parts = (hit.snippet[start:end] for start, end in pairwise(cuts))
    return [{"text": text, "match": bool(number % 2)} for number, text in enumerate(parts) if text]
