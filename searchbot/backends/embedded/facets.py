"""Count the values of categories in a Tantivy index."""

from collections.abc import Sequence
from typing import Any

import tantivy

from searchbot.backends.embedded.schema import VALUE_PREFIX, category_key
from searchbot.search.searcher import MAX_FACET_VALUES

_MAX_BUCKETS = 60_000  # Tantivy refuses to return more than 65,000
_EVERY_TERM = 100_000_000  # counts are exact only if no segment cuts its list short
_CATEGORIES_AT_ONCE = _MAX_BUCKETS // MAX_FACET_VALUES


def category_field(name: str) -> str:
    return f"categories.{category_key(name)}"


def count_values(searcher: tantivy.Searcher, query: tantivy.Query, field: str, **options: Any) -> dict[str, int]:
    return _count(searcher, query, [field], **options)[field]


def count_categories(
    searcher: tantivy.Searcher, query: tantivy.Query, names: Sequence[str]
) -> dict[str, dict[str, int]]:
    fields = list(map(category_field, names))
    by_field: dict[str, dict[str, int]] = {}
    for start in range(0, len(fields), _CATEGORIES_AT_ONCE):
        by_field |= _count(searcher, query, fields[start : start + _CATEGORIES_AT_ONCE], size=MAX_FACET_VALUES)
    for field, counts in by_field.items():
        if len(counts) == MAX_FACET_VALUES:
            # Tantivy cuts ties for the last places arbitrarily; Elasticsearch takes the first in the alphabet.
            rarest = min(counts.values())
            counts |= count_values(
                searcher, query, field, size=MAX_FACET_VALUES, min_doc_count=rarest, order={"_key": "asc"}
            )
    return {
        name: {value.removeprefix(VALUE_PREFIX): count for value, count in by_field[field].items()}
        for name, field in zip(names, fields, strict=True)
    }


def count_named_values(
    searcher: tantivy.Searcher, query: tantivy.Query, name: str, values: Sequence[str]
) -> dict[str, int]:
    include = [VALUE_PREFIX + value.encode(errors="replace").decode() for value in values]
    counts = count_values(searcher, query, category_field(name), include=include)
    return {value.removeprefix(VALUE_PREFIX): count for value, count in counts.items()}


def _count(
    searcher: tantivy.Searcher, query: tantivy.Query, fields: Sequence[str], **options: Any
) -> dict[str, dict[str, int]]:
    terms = {"size": _MAX_BUCKETS, "segment_size": _EVERY_TERM, **options}
    answer = searcher.aggregate(query, {field: {"terms": {"field": field, **terms}} for field in fields})
    return {field: {bucket["key"]: bucket["doc_count"] for bucket in answer[field]["buckets"]} for field in fields}
