"""Words that say more about a page than its others: those it emphasises, and those of links to it."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from turbohtml import Document

from searchbot.extract.visible_text import one_line
from searchbot.rules.urls.addresses import without_anchor

T = TypeVar("T")

MAX_PHRASE_LENGTH = 100
MAX_EMPHASES = 200
MAX_LINKS = 20_000
# Each phrase that is not in the text costs a search through the rest of it.
MAX_MISSES = 300


class Signals:
    """Read before boilerplate removal changes the document, and kept only if their words outlast it."""

    def __init__(self, document: Document) -> None:
        self._emphases = [(e.text, None) for e in document.select("b, strong, em, dfn, mark, dt")[: 5 * MAX_EMPHASES]]
        self._links = [(e.text, e.attr("href") or "") for e in document.select("a[href]:not([href^='#'])")[:MAX_LINKS]]

    def emphases(self, content: str) -> list[str]:
        return list(dict.fromkeys(text for text, _ in _within(content, self._emphases)))[:MAX_EMPHASES]

    def link_texts(self, content: str, target_of: Callable[[str], str | None]) -> dict[str, list[str]]:
        texts: dict[str, dict[str, None]] = {}
        for text, reference in _within(content, self._links):
            if target := target_of(without_anchor(reference)):
                texts.setdefault(target, {})[text] = None
        return {target: list(found) for target, found in texts.items()}


def _within(content: str, phrases: Iterable[tuple[str, T]]) -> Iterator[tuple[str, T]]:
    """Phrases come in the order of the text, so each search starts at the last one found."""
    position, misses = 0, set[str]()
    for raw, owner in dict.fromkeys(phrases):
        if not 1 < len(text := one_line(raw[: 10 * MAX_PHRASE_LENGTH])) <= MAX_PHRASE_LENGTH or text in misses:
            continue
        found = content.find(text, position)
        if found < 0 and (found := content.find(text, 0, position + len(text))) < 0:
            misses.add(text)
            if len(misses) > MAX_MISSES and len(content) > 20_000:
                return
        else:
            position = found
            yield text, owner
