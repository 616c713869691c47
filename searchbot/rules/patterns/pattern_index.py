"""Finds the few lines of a long file that could match a URL, so that the rest need not be tried."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, Protocol, TypeVar

from searchbot.rules.patterns.pattern import Pattern


class HasPattern(Protocol):
    """Any rule with a URL pattern, which is all that an index of rules needs."""

    @property
    def pattern(self) -> Pattern: ...


Rule = TypeVar("Rule", bound=HasPattern)

_GRAM = 4
_WORTH_INDEXING = 12

_TOKEN = re.compile(
    r"(?P<plain>\\[^A-Za-z0-9]|[^\\\[\](){}*+?|^$.])(?![*?{])|\\.|\{[^}]*\}|\[[^\[\]\\]+\]|.", re.DOTALL
)
# Whatever could hide a bracket from _TOKEN, or make plain text mean something else.
_OPAQUE = re.compile(r"\\[QcxuNk0-9pP]|\(\?[a-zA-Z-]*[xuU]")


def required_texts(pattern: Pattern) -> list[str]:
    """Stretches of text, in lower case, that every match holds."""
    source = pattern.source
    if pattern.reads_decoded_urls or _OPAQUE.search(source):
        return []
    text, nesting = "", 0
    for token in _TOKEN.finditer(source):
        if token[0] in ("[", "]") or (token[0] == "|" and not nesting):
            return []
        nesting += (token[0] == "(") - (token[0] == ")")
        text += token["plain"][-1] if token["plain"] and not nesting else "\n"
    return text.lower().split()


def _grams(text: str) -> set[str]:
    return {text[start : start + _GRAM] for start in range(len(text) - _GRAM + 1)}


class IndexedRules(Generic[Rule]):
    """Each rule is filed under the rarest four characters that its pattern needs."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules = list(rules)
        self._by_gram: dict[str, list[int]] = {}
        self._always: list[int] = []
        if len(self._rules) < _WORTH_INDEXING:
            return
        needs = [{gram for text in required_texts(rule.pattern) for gram in _grams(text)} for rule in self._rules]
        frequency = Counter(gram for grams in needs for gram in grams)
        for position, grams in enumerate(needs):
            rarest = min(grams, key=frequency.__getitem__, default=None)
            (self._by_gram.setdefault(rarest, []) if rarest else self._always).append(position)

    def candidates(self, url: str) -> Sequence[Rule]:
        """In the file's order, and at least all that match."""
        if not self._by_gram:
            return self._rules
        filed = (position for gram in _grams(url.lower()) & self._by_gram.keys() for position in self._by_gram[gram])
        return [self._rules[position] for position in sorted([*self._always, *filed])]

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules)

    def __len__(self) -> int:
        return len(self._rules)
