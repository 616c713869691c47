"""Answer a search from a Tantivy index."""

import json
import unicodedata
from collections.abc import Iterable
from typing import Any

import tantivy
from tantivy import Occur

from searchbot.index.backend import Hit, Results, Search
from searchbot.index.embedded.analysis import ANALYZER, strip_marks
from searchbot.index.embedded.schema import VALUE_PREFIX, category_key, count_matches
from searchbot.index.ranking import (
    FIELD_WEIGHTS,
    MAX_FACET_VALUES,
    SNIPPET_LENGTH,
    TITLE_BONUS,
    hits_wanted,
    make_hit,
    top_facets,
)
from searchbot.query.tree import AllOf, Query

_MAX_BUCKETS = 60_000  # Tantivy refuses to return more than 65,000
_EVERY_TERM = 100_000_000  # counts are exact only if no segment cuts its list short


def run_search(index: tantivy.Index, search: Search) -> Results:
    schema, searcher = index.schema, index.searcher()
    text = _translate(schema, search.query, FIELD_WEIGHTS)
    in_title = tantivy.Query.const_score_query(_translate(schema, search.query, ["title"]), TITLE_BONUS)
    filters = [(Occur.Must, tantivy.Query.const_score_query(query, 0.0)) for query in _filters(schema, search)]
    matching = tantivy.Query.boolean_query([(Occur.Must, text), *filters])
    ranked = tantivy.Query.boolean_query([(Occur.Must, matching), (Occur.Should, in_title)])

    hits: list[Hit] = []
    if limit := hits_wanted(search.limit):
        snippets = tantivy.SnippetGenerator.create(searcher, text, schema, "content")
        snippets.set_max_num_chars(SNIPPET_LENGTH)
        for score, address in searcher.search(ranked, limit, count=False).hits:
            document = json.loads(searcher.doc(address)["source"][0])
            hits.append(make_hit(document, _passage(snippets, document.get("content") or ""), score))
    names = count_values(searcher, matching, "category_names")
    facets = top_facets({name: _category_counts(searcher, matching, name) for name in names})
    return Results(count_matches(searcher, matching), hits, facets)


def count_values(searcher: tantivy.Searcher, query: tantivy.Query, field: str, **options: Any) -> dict[str, int]:
    terms = {"field": field, "size": _MAX_BUCKETS, "segment_size": _EVERY_TERM, **options}
    buckets = searcher.aggregate(query, {"values": {"terms": terms}})["values"]["buckets"]
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}


def _translate(schema: tantivy.Schema, query: Query, fields: Iterable[str]) -> tantivy.Query:
    if isinstance(query, AllOf):
        parts = [(Occur.Must, _translate(schema, part, fields)) for part in query.parts]
        return tantivy.Query.boolean_query(parts) if parts else tantivy.Query.all_query()
    terms = ANALYZER.analyze(strip_marks(query.text))
    if not terms:
        return tantivy.Query.empty_query()
    return tantivy.Query.boolean_query([(Occur.Should, _in_sequence(schema, field, terms)) for field in fields])


def _in_sequence(schema: tantivy.Schema, field: str, terms: list[str]) -> tantivy.Query:
    if len(terms) == 1:
        query = tantivy.Query.term_query(schema, field, terms[0], "freq")
    else:
        query = tantivy.Query.phrase_query(schema, field, list(terms))
    return tantivy.Query.boost_query(query, FIELD_WEIGHTS[field])


def _filters(schema: tantivy.Schema, search: Search) -> Iterable[tantivy.Query]:
    if search.index is not None:
        yield tantivy.Query.term_query(schema, "index", _encodable(search.index), "basic")
    for name, values in search.facets.items():
        terms = [VALUE_PREFIX + _encodable(value) for value in values]
        yield tantivy.Query.term_set_query(schema, _category_field(name), terms)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _category_field(name: str) -> str:
    return f"categories.{category_key(name)}"


def _category_counts(searcher: tantivy.Searcher, query: tantivy.Query, name: str) -> dict[str, int]:
    field = _category_field(name)
    counts = count_values(searcher, query, field, size=MAX_FACET_VALUES)
    if len(counts) == MAX_FACET_VALUES:
        # Tantivy cuts ties for the last places arbitrarily; Elasticsearch takes the first in the alphabet.
        rarest = min(counts.values())
        counts |= count_values(
            searcher, query, field, size=MAX_FACET_VALUES, min_doc_count=rarest, order={"_key": "asc"}
        )
    return {value.removeprefix(VALUE_PREFIX): count for value, count in counts.items()}


def _passage(snippets: tantivy.SnippetGenerator, content: str) -> str:
    # Composed text keeps its length when marks are stripped, so the passage can be shown with its accents.
    composed = unicodedata.normalize("NFC", content)
    plain = strip_marks(composed)
    fragment = snippets.snippet_from_doc(tantivy.Document(content=plain)).fragment()
    if len(plain) != len(composed):
        return fragment
    start = plain.find(fragment)
    return composed[start : start + len(fragment)]
