"""Which of a profile's pins a search calls for, and which documents they name."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import regex

from searchbot.document import StoredDocument
from searchbot.rules.pins import Pin
from searchbot.search.analysis import STEMMERS, fold, language_code, stem
from searchbot.search.query.tokens import tokenize
from searchbot.search.query.tree import MATCH_ALL
from searchbot.search.request import SearchRequest
from searchbot.search.searcher import Results, Search, Searcher

if TYPE_CHECKING:
    from searchbot.search.semantic.searching import SemanticSearch

MAX_PINS = 20  # of one profile for one search

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+[+#]*")

Words = tuple[str, ...]


def has_operators(text: str) -> bool:
    return any(
        token.kind in ("OR", "NOT") or token.name or token.is_negated or token.text.endswith("*")
        for token in tokenize(text)
    )


def words_of(text: str) -> Words:
    """A search with operators is one word, since `vpn -setup` does not ask for what `vpn setup` does."""
    lowered = unicodedata.normalize("NFC", text).lower()
    return (" ".join(lowered.split()),) if has_operators(text) else tuple(_WORD.findall(lowered))


class ProfileSearcher:
    """A profile's back end together with its pins. `pins` gives the same list for as long as they stay the same."""

    def __init__(self, backend: Searcher, profile: str, language: str, pins: Callable[[], Sequence[Pin]]) -> None:
        self.backend = backend
        self.semantic: SemanticSearch | None = None
        self._profile = profile
        self._language = language_code(language)
        self._pins = pins
        self._indexed: tuple[Sequence[Pin], dict[Words, list[tuple[Words, Pin]]]] = ((), {})

    def search(self, search: Search) -> Results:
        return self.semantic.search(self.backend, search) if self.semantic else self.backend.search(search)

    def close(self) -> None:
        self.backend.close()

    def pinned_pages(self, request: SearchRequest) -> dict[str, str]:
        """Link and id of each document that is pinned for the request and that it may find, in the file's order."""
        typed = words_of(request.text)
        similar = self._by_initials().get(_initials(typed), ())
        candidates = [(words, pin) for words, pin in similar if _are_forms(typed, words, list(STEMMERS))][:MAX_PINS]
        ids = {pin: self.id_of(pin.url) for _, pin in candidates}
        found = self.find(request, [name for pin in ids for name in (ids[pin], *pin.links)]) if ids else {}
        pages: dict[str, str] = {}
        for words, pin in candidates:
            if page := next((found[name] for name in (ids[pin], *pin.links) if name in found), None):
                languages = [self._language, language_code(str(page["language"] or ""))]
                if _are_forms(typed, words, languages):
                    pages.setdefault(page["url"], page["id"])
        return pages

    def find(self, request: SearchRequest, names: Sequence[str]) -> dict[str, StoredDocument]:
        """Id, link and language of the documents with these ids or links that the request may find, by both names."""

        def keep(document: StoredDocument) -> StoredDocument:
            identity = self.id_of(document.get("source_url") or document["url"])
            return {"id": identity, "url": document["url"], "language": document.get("language")}

        hits = self.search(replace(request.lookup(MATCH_ALL, 2 * len(names), keep), pages=names)).hits
        return {hit.document[name]: hit.document for hit in hits for name in ("id", "url")}

    def id_of(self, url: str) -> str:
        from searchbot.ledger.encoding import document_id  # the ledger is slow to import, and few searches need it

        return document_id(self._profile, url)

    def _by_initials(self) -> dict[Words, list[tuple[Words, Pin]]]:
        if (pins := self._pins()) is not self._indexed[0]:
            index: dict[Words, list[tuple[Words, Pin]]] = {}
            for pin in pins:
                for words in map(words_of, pin.searches):
                    index.setdefault(_initials(words), []).append((words, pin))
            self._indexed = pins, index
        return self._indexed[1]


def _initials(words: Words) -> Words:
    """What the forms of the words share."""
    return tuple(fold(word)[:2] for word in words)


def _are_forms(typed: Words, pinned: Words, languages: Sequence[str]) -> bool:
    differing = [(one, other) for one, other in zip(typed, pinned, strict=True) if fold(one) != fold(other)]
    # A stemmer would drop the signs of c++.
    return all(_has_only_letters(one + other) for one, other in differing) and any(
        all(stem(one, language) == stem(other, language) for one, other in differing) for language in languages
    )


def _has_only_letters(text: str) -> bool:
    return all(unicodedata.category(character)[0] in "LM" for character in text)
