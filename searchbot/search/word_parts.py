"""Words that stand inside others: in compounds, in camelCase names, and behind attached articles.

A page's parts are indexed beside its text. Only the words that have some cost anything.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from searchbot.search.analysis import fold
from searchbot.search.scripts import WORD_CHARACTER, beyond_ascii

PART_FIELDS = {"title": "title_parts", "content": "content_parts"}
COMPOUNDING = frozenset(("da", "de", "fi", "hu", "nl", "no", "sv"))

_LONGEST_WORD = 64
_MAX_HUMPS = 8
# There is no dictionary, so a compound is cut wherever a word could begin. These bounds keep most accidents out.
_SHORTEST_COMPOUND, _SHORTEST_START, _SHORTEST_PART, _SHORTEST_INNER_PART = 8, 3, 4, 5
_LAST_PART = re.compile(rf"(?![lmnr][^aeiouyjh]|([^aeiou])\1|ck)(?=(.{{{_SHORTEST_PART},}}))")
_WHOLE = "0"  # before a whole compound, which is indexed for the sake of its first part
_ENDINGS = "e|e[mnrst]|ern|ene|[ao]r|[aeo]rna|[ns]"
_ENDING = re.compile(f"(?<=....)(?:{_ENDINGS})$")
_PLURAL = re.compile("(?<=...)(?<!s)s$")

_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_SPELLED_OUT_VOWEL = re.compile("(?<=[aou])e|(?<=a)a")
_ARTICLE = re.compile("(?:[وف]?(?:[بك]?ال|لل)|ה(?=...))(?=..)")
# Arabic and Hebrew attach conjunctions and prepositions too, in this order.
_ATTACHED = (
    re.compile("([وف]?)([بكل]?)(?=...)(ال(?=..)|(?<=ل)ل)?"),
    re.compile("(?=[א-ת])(ו?)(כש|ש?)([בכלמ]?)(ה?)"),
)
_HALF_SPACE = re.compile("(?<=[\u0620-\u06ff])\u200c")  # Persian writes it before a suffix
_SEMITIC_OR_UMLAUT = re.compile("[ÄÖÜØÅäöüøå\u05d0-\u06ff]")

_UPPER, _LOWER = "A-ZÀ-ÖØ-ÞА-Я", "a-zß-öø-ÿа-я"
_IN_NAME = f"[{_UPPER}{_LOWER}0-9]"
# Looking for the capital first is many times as fast as trying each word.
_FROM_HUMP = re.compile(f"[{_UPPER}](?:(?<=[{_LOWER}].)|(?<=[A-Z0-9].)(?=[a-z]{{2}})){_IN_NAME}*")
_NAME = re.compile(f"{_IN_NAME}+")
_HUMP = re.compile(f"(?<=[{_LOWER}])(?=[{_UPPER}])|(?<=[A-Z0-9])(?=[A-Z][a-z]{{2}})")
_WORD = re.compile(rf"(?:(?![\u0e00-\u1dff\u3005-\ud7a3]){WORD_CHARACTER})+")


def parts_in(text: str, language: str) -> str:
    """The terms of a field of parts, each once."""
    compounds = language in COMPOUNDING
    pieces = {_name_before(text, found.start()) + found[0] for found in _FROM_HUMP.finditer(text)}
    if compounds or _SEMITIC_OR_UMLAUT.search(beyond_ascii(text)):
        pieces |= {
            piece
            for piece in set(text.split())
            # Bytes are counted, because "ß" and "æ" fold to two letters.
            if (compounds and len(piece.encode(errors="replace")) >= _SHORTEST_COMPOUND)
            or _SEMITIC_OR_UMLAUT.search(piece)
        }
    # What is cached has a bounded length.
    words = (word for piece in pieces for word in ([piece] if len(piece) <= _LONGEST_WORD else _WORD.findall(piece)))
    return " ".join(set().union(*(parts_of(word, compounds) for word in words if len(word) <= _LONGEST_WORD)))


@lru_cache(10_000)
def parts_of(piece: str, compounds: bool) -> tuple[str, ...]:
    """Folded. The piece is a word, perhaps with punctuation."""
    return tuple(part for word in _WORD.findall(piece) for part in _parts(word, compounds) if len(part) > 1)


def can_be_part(term: str) -> bool:
    """Engines limit the size of a pattern, and folding makes brackets of some letters."""
    return len(term) <= _LONGEST_WORD and term.isalnum()


def part_pattern(term: str, compounds: bool) -> str:
    """The parts that a folded word of a search finds, in a syntax that Python and both engines read alike."""
    if not (compounds and term.isascii()):
        return _PLURAL.sub("", term) + "s?"
    choices = [f"{_maybe_spelled_out(_ENDING.sub('', term))}({_ENDINGS})?", term]
    if len(term) >= _SHORTEST_PART:
        start = f"{_WHOLE}?" if len(term) >= _SHORTEST_INNER_PART else _WHOLE
        choices.append(f"{start}{_maybe_spelled_out(term)}[a-z][a-z][a-z]+")
    return "|".join(choices)


def other_spellings(word: str) -> list[str]:
    """How a page may write a word of a search: with its umlauts spelled out, or without its article."""
    folded = fold(word)
    bare = folded[article.end() :] if (article := _ARTICLE.match(folded)) else folded
    return [other for other in (_spelled_out(word), bare) if other != folded]


class PartFinder:
    """Tells the words of a text that a word of a search finds by their parts or in another spelling."""

    def __init__(self, word: str, language: str) -> None:
        term = fold(word)
        self._compounds = language in COMPOUNDING
        self._spellings = other_spellings(word)
        # An index with pages in any compounding language is searched with the wider pattern.
        self._part = re.compile(f"{part_pattern(term, True)}|{part_pattern(term, False)}")
        bases = (_ENDING.sub("", term), _PLURAL.sub("", term))
        self.sign = re.compile("|".join([*map(_maybe_spelled_out, bases), *self._spellings]))  # in folded text

    def word_at(self, text: str, position: int) -> tuple[int, int] | None:
        """The start and end of the word around a sign, if it is one of them."""
        before = _WORD.match(text[max(0, position - _LONGEST_WORD) : position][::-1])
        start = position - (before.end() if before else 0)
        if not (word := _WORD.match(text, start, start + _LONGEST_WORD)):
            return None
        parts = parts_of(word[0], self._compounds)
        return word.span() if any(map(self._part.fullmatch, parts)) or fold(word[0]) in self._spellings else None


def _parts(word: str, compounds: bool) -> Iterator[str]:
    folded = fold(word)
    if not word[1:].islower() and 1 < len(humps := _HUMP.split(word)) <= _MAX_HUMPS:
        runs = (humps[start:end] for start, end in combinations(range(len(humps) + 1), 2))
        yield from (fold("".join(run)) for run in runs if run != humps)
    if not word.isascii():
        if (spelled_out := _spelled_out(word)) != folded:
            yield spelled_out
        if len(halves := _HALF_SPACE.split(word)) > 1:
            yield from map(fold, halves)
        yield from _without_attached_words(folded)
    if compounds and len(folded) >= _SHORTEST_COMPOUND and folded.isalpha():
        yield _WHOLE + folded
        yield from (part for _, part in _LAST_PART.findall(folded, _SHORTEST_START))


def _without_attached_words(folded: str) -> Iterator[str]:
    """A first letter may as well be the word's own, so each reading counts."""
    for pattern in _ATTACHED:
        if found := pattern.match(folded):
            cuts = {end for _, end in found.regs if end > 0}
            yield from (folded[cut:] for cut in cuts if len(folded) - cut >= 3 or folded[:cut].endswith("ال"))


def _name_before(text: str, position: int) -> str:
    backwards = _NAME.match(text[max(0, position - _LONGEST_WORD) : position][::-1])
    return backwards[0][::-1] if backwards else ""


def _spelled_out(word: str) -> str:
    return fold(word.lower().translate(_SPELLED_OUT))


def _maybe_spelled_out(term: str) -> str:
    return _SPELLED_OUT_VOWEL.sub(r"\g<0>?", term)
