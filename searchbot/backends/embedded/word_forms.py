"""Find the indexed words that share a stem. Doing so at search time spares indexing a second analysis."""

import re
from functools import lru_cache

import tantivy

from searchbot.search.analysis import fold, root_of, starts_of, stem
from searchbot.search.relevance import MATCH_WEIGHTS
from searchbot.search.scripts import with_stand_ins, without_stand_ins

_REMEMBERED = 4096
_LONGEST_ENDING = 14
_DOUBLED_VOWEL = re.compile("([aeou])(?=[^aeiou]$)")


class WordForms:
    """Looks up, and caches, the indexed forms of a word."""

    def __init__(self, searcher: tantivy.Searcher, absent_fields: set[str]) -> None:
        self._fields = {*MATCH_WEIGHTS, "spelled"} - absent_fields
        self._searcher = searcher
        self.of = lru_cache(_REMEMBERED)(self._look_up)

    def _look_up(self, word: str, language: str) -> list[str]:
        """Folded terms. Those with accents are stemmed as they were written."""
        wanted = stem(word, language)
        candidates = {
            term
            for root in _roots(word, wanted, language)
            for field in self._fields
            for term, _ in self._searcher.terms_with_prefix(field, with_stand_ins(root))
            if len(term) <= len(wanted) + _LONGEST_ENDING
        }
        return sorted({fold(term) for term in candidates if stem(without_stand_ins(term), language) == wanted})


def _roots(word: str, its_stem: str, language: str) -> set[str]:
    root = root_of(word, language)
    roots = {*starts_of(root, language), word.lower()[: len(root)]}  # the last keeps its accents
    if language == "nl":  # "maan" and "manen" have the stem "man"
        roots.add(_DOUBLED_VOWEL.sub(r"\1\1", its_stem))
    return {root for root in roots if len(root) > 1}
