"""A text's words: cut where the index cuts them, but spelled as the page spells them."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import regex

from searchbot.search.analysis import LONGEST_TERM_BYTES
from searchbot.search.scripts import EAST_ASIAN, WORD_MARKS, visible
from searchbot.search.vocabulary import Vocabulary

_UNSPACED = EAST_ASIAN.pattern.removesuffix("+")
_SHORT_RUN = 40
_APOSTROPHES = "['\u2019]"


class Splitter:
    """Splits text into words by a profile's word characters and stop words."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        joining, splitting = map(_escaped, (vocabulary.characters.joining, vocabulary.characters.splitting))
        letter = rf"[[\p{{Alphabetic}}\p{{N}}{WORD_MARKS}{joining}]--{_UNSPACED}--[ {splitting}]]"
        self._word = regex.compile(rf"({letter}+|[{_UNSPACED}--[ {splitting}]])", regex.V1)
        self._ascii_gaps = bytes(code if code > 127 or self._word.match(chr(code)) else 32 for code in range(256))
        self._thin_short = lru_cache(50_000)(self._thin)
        entries = {entry: self.words(entry) for entry in vocabulary.stop_words}
        self._stop_words = {words[0] for words in entries.values() if len(words) == 1}
        # Entries such as don't are several words to the index, and stop only together.
        phrases = sorted((entry for entry, words in entries.items() if len(words) > 1), key=len, reverse=True)
        choice = "|".join(regex.sub(_APOSTROPHES, _APOSTROPHES, regex.escape(_composed(each))) for each in phrases)
        edge = rf"(?:(?<!{letter})|(?!{letter}))"
        self._stop_phrase = regex.compile(f"{edge}(?i:{choice}){edge}", regex.V1) if phrases else None

    def words(self, text: str) -> list[str]:
        """With their capitals and accents, and with the stop words."""
        # Cutting at ASCII punctuation first is several times as fast as the pattern alone.
        cut = _composed(text).encode(errors="replace").translate(self._ascii_gaps).decode()
        words = cut.split()
        if not cut.isascii():
            words = [word for run in words for word in ((run,) if run.isascii() else self._word.findall(run))]
        if max(map(len, words), default=0) * 4 <= LONGEST_TERM_BYTES:
            return words
        return [word for word in words if len(word.encode()) <= LONGEST_TERM_BYTES]

    def spellings(self, text: str) -> set[str]:
        """The distinct words as they are written, without the stop words."""
        words = list(set(self.words(self._without_stop_phrases(text))))
        return {word for word, plain in zip(words, lowered(words), strict=True) if plain not in self._stop_words}

    def counts(self, text: str) -> Counter[str]:
        """In lower case and in the text's order, without the stop words."""
        counts = Counter(lowered(self.words(self._without_stop_phrases(text))))
        for word in self._stop_words.intersection(counts):
            del counts[word]
        return counts

    def without_stop_words(self, text: str) -> str:
        runs = self._without_stop_phrases(text).split()
        if self._stop_words:
            runs = [self._thin_short(run) if len(run) < _SHORT_RUN else self._thin(run) for run in runs]
        return " ".join(runs)

    def _thin(self, run: str) -> str:
        return "".join(piece for piece in self._word.split(_composed(run)) if _lower(piece) not in self._stop_words)

    def _without_stop_phrases(self, text: str) -> str:
        return self._stop_phrase.sub(" ", _composed(text)) if self._stop_phrase else text


def lowered(words: Iterable[str]) -> list[str]:
    return _lower(" ".join(words)).split()


def _lower(word: str) -> str:
    """Python alone would add a combining dot to a Turkish İ."""
    return word.replace("İ", "i").lower()


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", visible(text))


def _escaped(characters: str) -> str:
    return "".join(f"\\U{ord(character):08x}" for character in characters)
