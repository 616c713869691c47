"""Find a query's words in a text. Engines cannot say where they are, as stems are in another field."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from searchbot.search.analysis import ACCENTED, UNSPACED, fold, fold_letter, root_of, stem, terms_of
from searchbot.search.names import written_apart
from searchbot.search.query.tree import Prefix, Query, Text, Word, wanted_texts
from searchbot.search.vocabulary import Characters

_WINDOW = 130  # characters: about a sentence, and what a snippet shows after its first match
# Bounds the work on a long document. A word that is this frequent says little about where to look.
_MAX_PLACES = 2000
_REST_OF_WORD = r"[^\W_]*"

_stem = lru_cache(maxsize=10_000)(stem)


class Match(NamedTuple):
    """A place in a text where a word or phrase of the query stands."""

    start: int
    end: int
    term: int  # the same number for all places of one word or phrase


class _Needle(NamedTuple):
    pattern: re.Pattern[str]  # for folded text
    word: str | None  # if set, the pattern finds only candidates for other forms of it
    divided: "_Needle | None" = None  # the word with hyphens or a space in it, for a text that lacks the word itself


class Matcher:
    """Finds the words that one query asks for, in all their forms."""

    def __init__(self, query: Query, characters: Characters) -> None:
        self._texts = list(dict.fromkeys(leaf for leaf in wanted_texts(query) if leaf.field is None))
        self._characters = characters
        self._needles: dict[str, list[_Needle]] = {}

    def matches(self, text: str, language: str) -> list[Match]:
        """In the order of the text, which must be in Unicode's composed form."""
        if language not in self._needles:
            self._needles[language] = [needle for leaf in self._texts if (needle := self._needle(leaf, language))]
        if not (needles := self._needles[language]):
            return []
        folded = _Folded(text)
        return sorted(
            Match(start, end, number)
            for number, needle in enumerate(needles)
            for start, end in _places(needle, text, folded, language)
        )

    def _needle(self, leaf: Text, language: str) -> _Needle | None:
        characters = self._characters
        if not (terms := terms_of(leaf.text, characters)):
            return None
        if isinstance(leaf, Word) and terms == [fold(leaf.text)] and not UNSPACED.match(terms[0]):
            root = root_of(leaf.text, language) or terms[0]
            starts = re.escape(root) if terms[0].startswith(root) else f"{re.escape(root)}|{terms[0]}"
            words = (written_apart(terms[0]) or terms[0]).split()
            divided = _Needle(re.compile("[ -]".join(map("-?".join, words)) + r"(?![^\W_])"), None)
            return _Needle(re.compile(f"(?:{starts}){_REST_OF_WORD}"), leaf.text, divided)
        source = rf"[\W_{re.escape(characters.splitting)}]{{0,9}}".join(terms)
        for character in characters.joining:
            source = source.replace(characters.replacements()[character], re.escape(character))
        ending = "" if UNSPACED.match(terms[-1]) else _REST_OF_WORD if isinstance(leaf, Prefix) else "(?![a-z0-9])"
        return _Needle(re.compile(source + ending), None)


class _Folded:
    """Folded text, and the way back to positions in the original: a ligature folds into two letters."""

    def __init__(self, original: str) -> None:
        self.text = fold(original)
        self._ends, self._shifts = [0], [0]
        for letter in ACCENTED.finditer(original) if len(self.text) != len(original) else ():
            if growth := len(fold_letter(letter[0])) - 1:
                self._shifts.append(self._shifts[-1] + growth)
                self._ends.append(letter.end() + self._shifts[-1])

    def original(self, position: int) -> int:
        return position - self._shifts[bisect_right(self._ends, position) - 1]


def _places(needle: _Needle, text: str, folded: _Folded, language: str) -> list[tuple[int, int]]:
    found = list(islice(_find(needle, text, folded, language), _MAX_PLACES))
    return found if found or not needle.divided else _places(needle.divided, text, folded, language)


def _find(needle: _Needle, text: str, folded: _Folded, language: str) -> Iterator[tuple[int, int]]:
    plain, wanted_stem = (fold(needle.word), _stem(needle.word, language)) if needle.word else ("", "")
    is_ascii = text.isascii()
    for found in needle.pattern.finditer(folded.text):
        start, end = found.span()
        before = folded.text[start - 1 : start]
        if before.isalnum() and (is_ascii or not (UNSPACED.match(before) or UNSPACED.match(found[0]))):
            continue
        if needle.word and not found[0].isascii() and (unspaced := UNSPACED.search(found[0])):
            end = start + unspaced.start()
        is_as_typed = not needle.word or folded.text[start:end] == plain
        if len(folded.text) != len(text):
            start, end = folded.original(start), folded.original(end)
        if is_as_typed or _stem(text[start:end], language) == wanted_stem:
            yield start, end


def best_window(matches: Sequence[Match], worth: Mapping[int, float]) -> tuple[Match, float]:
    """The match that begins the first window whose different terms are worth most, and what they are worth."""
    counts = dict.fromkeys(worth, 0)
    best, most, current, stop = matches[0], 0.0, 0.0, 0
    for match in matches:
        while stop < len(matches) and matches[stop].start < match.start + _WINDOW:
            term = matches[stop].term
            current += 0 if counts[term] else worth[term]
            counts[term] += 1
            stop += 1
        if current > most:
            best, most = match, current
        counts[match.term] -= 1
        current -= 0 if counts[match.term] else worth[match.term]
    return best, most
