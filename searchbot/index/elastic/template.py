"""searchbot's ranking as a stored search template, for those who search over REST."""

import json
from contextlib import suppress
from typing import Any

from elasticsearch import ApiError

from searchbot.index import relevance
from searchbot.index.elastic.cluster import Cluster
from searchbot.index.rest.clauses import by_standing

TEMPLATE_ID = "searchbot"

_NUMBERS = {"from": 0, "size": 10}


def store_template(cluster: Cluster) -> None:
    """It takes a cluster privilege, and a crawl does not need it."""
    script = {"lang": "mustache", "source": template_source()}
    with suppress(ApiError):
        cluster.call(lambda client: client.put_script(id=TEMPLATE_ID, script=script))


def template_source() -> str:
    stems = {f"stems.{field}.*": weight for field, weight in relevance.STEM_WEIGHTS.items()}
    matching = {**relevance.MATCH_WEIGHTS, **stems}
    scoring = {
        **matching,
        **relevance.HINT_WEIGHTS,
    }
    scoring |= {"spellings": relevance.SPELLING_WEIGHT, "line_starts": relevance.LINE_START_WEIGHT}
    # Only quotation marks are syntax. Splitting at spaces would hide synonyms of several words from the analyzer.
    words = {"query": "{{q}}", "fields": list(matching), "flags": "PHRASE", "default_operator": "and"}
    bonuses = [
        {
            "constant_score": {
                "filter": _match({"title": 1, "stems.title.*": 1}, operator="and"),
                "boost": relevance.TITLE_BONUS,
            }
        },
        _match(scoring, type="most_fields"),
        _match(relevance.ORDER_WEIGHTS, type="phrase", tie_breaker=1),
        *(_match({"content": w}, type="phrase", slop=slop) for slop, w in relevance.NEARNESS_WEIGHTS.items()),
    ]
    body = {
        "query": by_standing({"bool": {"filter": {"simple_query_string": words}, "should": bonuses}}),
        "highlight": {"encoder": "html", "fields": {"content": {"number_of_fragments": 1, "fragment_size": 200}}},
    }
    numbers = "".join(
        f'"{name}": {{{{{name}}}}}{{{{^{name}}}}}{default}{{{{/{name}}}}}, ' for name, default in _NUMBERS.items()
    )
    return "{" + numbers + json.dumps(body)[1:]


def _match(weights: dict[str, float], **options: Any) -> dict[str, Any]:
    return {"multi_match": {"query": "{{q}}", "fields": [f"{name}^{w}" for name, w in weights.items()], **options}}
