"""Find a query's words in a text. Engines cannot say where they are, as stems are in another field."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from searchbot.search.analysis import ACCENTED, fold, fold_letter, root_of, starts_of, stem, terms_of
from searchbot.search.names import written_apart
from searchbot.search.query.tree import Prefix, Query, Text, Word, wanted_texts
from searchbot.search.scripts import UNSPACED, WORD_CHARACTER, beyond_ascii, plain
from searchbot.search.vocabulary import Characters
from searchbot.search.word_parts import PartFinder

_WINDOW = 130  # characters: about a sentence, and what a snippet shows after its first match
# Bounds the work on a long document. A word that is this frequent says little about where to look.
_MAX_PLACES = 2000
_REST_OF_WORD = f"{WORD_CHARACTER}*"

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
        self._part_finders = cache(PartFinder)

    def matches(self, text: str, language: str, *, all_parts: bool = False) -> list[Match]:
        """In the order of the text, which must be in Unicode's composed form.

        A word is sought inside other words only if the text lacks it, or with `all_parts`.
        """
        if language not in self._needles:
            self._needles[language] = [needle for leaf in self._texts if (needle := self._needle(leaf, language))]
        if not (needles := self._needles[language]):
            return []
        folded = _Folded(text)
        matches = []
        for number, needle in enumerate(needles):
            places = _places(needle, text, folded, language)
            if needle.word and (all_parts or not places):
                places += _words_with_part(self._part_finders(needle.word, language), text, folded)
            matches += [Match(start, end, number) for start, end in set(places)]
        return sorted(matches)

    def _needle(self, leaf: Text, language: str) -> _Needle | None:
        characters = self._characters
        if not (terms := terms_of(leaf.text, characters)):
            return None
        if isinstance(leaf, Word) and terms == [fold(leaf.text)] and not UNSPACED.match(terms[0]):
            root = root_of(leaf.text, language) or terms[0]
            roots = starts_of(root, language)
            starts = "|".join(map(re.escape, roots if terms[0].startswith(root) else [*roots, terms[0]]))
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
        others = beyond_ascii(original)
        # What was added and what was removed may cancel out.
        self.has_moved = len(self.text) != len(original) or plain(others) != others
        for letter in ACCENTED.finditer(original) if self.has_moved else ():
            if growth := len(fold_letter(letter[0])) - 1:
                self._shifts.append(self._shifts[-1] + growth)
                self._ends.append(letter.end() + self._shifts[-1])

    def original(self, position: int) -> int:
        return position - self._shifts[bisect_right(self._ends, position) - 1]


def _places(needle: _Needle, text: str, folded: _Folded, language: str) -> list[tuple[int, int]]:
    found = list(islice(_find(needle, text, folded, language), _MAX_PLACES))
    return found if found or not needle.divided else _places(needle.divided, text, folded, language)


def _find(needle: _Needle, text: str, folded: _Folded, language: str) -> Iterator[tuple[int, int]]:
    typed, wanted_stem = (fold(needle.word), _stem(needle.word, language)) if needle.word else ("", "")
    is_ascii = text.isascii()
    for found in needle.pattern.finditer(folded.text):
        start, end = found.span()
        before = folded.text[start - 1 : start]
        if before.isalnum() and (is_ascii or not (UNSPACED.match(before) or UNSPACED.match(found[0]))):
            continue
        if needle.word and not found[0].isascii() and (unspaced := UNSPACED.search(found[0])):
            end = start + unspaced.start()
        is_as_typed = not needle.word or folded.text[start:end] == typed
        if folded.has_moved:
            start, end = folded.original(start), folded.original(end)
        if is_as_typed or _stem(text[start:end], language) == wanted_stem:
            yield start, end


def _words_with_part(finder: PartFinder, text: str, folded: _Folded) -> Iterator[tuple[int, int]]:
    for sign in islice(finder.sign.finditer(folded.text), _MAX_PLACES):
        if word := finder.word_at(text, folded.original(sign.start())):
            yield word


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
