"""Find the pages whose passages are most similar to a query, by a script that needs no plugin or licence."""

from searchbot.backends.elastic.clauses import Clause
from searchbot.search.fields import VECTORS, label
from searchbot.search.semantic.vectors import MIN_SIMILARITY, SCALE, START_BYTES, Meaning
from searchbot.search.vector_header import VECTOR_HEADER, VECTOR_LABEL

_HEADER_BYTES = VECTOR_HEADER * 3 // 4  # the engine has decoded the base64
_QUERY_SCALE = 10_000  # the query's numbers travel as the characters of a text, which a script reads fastest
_ZERO = 20_000
_SCRIPT = f"""
    if (doc['{VECTORS}'].size() == 0) return 0;
    def stored = doc['{VECTORS}'].value;
    byte[] bytes = stored.bytes;
    String query = params.query;
    int size = query.length(), best = 0, at = stored.offset + {_HEADER_BYTES + START_BYTES};
    for (int end = stored.offset + stored.length; at + size <= end; at += size + {START_BYTES}) {{
        int sum = 0;
        for (int i = 0; i < size; i++) sum += bytes[at + i] * (query.charAt(i) - {_ZERO});
        if (sum > best) best = sum;
    }}
    return Math.max(0, (best / {SCALE * _QUERY_SCALE}.0 - params.unrelated) / (1 - params.unrelated));
"""


def by_similarity(query: Clause, meaning: Meaning) -> Clause:
    """Scores the query's matches by their best passage, and drops those that are not similar enough."""
    numbers = "".join(chr(_ZERO + round(number * _QUERY_SCALE)) for number in meaning.vector.tolist())
    comparable = {"bool": {"filter": [query, {"term": {"filter_labels": label(VECTOR_LABEL, meaning.label)}}]}}
    script = {"source": _SCRIPT, "params": {"query": numbers, "unrelated": meaning.unrelated}}
    return {"script_score": {"query": comparable, "script": script, "min_score": MIN_SIMILARITY}}
