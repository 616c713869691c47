"""Answer searches from one commit of a Tantivy index."""

import json
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import msgspec
import tantivy

from searchbot.backends.contract import Change
from searchbot.backends.embedded.clauses import TantivyClauses
from searchbot.backends.embedded.facets import category_field, count_categories, count_named_values, count_values
from searchbot.backends.embedded.schema import (
    BOOST_SCALE,
    BOOST_SCALE_SINCE,
    TRANSLATIONS_SINCE,
    URLS_SINCE,
    VALUE_PREFIX,
    count_matches,
    key_of,
)
from searchbot.document import StoredDocument
from searchbot.search.fields import RESTRICTED, STATIC_BOOST, TRANSLATION_KEY, reader_labels
from searchbot.search.passages import RESCORED_HITS, PassageScorer
from searchbot.search.query.tree import MATCH_ALL, AllOf, Query, SomeOf, binding_parts, relaxed_terms
from searchbot.search.questions import as_relaxed
from searchbot.search.relevance import NEARNESS_WINDOW, Relevance
from searchbot.search.searcher import (
    MAX_FACET_VALUES,
    MAX_HITS,
    Groups,
    Hit,
    Results,
    Search,
    page_of,
    top_facets,
    values_to_count,
)
from searchbot.search.snippets import Snippets
from searchbot.search.vocabulary import Vocabulary

if TYPE_CHECKING:
    from searchbot.backends.embedded.nearest import VectorFile
    from searchbot.search.semantic.vectors import Meaning

_REMEMBERED_READERS = 256
_Scored = list[tuple[float, tantivy.DocAddress]]
# Tantivy releases the interpreter's lock, so facets are counted while hits are ranked.
_COUNTING = ThreadPoolExecutor(thread_name_prefix="facets")


