"""Corrections and completions. They come from the text of hits, so they show only what the search itself may find."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import partial

from searchbot.document import StoredDocument
from searchbot.errors import QueryError
from searchbot.search.analysis import UNSPACED, fold
from searchbot.search.fields import as_list
from searchbot.search.query.parser import parse_query
from searchbot.search.query.tokens import Token, tokenize
from searchbot.search.query.tree import Query, Similar, Word
from searchbot.search.request import SearchRequest
from searchbot.search.searcher import Searcher

_SAMPLE = 20  # documents of each profile
_MAX_CORRECTIONS = 4
_CORRECTABLE = range(3, 31)  # letters
_TWO_EDITS_FROM = 6
_TITLE_VOTES = 3


def did_you_mean(backends: Sequence[Searcher], request: SearchRequest) -> str | None:
    """The request's text with its unknown words corrected, if that finds something under the request's filters."""
    text = request.text
    try:
        parse_query(text)
        words = filter(_is_correctable, tokenize(text))
        unknown = [token for token in words if not _finds(backends, request, Word(token.text))]
        corrected = text
        for token in reversed(unknown[:_MAX_CORRECTIONS]):
            if word := _nearest(backends, request, fold(token.text)):
                corrected = corrected[: token.end - len(token.text)] + word + corrected[token.end :]
        return corrected if corrected != text and _finds(backends, request, parse_query(corrected)) else None
    except QueryError:
        return None


def complete(backends: Sequence[Searcher], request: SearchRequest, limit: int = 8) -> list[str]:
    """The request's text with its last word completed, best first."""
    text = request.text
    last = next(reversed(tokenize(text)), None)
    if not (last and last.end == len(text) and text[-1].isalnum() and _is_wanted_word(last)):
        return []
    start = fold(last.text)
    pattern = re.compile(r"\w+" if last.text.isalnum() else r"\w+(?:[-.]\w+)*")

    def completions_in(part: str) -> set[str]:
        # Splitting at spaces first spares the pattern nearly all of a long text.
        pieces = " ".join(piece for piece in set(part.split()) if start in fold(piece))
        return {word for word in pattern.findall(pieces) if fold(word).startswith(start)}

    try:
        sample = _sample(backends, request, parse_query(f"{text}*"), completions_in)
    except QueryError:
        return []
    votes: Counter[str] = Counter()
    for in_title, in_body in sample:
        votes.update(dict.fromkeys(in_title, _TITLE_VOTES))
        votes.update(in_body)
    words = [word for word in votes if len(word) <= len(start) + _CORRECTABLE.stop and not UNSPACED.search(word)]
    head = text.removesuffix(last.text)
    return [head + word for word in sorted(words, key=lambda word: (-votes[word], len(word), word))[:limit]]


def _is_wanted_word(token: Token) -> bool:
    return token.kind == "word" and not token.is_negated and (token.name or "title").lower() == "title"


def _is_correctable(token: Token) -> bool:
    return (
        _is_wanted_word(token)
        and token.text.isalpha()
        and len(token.text) in _CORRECTABLE
        and not UNSPACED.search(token.text)
    )


def _finds(backends: Sequence[Searcher], request: SearchRequest, query: Query) -> bool:
    return any(backend.search(request.lookup(query, limit=0)).total for backend in backends)


def _sample(
    backends: Sequence[Searcher], request: SearchRequest, query: Query, words_in: Callable[[str], set[str]]
) -> list[tuple[set[str], set[str]]]:
    """The words that `words_in` picks from the title and from the other text of the first hits, in lower case."""

    def keep(document: StoredDocument) -> StoredDocument:
        def words_of(*fields: str) -> set[str]:
            return words_in(" ".join(text for field in fields for text in as_list(document.get(field))).lower())

        return {"title": words_of("title"), "body": words_of("abstract", "content")}

    search = request.lookup(query, _SAMPLE, keep)
    return [(hit.document["title"], hit.document["body"]) for each in backends for hit in each.search(search).hits]


def _nearest(backends: Sequence[Searcher], request: SearchRequest, typed: str) -> str | None:
    for edits in (1, 2) if len(typed) >= _TWO_EDITS_FROM else (1,):
        sample = _sample(backends, request, Similar(typed, edits), partial(_words_near, typed, edits))
        counts = Counter(word for in_title, in_body in sample for word in in_title | in_body)
        spellings = {fold(word): word for word, _ in reversed(counts.most_common())}
        if close := get_close_matches(typed, spellings, 20, 0.5):
            return max((spellings[word] for word in close), key=counts.__getitem__)
    return None


def _words_near(typed: str, edits: int, text: str) -> set[str]:
    letters = set(typed)

    def is_near(word: str) -> bool:
        may_be = abs(len(word) - len(typed)) <= edits and len(letters.difference(word)) <= edits  # quick to tell
        return may_be and _is_within(typed, word, edits)

    return {word for word in set(re.findall(r"[^\W_]+", " ".join(set(text.split())))) if is_near(fold(word))}


def _is_within(one: str, other: str, edits: int) -> bool:
    """An edit adds, drops or changes a letter, or swaps two."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    if one == other or not edits:
        return one == other
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_is_within(*rest, edits - 1) for rest in rests)
