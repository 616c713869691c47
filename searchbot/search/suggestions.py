"""What to offer while a query is being typed: its completions, and the best hits so far."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from searchbot.errors import QueryError
from searchbot.search.analysis import fold
from searchbot.search.answers import Answer, answer
from searchbot.search.lookups import Lookups, is_wanted
from searchbot.search.merge import search_all
from searchbot.search.pinning import find_pinned
from searchbot.search.query.parser import SHORTEST_PREFIX, parse_query
from searchbot.search.query.tokens import Token, tokenize
from searchbot.search.request import Keep, SearchRequest
from searchbot.search.scripts import UNSPACED
from searchbot.search.searcher import Search, Searcher

_LONGEST_ENDING = 31
_TITLE_VOTES = 3
_LIKELY_COMPLETIONS = 3


class Preview(NamedTuple):
    """What a search box shows for an unfinished query."""

    completions: list[str]
    query: str  # the finished query that the first hits are for
    answer: Answer


def complete(backends: Sequence[Searcher], request: SearchRequest, limit: int = 8) -> list[str]:
    """The request's text with its last word completed, best first."""
    text = request.text
    if not (last := _unfinished_word(text)):
        return []
    start = fold(last.text)
    pattern = re.compile(r"\w+" if last.text.isalnum() else r"\w+(?:[-.]\w+)*")

    def completions_in(part: str) -> set[str]:
        # Splitting at spaces first spares the pattern nearly all of a long text.
        pieces = " ".join(piece for piece in set(part.split()) if start in fold(piece))
        return {word for word in pattern.findall(pieces) if fold(word).startswith(start)}

    head = text.removesuffix(last.text)
    # One letter is too short for a prefix, but the words before it can choose the documents.
    is_initial = len(start) < SHORTEST_PREFIX and head.strip() and not last.name
    try:
        sample = Lookups(backends, request).sample(parse_query(head if is_initial else f"{text}*"), completions_in)
    except QueryError:
        return []
    votes: Counter[str] = Counter()
    for in_title, in_body in sample:
        votes.update(dict.fromkeys(in_title, _TITLE_VOTES))
        votes.update(in_body)
    words = [word for word in votes if len(word) <= len(start) + _LONGEST_ENDING and not UNSPACED.search(word)]
    return [head + word for word in sorted(words, key=lambda word: (-votes[word], len(word), word))[:limit]]


def preview(backends: Sequence[Searcher], request: SearchRequest, limit: int, keep: Keep) -> Preview:
    """A prefix hardly ranks its matches. So the likeliest completion's hits come first, and the prefix's fill up."""

    def search_for(each: SearchRequest) -> Search:
        return each.search(limit, 0, keep)

    completions = complete(backends, request)
    finished = replace(request, text=_finished(backends, request, completions))
    found = answer(backends, finished, search_for)
    hits = found.results.hits
    if completions and len(hits) < limit:
        urls = {hit.document["url"] for hit in hits}
        with suppress(QueryError):
            others = search_all(backends, search_for(replace(request, text=f"{request.text}*"))).hits
            hits = [*hits, *(hit for hit in others if hit.document["url"] not in urls)][:limit]
    return Preview(
        completions, found.corrected or finished.text, replace(found, results=replace(found.results, hits=hits))
    )


def _finished(backends: Sequence[Searcher], request: SearchRequest, completions: list[str]) -> str:
    text = request.text
    if find_pinned(backends, request):
        return text.strip()
    if not completions and (last := _unfinished_word(text)) and (head := text.removesuffix(last.text)):
        # No page has all the words of a question, but its last word can still be completed.
        completions = [head + word for word in complete(backends, replace(request, text=last.text))]
    is_finished = not completions or fold(text) in map(fold, completions[:_LIKELY_COMPLETIONS])
    return text.strip() if is_finished else completions[0]


def _unfinished_word(text: str) -> Token | None:
    last = next(reversed(tokenize(text)), None)
    is_open = last and last.kind == "word" and last.end == len(text) and text[-1].isalnum() and is_wanted(last)
    return last if is_open else None
