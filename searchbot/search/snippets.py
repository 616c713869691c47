"""Choose the passage of a document that shows why it matched. Engines cannot, as stems are in another field."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from searchbot.document import StoredDocument
from searchbot.search.analysis import ACCENTED, UNSPACED, fold, fold_letter, language_code, root_of, stem, terms_of
from searchbot.search.fields import as_list
from searchbot.search.query.tree import Prefix, Query, Text, Word, wanted_texts
from searchbot.search.searcher import Hit
from searchbot.search.vocabulary import Vocabulary

SNIPPET_LENGTH = 200
_LEAD_IN = 60  # characters before the first match, at most
_CANDIDATES = 30  # places looked at for each word, which bounds the work on a long document
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。]")
_REST_OF_WORD = r"[^\W_]*"


class _Match(NamedTuple):
    start: int
    end: int
    needle: int


class _Needle(NamedTuple):
    pattern: re.Pattern[str]  # for folded text
    word: str | None  # if set, the pattern finds only candidates for other forms of it


class Snippets:
    """Makes hits for one query: picks each document's passage and finds the matches in it."""

    def __init__(self, query: Query, vocabulary: Vocabulary) -> None:
        self._texts = list(dict.fromkeys(leaf for leaf in wanted_texts(query) if leaf.field is None))
        self._vocabulary = vocabulary
        self._needles: dict[str, list[_Needle]] = {}

    def hit(self, document: StoredDocument, score: float, keep: Callable[[StoredDocument], StoredDocument]) -> Hit:
        language = language_code(document.get("language") or self._vocabulary.default_language)
        content = unicodedata.normalize("NFC", "\n".join(as_list(document.get("content"))))
        matches = self._matches(content, language)
        passage = _passage(content, matches) if matches else " ".join(as_list(document.get("abstract")))
        snippet = " ".join(passage.split())
        spans: list[tuple[int, int]] = []
        for start, end, _ in self._matches(snippet, language):
            if spans and start < spans[-1][1]:
                start, end = spans[-1][0], max(end, spans.pop()[1])
            spans.append((start, end))
        return Hit(keep(document), snippet, score, tuple(spans))

    def _matches(self, text: str, language: str) -> list[_Match]:
        if language not in self._needles:
            self._needles[language] = [needle for leaf in self._texts if (needle := self._needle(leaf, language))]
        if not (needles := self._needles[language]):
            return []
        folded = _Folded(text)
        return sorted(
            _Match(start, end, number)
            for number, needle in enumerate(needles)
            for start, end in islice(_find(needle, text, folded, language), _CANDIDATES)
        )

    def _needle(self, leaf: Text, language: str) -> _Needle | None:
        characters = self._vocabulary.characters
        if not (terms := terms_of(leaf.text, characters)):
            return None
        if isinstance(leaf, Word) and terms == [fold(leaf.text)] and not UNSPACED.match(terms[0]):
            root = root_of(leaf.text, language) or terms[0]
            starts = re.escape(root) if terms[0].startswith(root) else f"{re.escape(root)}|{terms[0]}"
            return _Needle(re.compile(f"(?:{starts}){_REST_OF_WORD}"), leaf.text)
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


def _find(needle: _Needle, text: str, folded: _Folded, language: str) -> Iterator[tuple[int, int]]:
    plain, wanted_stem = (fold(needle.word), stem(needle.word, language)) if needle.word else ("", "")
    for found in needle.pattern.finditer(folded.text):
        start, end = found.span()
        before = folded.text[start - 1 : start]
        if before.isalnum() and not (UNSPACED.match(before) or UNSPACED.match(found[0])):
            continue
        if needle.word and (unspaced := UNSPACED.search(found[0])):
            end = start + unspaced.start()
        span = folded.original(start), folded.original(end)
        if not needle.word or folded.text[start:end] == plain or stem(text[span[0] : span[1]], language) == wanted_stem:
            yield span


def _passage(content: str, matches: list[_Match]) -> str:
    """The first stretch with the most different words, from the start of its sentence if that is near."""

    def variety(position: int) -> int:
        reach = bisect_right(matches, (matches[position].start + SNIPPET_LENGTH - _LEAD_IN - 10,))
        return len({match.needle for match in matches[position:reach]})

    first = matches[max(range(len(matches)), key=variety)]
    start = max(0, first.start - _LEAD_IN)
    if breaks := [found.end() for found in _SENTENCE_END.finditer(content, start, first.start)]:
        start = breaks[-1]
    elif start:
        start = content.find(" ", start, first.start) + 1 or start
    end = max(start + SNIPPET_LENGTH, min(first.end, start + 2 * SNIPPET_LENGTH))
    if end < len(content) and (space := content.rfind(" ", max(first.end, end - 30), end + 1)) > 0:
        end = space
    return content[start:end]
