"""Translate a search into a request body, and the engine's answer into results."""

from collections.abc import Iterable, Sequence
from typing import Any

from searchbot.index.backend import Results, Search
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

_VALUES_PER_SHARD = 10_000  # counts over several shards are exact up to this many values of a category
_PASSAGE = {"pre_tags": [""], "post_tags": [""], "number_of_fragments": 1, "fragment_size": SNIPPET_LENGTH}


def request_body(search: Search, profile_filter: dict[str, Any], categories: Sequence[str]) -> dict[str, Any]:
    chosen = [{"terms": {f"categories.{name}": list(values)}} for name, values in search.facets.items()]
    in_title = {"constant_score": {"filter": _translate(search.query, ["title"]), "boost": TITLE_BONUS}}
    text = _translate(search.query, FIELD_WEIGHTS)
    facet = {"size": MAX_FACET_VALUES, "shard_size": _VALUES_PER_SHARD}
    return {
        "size": hits_wanted(search.limit),
        "query": {"bool": {"must": text, "should": in_title, "filter": [profile_filter, *chosen]}},
        "highlight": {"fields": {"content": _PASSAGE}},
        # By number, because an aggregation's name cannot hold every character that a category's can.
        "aggs": {
            str(number): {"terms": {"field": f"categories.{name}", **facet}} for number, name in enumerate(categories)
        },
    }


def read_results(answer: dict[str, Any], categories: Sequence[str]) -> Results:
    hits = [
        make_hit(hit["_source"], " ".join(hit.get("highlight", {}).get("content", [])), hit["_score"])
        for hit in answer["hits"]["hits"]
    ]
    counts = {
        categories[int(number)]: {bucket["key"]: bucket["doc_count"] for bucket in facet["buckets"]}
        for number, facet in answer.get("aggregations", {}).items()
    }
    return Results(answer["hits"]["total"]["value"], hits, top_facets(counts))


def _translate(query: Query, fields: Iterable[str]) -> dict[str, Any]:
    if isinstance(query, AllOf):
        return {"bool": {"must": [_translate(part, fields) for part in query.parts]}}
    phrases = [{"match_phrase": {field: {"query": query.text, "boost": FIELD_WEIGHTS[field]}}} for field in fields]
    return {"bool": {"should": phrases}}
