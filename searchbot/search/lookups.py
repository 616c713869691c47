"""Learn about words from searches, so that a suggestion shows only what the request itself may find."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from searchbot.document import StoredDocument
from searchbot.search.fields import as_list
from searchbot.search.query.tokens import Token
from searchbot.search.query.tree import Query
from searchbot.search.request import SearchRequest
from searchbot.search.searcher import Searcher

_SAMPLE = 20  # documents of each profile


def is_wanted(token: Token) -> bool:
    """Whether it is text that hits should have, and no exclusion or filter."""
    return not token.is_negated and (token.name or "title").lower() == "title"


class Sampled(NamedTuple):
    """The words that were picked from one document, in lower case."""

    in_title: set[str]
    in_body: set[str]


class Lookups:
    """Counts and samples the documents that a query matches under one request's filters."""

    def __init__(self, backends: Sequence[Searcher], request: SearchRequest) -> None:
        self._backends = backends
        self._request = request

    def count(self, query: Query) -> int:
        search = self._request.lookup(query, limit=0)
        return sum(backend.search(search).total for backend in self._backends)

    def is_known(self, query: Query) -> bool:
        """Whatever categories are selected: a word is no typo because one category lacks it."""
        search = replace(self._request, selections=()).lookup(query, limit=0)
        return any(backend.search(search).total for backend in self._backends)

    def sample(self, query: Query, pick: Callable[[str], set[str]]) -> list[Sampled]:
        """The words that `pick` takes from each of the first hits."""

        def keep(document: StoredDocument) -> StoredDocument:
            def words_of(*fields: str) -> set[str]:
                return pick(" ".join(text for field in fields for text in as_list(document.get(field))).lower())

            return {"words": Sampled(words_of("title"), words_of("abstract", "content"))}

        search = self._request.lookup(query, _SAMPLE, keep)
        return [hit.document["words"] for backend in self._backends for hit in backend.search(search).hits]
