"""Answer searches from one commit of a Tantivy index."""

import json
from concurrent.futures import ThreadPoolExecutor

import tantivy

from searchbot.backends.embedded.clauses import TantivyClauses
from searchbot.backends.embedded.facets import category_field, count_categories
from searchbot.backends.embedded.schema import VALUE_PREFIX, count_matches
from searchbot.search.fields import STATIC_BOOST
from searchbot.search.query.tree import MATCH_ALL, Query
from searchbot.search.relevance import NEARNESS_WINDOW, Relevance
from searchbot.search.searcher import Hit, Results, Search, page_of, top_facets
from searchbot.search.snippets import Snippets
from searchbot.search.vocabulary import Vocabulary

_Scored = list[tuple[float, tantivy.DocAddress]]
# Tantivy releases the interpreter's lock, so facets are counted while hits are ranked.
_COUNTING = ThreadPoolExecutor(thread_name_prefix="facets")


class Snapshot:
    """Searches the index as it was at one commit."""

    def __init__(self, index: tantivy.Index, vocabulary: Vocabulary) -> None:
        self._schema = index.schema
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
        if search.is_bare:
            return Results(*self._hits(search, rewritten, matching), {})
        facets = _COUNTING.submit(self._facets, search, required, chosen)
        return Results(*self._hits(search, rewritten, matching), facets.result())

    def _facets(
        self, search: Search, required: list[tantivy.Query], chosen: dict[str, tantivy.Query]
    ) -> dict[str, dict[str, int]]:
        clauses = self._clauses
        matching = clauses.all_of([*required, *chosen.values()])
        opened = [name for name in self.categories if search.open_facets and name in chosen]
        counts = count_categories(self._searcher, matching, [name for name in self.categories if name not in opened])
        for name in opened:
            others = [choice for other, choice in chosen.items() if other != name]
            counts |= count_categories(self._searcher, clauses.all_of([*required, *others]), [name])
        return top_facets(counts)

    def _hits(self, search: Search, rewritten: Query, matching: tantivy.Query) -> tuple[int, list[Hit]]:
        if not (page := page_of(search)):
            return count_matches(self._searcher, matching), []
        if search.sort == "date":
            found = self._searcher.search(matching, page.stop, order_by_field="date")
            ranked = found.hits
        else:
            nearness = self._relevance.nearness(search.query)
            query = self._clauses.all_of([matching], self._relevance.bonuses(search.query, rewritten))
            found = self._searcher.search(
                query, max(page.stop, NEARNESS_WINDOW if nearness else 0), weight_by_field=STATIC_BOOST
            )
            ranked = self._rescore(found.hits[:NEARNESS_WINDOW], nearness) + found.hits[NEARNESS_WINDOW:]
        snippets, keep = Snippets(MATCH_ALL if search.is_bare else rewritten, self._vocabulary), search.keep
        hits = [
            snippets.hit(json.loads(self._searcher.doc(address)["source"][0]), score, keep)
            if keep
            else Hit({}, "", score)
            for score, address in ranked[page.start : page.stop]
        ]
        return found.count, hits  # type: ignore[attr-defined]  # missing from Tantivy's stubs

    def _rescore(self, hits: _Scored, bonuses: list[tantivy.Query]) -> _Scored:
        if not (hits and bonuses):
            return hits
        clauses = self._clauses
        buckets = self._searcher.fast_field_values("bucket", [address for _, address in hits])
        window = clauses.fixed(tantivy.Query.term_set_query(self._schema, "bucket", buckets), 0)
        # Each bonus meets the window by itself: a union of them would read every document's positions.
        query = clauses.any_of([clauses.all_of([window, bonus]) for bonus in bonuses])
        found = self._searcher.search(query, 2 * len(hits), count=False, weight_by_field=STATIC_BOOST).hits
        gains = {(address.segment_ord, address.doc): gain for gain, address in found}
        raised = [(score + gains.get((address.segment_ord, address.doc), 0), address) for score, address in hits]
        return sorted(raised, key=lambda hit: -hit[0])
