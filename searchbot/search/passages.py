"""Score the first hits of a relaxed search by their best passage. An engine scores only whole pages."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from searchbot.document import StoredDocument
from searchbot.search.analysis import fold, language_code, root_of, stem
from searchbot.search.fields import VECTORS, as_list, priority_boost
from searchbot.search.query.tree import SomeOf, wanted_texts
from searchbot.search.scripts import UNSPACED
from searchbot.search.searcher import TermCounts

if TYPE_CHECKING:
    from searchbot.search.semantic.vectors import Meaning

_T = TypeVar("_T")

RESCORED_HITS = 30
PASSAGE_WEIGHT = 2.0  # beside the score of the whole page
SHARED_PASSAGE_WEIGHT = 4.0  # over several profiles, whose scores of whole pages are less comparable
PAIR_WEIGHT = 0.3  # for two of the words side by side, in the order typed
# A passage's length in characters. A sentence and a paragraph are both tried, and count alike.
_LENGTHS = (150, 600)
_UNSPACED_DENSITY = 3  # such text says as much in a third of the characters
_PAIR_GAP = 5  # characters, enough for " of "
_SATURATION = 0.6  # BM25's k1: how much a repeated word adds
_MAX_CHARACTERS = 300_000  # of a page. These two bound the work on a long document.
_MAX_PLACES = 300  # of a word
_WORD = re.compile(r"[^\W_]+")

_stem = lru_cache(20_000)(stem)


class PassageScorer:
    """Reorders hits for one relaxed search. `counts` says how many of the `total` matches have each of its terms."""

    def __init__(
        self, terms: SomeOf, counts: Sequence[int], total: int, default_language: str, shared: TermCounts | None
    ) -> None:
        if shared:
            counts, total = [shared.by_term.get(part, 0) for part in terms.parts], shared.matches
        self._weight = SHARED_PASSAGE_WEIGHT if shared else PASSAGE_WEIGHT
        self._default_language = default_language
        self._texts = [[leaf.text for leaf in wanted_texts(part)] for part in terms.parts]
        self._rarities = [math.log(1 + (max(0, total - count) + 0.5) / (count + 0.5)) for count in counts]
        is_unspaced = any(UNSPACED.match(text) for texts in self._texts for text in texts)
        self._lengths = [length // (_UNSPACED_DENSITY if is_unspaced else 1) for length in _LENGTHS]

    def reorder(
        self, hits: Iterable[tuple[float, _T, StoredDocument]], meaning: "Meaning | None"
    ) -> list[tuple[float, _T]]:
        """No score falls, so these hits stay ahead of the rest, and every page of results agrees on the order."""
        scored, best = [], 0.0
        for score, hit, document in hits:
            passage, boost = self._best_passage(document), priority_boost(document.get("priority"))
            similarity = meaning.similarity(document.get(VECTORS, "")) if meaning else None
            scored.append(((score + self._weight * passage) * boost, hit, similarity and similarity * boost))
            best = max(best, passage)
        scored.sort(key=lambda entry: -entry[0])
        if meaning:
            return meaning.reorder(scored, best / (sum(self._rarities) or 1), scale=self._weight / PASSAGE_WEIGHT)
        return [(score, hit) for score, hit, _ in scored]

    def _best_passage(self, document: StoredDocument) -> float:
        language = language_code(document.get("language") or self._default_language)
        title = " ".join(as_list(document.get("title")))
        # The title says what every passage is about.
        in_title = {term for _, _, term in self._places(title, language)}
        places = self._places("\n".join(as_list(document.get("content")))[:_MAX_CHARACTERS], language)
        best = [max(self._passage_scores(places, length, in_title), default=0.0) for length in self._lengths]
        return sum(best) / len(best)

    def _passage_scores(self, places: list[tuple[int, int, int]], length: int, in_title: set[int]) -> Iterator[float]:
        """Passages overlap by half."""
        passages: dict[int, list[int]] = {}
        before = (0, 0, -2)
        for place in places:
            start, _, term = place
            is_pair = term == before[2] + 1 and start - before[1] <= _PAIR_GAP
            found = (term, -term) if is_pair else (term,)  # a pair is known by its second term, negated
            for number in (half := 2 * start // length, half + 1):
                passages.setdefault(number, list(in_title)).extend(found)
            before = place
        rarities = self._rarities
        for terms in passages.values():
            yield sum(
                (rarities[term] if term >= 0 else PAIR_WEIGHT * (rarities[-term] + rarities[-term - 1]))
                * (count * (1 + _SATURATION) / (count + _SATURATION))
                for term, count in Counter(terms).items()
            )

    def _places(self, text: str, language: str) -> list[tuple[int, int, int]]:
        """The start, end and number of each term in the text, in any of its forms."""
        lower, folded = text.lower(), fold(text)
        # Stemmers need the accents, which can be looked up unless folding has moved the letters.
        spelled = lower if len(lower) == len(folded) else folded
        return sorted(
            (start, end, term)
            for term, texts in enumerate(self._texts)
            for wanted in texts
            for start, end in islice(_find(wanted, folded, spelled, language), _MAX_PLACES)
        )


def _find(wanted: str, folded: str, spelled: str, language: str) -> Iterator[tuple[int, int]]:
    pattern, its_stem = _pattern(wanted, language)
    plain, is_unspaced = fold(wanted), UNSPACED.match(wanted)
    for found in pattern.finditer(folded):
        start, end = found.span()
        before = folded[start - 1 : start]
        if not is_unspaced and before.isalnum() and not UNSPACED.match(before):
            continue
        if not its_stem or found[0] == plain or _stem(spelled[start:end], language) == its_stem:
            yield start, end


@lru_cache(1000)
def _pattern(wanted: str, language: str) -> tuple[re.Pattern[str], str | None]:
    """What finds the text when folded. With a stem, it finds only candidates for the forms of a word."""
    parts = _WORD.findall(fold(wanted))
    if len(parts) != 1 or UNSPACED.match(wanted):
        return re.compile(r"[\W_]{1,3}".join(parts) or "(?!)"), None
    root = root_of(wanted, language)
    root = root if root and parts[0].startswith(root) else parts[0]
    return re.compile(rf"{re.escape(root)}[^\W_\u3005-\ud7a3]*"), stem(wanted, language)
