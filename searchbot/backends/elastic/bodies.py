"""Translate a search into a request body, and the engine's answer into results."""

from dataclasses import dataclass
from typing import Any

from searchbot.backends.elastic.clauses import Clause, ElasticClauses, by_static_boost, rescoring
from searchbot.document import StoredDocument
from searchbot.search.fields import INDEX_ONLY, SECTIONS, TRANSLATION_KEY, VECTORS, with_empty_fields
from searchbot.search.passages import RESCORED_HITS
from searchbot.search.query.tree import Query, leaves, relaxed_terms
from searchbot.search.relevance import STEM_WEIGHTS, Relevance
from searchbot.search.searcher import (
    MAX_FACET_VALUES,
    MAX_HITS,
    UNDATED,
    Hit,
    Results,
    Search,
    page_of,
    top_facets,
    values_to_count,
)
from searchbot.search.vocabulary import Characters

SOURCES_PER_ANSWER = 10  # documents, of up to a few megabytes each

_VALUES_PER_SHARD = 10_000  # counts over several shards are exact up to this many values of a category
_MAX_CLAUSES = 1024  # OpenSearch's default, and the least that Elasticsearch allows
_UNSTEMMED_CLAUSES = 22  # for each word
# Sections are a stored field, or part of `_source` where the user's mappings do not name them.
_DOCUMENTS = {"_source": {"excludes": [key for key in INDEX_ONLY if key != SECTIONS]}, "stored_fields": [SECTIONS]}
_NEWEST_FIRST = [{"sort_date": {"order": "desc", "missing": "_last", "unmapped_type": "date"}}]


@dataclass(frozen=True)
class Layout:
    """What a search must know of a profile's indices."""

    names: frozenset[str]
    categories: list[str]
    languages: list[str]
    lists_translations: bool  # a project's own mappings may lack the field


def request_body(search: Search, rewritten: Query, profile: Clause, layout: Layout, characters: Characters) -> Clause:
    clauses_per_word = _UNSTEMMED_CLAUSES + (len(STEM_WEIGHTS) + 1) * len(layout.languages)  # the title counts twice
    is_lean = clauses_per_word * len(list(leaves(rewritten))) > _MAX_CLAUSES
    relevance = Relevance(ElasticClauses(layout.languages, characters), characters, is_lean)
    page = page_of(search)
    chosen = {name: {"terms": {f"categories.{name}": list(values)}} for name, values in search.facets.items()}
    late = chosen if search.open_facets else {}  # these apply after counting
    filters = [profile, *(() if late else chosen.values())]
    if search.skipped_urls:
        filters.append({"bool": {"must_not": {"terms": {"url": list(search.skipped_urls)}}}})
    if search.pages is not None:
        named = [{"ids": {"values": list(search.pages)}}, {"terms": {"url": list(search.pages)}}]
        filters.append({"bool": {"should": named}})
    terms = relaxed_terms(rewritten)
    query: Clause = {"bool": {"must": relevance.matching(rewritten), "filter": filters}}
    body: Clause = {"from": page.start, "size": len(page), "track_total_hits": True, "query": query}
    is_rescored = needs_passages(search, rewritten)
    has_sources = search.keep and len(page) <= SOURCES_PER_ANSWER and not is_rescored
    body |= _documents(search) if has_sources else {"_source": False}
    if search.similar_to:
        from searchbot.backends.elastic.nearest import by_similarity  # NumPy is slow to import

        body["query"] = by_similarity(query, search.similar_to)
    elif search.sort == "date":
        body["sort"] = _NEWEST_FIRST
    elif page:
        query["bool"]["should"] = relevance.bonuses(search.query, rewritten)
        query = body["query"] = relevance.for_reader(query, search.languages, bool(terms))
        if is_rescored:
            body |= {"from": 0, "size": max(page.stop, RESCORED_HITS)}
        elif not terms:
            body["query"] = by_static_boost(query)
            if nearness := relevance.nearness(search.query):
                body["rescore"] = rescoring([relevance.for_reader(each, search.languages) for each in nearness])
    if late:
        body["post_filter"] = {"bool": {"filter": list(late.values())}}
    # By number, because an aggregation's name cannot hold every character that a category's can.
    aggregations = body["aggs"] = {}
    wanted = values_to_count(search)
    for number, name in enumerate(() if search.is_bare else layout.categories):
        others = [choice for other, choice in late.items() if other != name]
        aggregations[f"facet_{number}"] = _within(others, _values(f"categories.{name}", MAX_FACET_VALUES))
        if values := wanted.get(name):
            aggregations[f"named_{number}"] = _within(
                others, _values(f"categories.{name}", len(values), include=values)
            )
    if terms:
        each_term = {"filters": {"filters": [relevance.term(part) for part in terms.parts]}}
        aggregations["terms"] = _within(list(late.values()), each_term)
    if search.lists_urls:
        aggregations["urls"] = _within(list(late.values()), _values("url", MAX_HITS))
    if search.merges_translations and layout.lists_translations:
        aggregations["translations"] = _values(TRANSLATION_KEY, MAX_HITS, order={"_key": "asc"})
    return body