class Snapshot:
    """Searches the index as it was at one commit. `version` is its schema's: an older one lacks some fields."""

    def __init__(self, index: tantivy.Index, vocabulary: Vocabulary, version: int) -> None:
        self._index = index
        self._schema = index.schema
        self._vectors: VectorFile | None = None
        self._copying_vectors = threading.Lock()
        self._searcher = index.searcher()
        self._vocabulary = vocabulary
        self._has_urls = version >= URLS_SINCE
        self._boost_scale = BOOST_SCALE if version >= BOOST_SCALE_SINCE else 1
        self._clauses = TantivyClauses(index.schema, self._searcher, vocabulary)
        self._relevance = Relevance(self._clauses, vocabulary.characters)
        self.categories = [name for name, _ in self._searcher.terms_with_prefix("category_names", "")]
        self._has_translations = version >= TRANSLATIONS_SINCE and bool(
            self._searcher.terms_with_prefix(TRANSLATION_KEY, "", limit=1)
        )
        self.names_for = lru_cache(_REMEMBERED_READERS)(self._names_for)

    def _names_for(self, groups: Groups) -> tuple[Sequence[str], Sequence[str]]:
        """The categories and languages of the pages that a reader may find. They decide how a query is read."""
        clauses = self._clauses
        if not (visible := self._visible_to(groups)):
            return self.categories, clauses.languages

        def is_found(query: tantivy.Query) -> bool:
            return count_matches(self._searcher, clauses.all_of([query, *visible])) > 0

        return (
            [name for name in self.categories if is_found(clauses.one_of("category_names", [name]))],
            [language for language in clauses.languages if is_found(clauses.in_language(language))],
        )

    def _visible_to(self, groups: Groups) -> list[tantivy.Query]:
        """No filter if there is nothing to hide."""
        clauses = self._clauses
        if groups is None or not self._searcher.doc_freq("labels", RESTRICTED):
            return []
        hidden = clauses.all_of([clauses.label(RESTRICTED)], (), [clauses.one_of("labels", reader_labels(groups))])
        return [clauses.fixed(clauses.all_of([], (), [hidden]), 0)]

    def search(self, search: Search, rewritten: Query) -> Results:
        clauses = self._clauses
        required = [self._relevance.matching(rewritten), *self._visible_to(search.groups)]
        if search.index is not None:
            required.append(clauses.one_of("index", [search.index]))
        if search.skipped_urls and self._has_urls:
            skipped = tantivy.Query.term_set_query(self._schema, "url", list(search.skipped_urls))
            required.append(clauses.fixed(clauses.all_of([], (), [skipped]), 0))
        if search.pages is not None:
            required.append(self._among(list(search.pages)))
        chosen = {name: self._with_values(name, values) for name, values in search.facets.items()}
        matching = clauses.all_of([*required, *chosen.values()])
        if search.similar_to:
            ranked = self._nearest(search.similar_to, page_of(search).stop, matching)
            return Results(len(ranked), self._hits(search, rewritten, ranked), {})
        facets = None if search.is_bare else _COUNTING.submit(self._facets, search, required, chosen)
        if terms := relaxed_terms(rewritten):
            counts = _COUNTING.submit(self._term_counts, terms, rewritten, [*required[1:], *chosen.values()])
            total, ranked = self._rank(search, rewritten, matching, is_relaxed=True)
            if search.sort != "date" and page_of(search).start < RESCORED_HITS:
                language = self._vocabulary.default_language
                scorer = PassageScorer(terms, counts.result(), total, language, search.shared_counts)
                first = ((score, address, self._source(address)) for score, address in ranked[:RESCORED_HITS])
                ranked = scorer.reorder(first, search.meaning) + ranked[RESCORED_HITS:]
        else:
            total, ranked = self._rank(search, rewritten, matching, is_relaxed=False)
        results = Results(total, self._hits(search, rewritten, ranked), facets.result() if facets else {})
        if search.lists_urls and self._has_urls:
            results = replace(results, urls=count_values(self._searcher, matching, "url", size=MAX_HITS).keys())
        if search.merges_translations and self._has_translations:
            listed = clauses.all_of(required) if search.open_facets else matching
            keys = count_values(self._searcher, listed, TRANSLATION_KEY, size=MAX_HITS, order={"_key": "asc"})
            results = replace(results, translation_keys=keys.keys())
        return as_relaxed(results, terms, counts.result()) if terms else results

    def _nearest(self, meaning: "Meaning", limit: int, matching: tantivy.Query) -> _Scored:
        from searchbot.backends.embedded.nearest import VectorFile  # NumPy is slow to import

        with self._copying_vectors:
            if not (vectors := self._vectors) or vectors.label != meaning.label:
                vectors = self._vectors = VectorFile(self._index, meaning)
        return vectors.nearest(
            meaning, limit, self._searcher, lambda ids: self._clauses.all_of([matching, self._among(ids)])
        )

    def _among(self, pages: list[str]) -> tantivy.Query:
        """None in an index without URLs, where the other hits could not leave them out."""
        clauses = self._clauses
        indices = [index for index, _ in self._searcher.terms_with_prefix("index", "")]
        keys = [key_of(Change(index, page, None)) for index in indices for page in pages]
        return clauses.any_of([clauses.one_of("key", keys), clauses.one_of("url", pages)] if self._has_urls else [])

    def _with_values(self, name: str, values: Sequence[str]) -> tantivy.Query:
        return self._clauses.one_of(category_field(name), [VALUE_PREFIX + value for value in values])

    def _term_counts(self, terms: SomeOf, rewritten: Query, filters: list[tantivy.Query]) -> list[int]:
        """How many of the matches have each term."""
        if binding := binding_parts(rewritten):
            filters = [self._relevance.matching(AllOf(binding)), *filters]
        queries = (self._clauses.all_of([self._relevance.term(part), *filters]) for part in terms.parts)
        return [count_matches(self._searcher, query) for query in queries]

    def _facets(
        self, search: Search, required: list[tantivy.Query], chosen: dict[str, tantivy.Query]
    ) -> dict[str, dict[str, int]]:
        clauses = self._clauses
        matching = clauses.all_of([*required, *chosen.values()])
        opened = {
            name: clauses.all_of([*required, *(choice for other, choice in chosen.items() if other != name)])
            for name in self.categories
            if search.open_facets and name in chosen
        }
        counts = count_categories(self._searcher, matching, [name for name in self.categories if name not in opened])
        for name, query in opened.items():
            counts |= count_categories(self._searcher, query, [name])
        wanted = values_to_count(search)
        for name, values in wanted.items():
            if len(counts.get(name, ())) >= MAX_FACET_VALUES:
                counts[name] |= count_named_values(self._searcher, opened.get(name, matching), name, values)
        return top_facets(counts, wanted)

    def _rank(self, search: Search, rewritten: Query, matching: tantivy.Query, is_relaxed: bool) -> tuple[int, _Scored]:
        """The total, and the hits from the first to at least the end of the page."""
        if not (page := page_of(search)):
            return count_matches(self._searcher, matching), []
        found: Any  # `count` is missing from Tantivy's stubs
        if search.sort == "date":
            found = self._searcher.search(matching, page.stop, order_by_field="date")
            return found.count, found.hits
        query = self._clauses.all_of([matching], self._relevance.bonuses(search.query, rewritten))
        query = self._relevance.for_reader(query, search.languages, is_relaxed)
        if is_relaxed:
            found = self._searcher.search(query, max(page.stop, RESCORED_HITS))
            return found.count, found.hits
        nearness = [
            self._relevance.for_reader(each, search.languages) for each in self._relevance.nearness(search.query)
        ]
        found = self._searcher.search(
            query, max(page.stop, NEARNESS_WINDOW if nearness else 0), weight_by_field=STATIC_BOOST
        )
        hits = self._rescore(found.hits[:NEARNESS_WINDOW], nearness) + found.hits[NEARNESS_WINDOW:]
        return found.count, [(score / self._boost_scale, address) for score, address in hits]

    def _hits(self, search: Search, rewritten: Query, ranked: _Scored) -> list[Hit]:
        page = page_of(search)
        snippets = Snippets(MATCH_ALL if search.is_bare else rewritten, self._vocabulary, search)
        keep = search.keep
        return [
            snippets.hit(json.loads(self._searcher.doc(address)["source"][0]), score, keep)
            if keep
            else Hit({}, "", score)
            for score, address in ranked[page.start : page.stop]
        ]

    def _source(self, address: tantivy.DocAddress) -> StoredDocument:
        source: StoredDocument = msgspec.json.decode(self._searcher.doc(address)["source"][0])
        return source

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
