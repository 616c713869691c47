"""Answer searches from one commit of a Tantivy index."""

import json

import tantivy

from searchbot.index.backend import Hit, Results, Search
from searchbot.index.embedded.clauses import TantivyClauses
from searchbot.index.embedded.facets import category_field, count_categories
from searchbot.index.embedded.schema import VALUE_PREFIX, count_matches
from searchbot.index.ranking import page_of, top_facets
from searchbot.index.relevance import BASE_SCORE, Relevance
from searchbot.index.snippets import Snippets
from searchbot.index.vocabulary import Vocabulary
from searchbot.query.tree import MATCH_ALL, Query


class Snapshot:
    def __init__(self, index: tantivy.Index, vocabulary: Vocabulary) -> None:
        self._searcher = index.searcher()
        self._vocabulary = vocabulary
        self._clauses = TantivyClauses(index.schema, self._searcher, vocabulary)
        self._relevance = Relevance(self._clauses, vocabulary.characters)
        self.categories = [name for name, _ in self._searcher.terms_with_prefix("category_names", "")]

    def search(self, search: Search, rewritten: Query) -> Results:
        clauses = self._clauses
        required = [self._relevance.matching(rewritten)]
        if search.index is not None:
            required.append(clauses.one_of("index", [search.index]))
        chosen = {
            name: clauses.one_of(category_field(name), [VALUE_PREFIX + value for value in values])
            for name, values in search.facets.items()
        }
        matching = clauses.all_of([*required, *chosen.values()])
        total, hits = self._hits(search, rewritten, matching)
        if search.is_bare:
            return Results(total, hits, {})
        opened = [name for name in self.categories if search.open_facets and name in chosen]
        counts = count_categories(self._searcher, matching, [name for name in self.categories if name not in opened])
        for name in opened:
            others = [choice for other, choice in chosen.items() if other != name]
            counts |= count_categories(self._searcher, clauses.all_of([*required, *others]), [name])
        return Results(total, hits, top_facets(counts))

    def _hits(self, search: Search, rewritten: Query, matching: tantivy.Query) -> tuple[int, list[Hit]]:
        if not (page := page_of(search)):
            return count_matches(self._searcher, matching), []
        by_date = search.sort == "date"
        if by_date:
            found = self._searcher.search(matching, len(page), offset=page.start, order_by_field="date")
        else:
            bonuses = [
                *self._relevance.bonuses(search.query, rewritten),
                self._clauses.weighted(tantivy.Query.all_query(), BASE_SCORE),
            ]
            ranked = self._clauses.all_of([matching], bonuses)
            found = self._searcher.search(ranked, len(page), offset=page.start, weight_by_field="standing")
        snippets = Snippets(MATCH_ALL if search.is_bare else rewritten, self._vocabulary)
        hits = [
            snippets.hit(json.loads(self._searcher.doc(address)["source"][0]), 0.0 if by_date else score)
            for score, address in found.hits
        ]
        return found.count, hits  # type: ignore[attr-defined]  # missing from Tantivy's stubs
