"""The one place that builds a search. A filter that is added here binds hits, completions and corrections alike."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from searchbot.document import StoredDocument
from searchbot.search.query.parser import parse_query
from searchbot.search.query.tree import Query
from searchbot.search.scripts import visible
from searchbot.search.searcher import Groups, Search

Selection = tuple[str, str]  # a category and one of its values
Keep = Callable[[StoredDocument], StoredDocument]


@dataclass(frozen=True)
class SearchRequest:
    """What someone typed, and the filters that limit what it may find."""

    text: str = ""
    selections: tuple[Selection, ...] = ()
    index: str | None = None
    sort: Literal["relevance", "date"] = "relevance"
    exact: bool = False  # every word is required, and nothing is corrected
    languages: tuple[str, ...] = ()  # the reader's, best first
    merges_translations: bool = False
    groups: Groups = field(default=frozenset(), kw_only=True)

    def search(self, limit: int, offset: int, keep: Keep, *, open_facets: bool = False) -> Search:
        """The search for one page of results. Raises QueryError if the text is not a valid query."""
        search = replace(self._filtered(parse_query(self.text)), text=visible(self.text), exact=self.exact)
        search = replace(search, languages=self.languages, merges_translations=self.merges_translations)
        return replace(search, limit=limit, offset=offset, sort=self.sort, open_facets=open_facets, keep=keep)

    def counting(self) -> Search:
        """The search for only the number of matches."""
        return replace(self.search(0, 0, dict), is_bare=True)

    def lookup(self, query: Query, limit: int, keep: Keep | None = None) -> Search:
        """An exact search for another query under the same filters, without facet counts or snippets."""
        return replace(self._filtered(query), limit=limit, is_bare=True, keep=keep, exact=True)

    def _filtered(self, query: Query) -> Search:
        facets: dict[str, list[str]] = {}
        for name, value in self.selections:
            facets.setdefault(name, []).append(value)
        return Search(query, facets, self.index, self.groups)