def needs_passages(search: Search, rewritten: Query) -> bool:
    """The page holds hits whose order depends on their passages. The answer then starts at the first hit."""
    page = page_of(search)
    return bool(relaxed_terms(rewritten) and search.sort != "date" and page and page.start < RESCORED_HITS)


def sources_body(hits: list[dict[str, Any]], search: Search, profile: Clause) -> Clause:
    """Asks for the documents of hits that came without them. An id may stand in two indices while its page moves."""
    query = {"bool": {"filter": [profile, {"ids": {"values": [hit["_id"] for hit in hits]}}]}}
    return {"query": query, "size": 2 * len(hits), **_documents(search)}


def _documents(search: Search) -> Clause:
    """Vectors are doc values only, because Kibana asks for every stored field."""
    return _DOCUMENTS | {"docvalue_fields": [VECTORS]} if search.meaning else _DOCUMENTS


def document_of(hit: dict[str, Any]) -> StoredDocument:
    """With its packed sections and vectors."""
    stored = {name: values[0] for name, values in hit.get("fields", {}).items() if name in (SECTIONS, VECTORS)}
    return with_empty_fields(hit["_source"] | stored)


def score_of(hit: dict[str, Any], search: Search) -> float:
    if search.sort != "date":
        return float(hit["_score"] or 0.0)
    milliseconds = int(hit["sort"][0])
    return UNDATED if milliseconds < UNDATED else milliseconds // 1000


def read_results(answer: dict[str, Any], search: Search, layout: Layout, hits: list[Hit]) -> Results:
    counts = {
        name: {b["key"]: b["doc_count"] for kind in ("facet", "named") for b in _buckets(answer, f"{kind}_{number}")}
        for number, name in enumerate(layout.categories)
    }
    urls, keys = ([bucket["key"] for bucket in _buckets(answer, name)] for name in ("urls", "translations"))
    facets = top_facets(counts, values_to_count(search))
    return Results(answer["hits"]["total"]["value"], hits, facets, urls=urls, translation_keys=keys)


def term_counts(answer: dict[str, Any]) -> list[int]:
    """How many of a relaxed search's matches have each of its terms."""
    return [bucket["doc_count"] for bucket in _buckets(answer, "terms")]


def _values(field: str, size: int, **options: Any) -> Clause:
    return {"terms": {"field": field, "size": size, "shard_size": max(size, _VALUES_PER_SHARD), **options}}


def _within(filters: list[Clause], aggregation: Clause) -> Clause:
    return {"filter": {"bool": {"filter": filters}}, "aggs": {"values": aggregation}} if filters else aggregation


def _buckets(answer: dict[str, Any], name: str) -> list[dict[str, Any]]:
    aggregation = answer.get("aggregations", {}).get(name, {})
    return list(aggregation.get("values", aggregation).get("buckets", ()))
