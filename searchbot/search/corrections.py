"""Replace the words, identifiers and phrases of a query that no document has."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

from searchbot.search import typos
from searchbot.search.analysis import STEMMERS, fold
from searchbot.search.lookups import Lookups, is_wanted
from searchbot.search.query.tokens import Token, tokenize
from searchbot.search.query.tree import AllOf, AnyOf, Phrase, Prefix, Query, Similar, Word
from searchbot.search.questions import is_question
from searchbot.search.scripts import UNSPACED

MAX_CORRECTIONS = 4
_CORRECTABLE = range(2, 31)  # characters of a word, or of one part of an identifier
_MAX_PARTS = 8
_SENTENCE_MARKS = "¿¡?!.,;:"
_CANDIDATES = 5  # whose documents are counted
_SAME_START_WEIGHT = 10  # for a word that begins with all that was typed


def corrected(text: str, lookups: Lookups, ignored: Collection[str] = (), seen: Collection[str] = ()) -> str:
    """The query with its unknown terms replaced, and all else as typed.

    `ignored` are words that the search does not look for, and `seen` are words that it found. Both are folded.
    """
    tokens = tokenize(text)
    wanted = (token for before, token in zip([None, *tokens], tokens, strict=False) if not _negates(before))
    terms = [token for token in wanted if _is_correctable(token) and not _is_among(token, ignored)]
    unknown = [token for token in terms if not (_is_among(token, seen) or lookups.is_known(_leaf(token)))]
    others = tuple(_leaf(token) for token in terms if token not in unknown)
    in_question = bool(unknown) and is_question(text, list(STEMMERS))
    for token in reversed(unknown[:MAX_CORRECTIONS]):
        if better := _Term(token, others, lookups, in_question=in_question).corrected():
            # A phrase's token has single spaces, whatever was typed.
            *_, typed = re.finditer(r"\s+".join(map(re.escape, token.text.split())), text[: token.end])
            text = text[: typed.start()] + better + text[typed.end() :]
    return text


def _negates(token: Token | None) -> bool:
    return token is not None and token.kind == "NOT"


def _is_among(token: Token, words: Collection[str]) -> bool:
    return fold(token.text).strip(_SENTENCE_MARKS) in words


def _is_correctable(token: Token) -> bool:
    is_text = token.kind in ("word", "phrase") and "*" not in token.text and token.text.isprintable()
    return is_text and is_wanted(token) and 0 < len(typos.WORD.findall(token.text)) <= _MAX_PARTS


def _leaf(token: Token) -> Query:
    return Phrase(token.text) if token.kind == "phrase" else Word(token.text)


class _Guess(NamedTuple):
    """One way to look for the word that was meant."""

    query: Query  # finds documents with candidates
    fits: Callable[[str], bool]  # tells a candidate among their words
    others: tuple[Query, ...]  # what those documents must have too


class _Term:
    """A word, identifier or phrase that no document has. It is corrected part by part."""

    def __init__(self, token: Token, others: tuple[Query, ...], lookups: Lookups, *, in_question: bool) -> None:
        self._token = token
        self._in_question = in_question
        self._others = others  # the query's known terms
        self._lookups = lookups
        self._parts: list[str] = typos.WORD.findall(token.text)

    def corrected(self) -> str | None:
        places = range(len(self._parts))
        unknown = [n for n in places if len(places) == 1 or not self._lookups.is_known(Phrase(self._parts[n]))]
        if len(unknown) > MAX_CORRECTIONS:
            return None
        if unknown:
            known = [n for n in places if n not in unknown]
            for place in unknown:
                if not self._correct(place, known):
                    return None
                known.append(place)
        # The slip in `pg_dumb` made another word. A phrase of real words is meant as it stands.
        elif self._token.kind == "phrase" or not any(
            self._correct(place, [n for n in places if n != place], is_word=True) for place in reversed(places)
        ):
            return None
        parts = iter(self._parts)
        return typos.WORD.sub(lambda _: next(parts), self._token.text)

    def _correct(self, place: int, known: list[int], *, is_word: bool = False) -> bool:
        """Puts in the candidate that most documents have next to the known parts."""
        typed = fold(self._parts[place])
        if len(typed) not in _CORRECTABLE or typed.isdigit() or UNSPACED.search(typed):
            return False
        start, stop = place, place + 1
        while start - 1 in known:
            start -= 1
        while stop in known:
            stop += 1

        def weight(word: str, others: tuple[Query, ...]) -> int:
            parts = [*self._parts[:place], word, *self._parts[place + 1 :]]
            documents = self._lookups.count(AllOf((Phrase(self._stretch(parts, start, stop)), *others)))
            return documents * (_SAME_START_WEIGHT if fold(word).startswith(typed) else 1)

        sides = (self._stretch(self._parts, *ends) for ends in ((start, place), (place + 1, stop)))
        neighbours = [Phrase(side) for side in sides if side]
        for query, fits, others in self._guesses(typed, has_neighbours=bool(neighbours), is_word=is_word):
            candidates = self._candidates(AllOf((query, *neighbours, *others)), typed, fits)
            weights = {word: weight(word, others) for word in candidates}
            if any(weights.values()):
                self._parts[place] = max(weights, key=weights.__getitem__)
                return True
        return False

    def _stretch(self, parts: list[str], start: int, stop: int) -> str:
        """Some of the parts, with the punctuation that was typed between them."""
        gaps = typos.WORD.split(self._token.text)
        return "".join((gaps[n] if n > start else "") + parts[n] for n in range(start, stop))

    def _candidates(self, query: Query, typed: str, fits: Callable[[str], bool]) -> list[str]:
        def pick(text: str) -> set[str]:
            # Dropping repeats first spares the pattern most of a long text.
            words = set(typos.WORD.findall(" ".join(set(text.split()))))
            return {word for word in words if fits(fold(word)) and typos.has_same_numbers(typed, word)}

        sample = self._lookups.sample(query, pick)
        counts = Counter(word for in_title, in_body in sample for word in sorted(in_title | in_body))
        return [word for word, _ in counts.most_common() if fold(word) != typed][:_CANDIDATES]

    def _guesses(self, typed: str, *, has_neighbours: bool, is_word: bool) -> Iterator[_Guess]:
        """The likelier mistakes come first.

        What was typed may be a right word that no page has. So a bold guess needs a page with the query's other terms.
        """

        def is_near(word: str) -> bool:
            return typos.is_unfinished(typed, word) or typos.is_slip(typed, word, in_context=has_neighbours)

        near = AnyOf((Similar(typed, 1), *([Prefix(typed)] if typos.may_be_unfinished(typed) else [])))
        yield _Guess(near, is_near, self._others)
        if self._others and not is_word:
            yield _Guess(near, is_near, ())
        if typos.may_have_two_slips(typed):
            fits = partial(typos.is_two_slips, typed, in_question=self._in_question)
            yield _Guess(Similar(typed, 2), fits, self._others)
