"""searchbot's ranking as a stored search template, for those who search over REST."""

import json
import logging
from typing import Any

from elasticsearch import ApiError

from searchbot.backends.elastic.clauses import by_static_boost, rescoring
from searchbot.backends.elastic.cluster import Cluster, cause_of
from searchbot.search import relevance
from searchbot.search.fields import INDEX_ONLY

logger = logging.getLogger(__name__)

TEMPLATE_ID = "searchbot"

_NUMBERS = {"from": 0, "size": 10}


def store_template(cluster: Cluster) -> None:
    """It takes a cluster privilege, and a crawl does not need it."""
    script = {"lang": "mustache", "source": template_source()}
    try:
        cluster.call(lambda client: client.put_script(id=TEMPLATE_ID, script=script))
    except ApiError as error:
        if error.meta.status == 403:
            logger.warning(
                "The search template was not stored (%s). REST searches that use it need one crawl with the cluster "
                "privilege manage.",
                cause_of(error),
            )


def template_source() -> str:
    words = {
        "query": "{{q}}{{^q}}*{{/q}}",
        "fields": _boosted(relevance.MATCH_WEIGHTS | _stems("content")),
        "flags": "PHRASE|NOT|PREFIX|WHITESPACE",
        "default_operator": "and",
    }
    # Splitting at spaces hides synonyms of several words. This analyzer sees them, and lets no syntax match.
    runs = _match({"title": 0.1, "content": 0.1}, operator="and", analyzer="search_words_without_syntax")
    hints = {"spellings": relevance.SPELLING_WEIGHT, "line_starts": relevance.LINE_START_WEIGHT}
    matching = {"bool": {"should": [{"simple_query_string": words}, runs]}}
    bonuses = [
        _match(relevance.HINT_WEIGHTS | hints, type="most_fields"),
        _match(relevance.ORDER_WEIGHTS, type="phrase", tie_breaker=1),
        _if_all_words({"title_spellings": 1}, relevance.EXACT_TITLE_BONUS),
    ]
    # Stems take a clause for each word and language, and each round of rescoring has a clause limit of its own.
    rounds = [
        [_if_all_words({"title": 1} | _stems("title"), relevance.TITLE_BONUS), _match(_stems("title"))],
        [
            _match(_stems("headings", "link_text"), type="most_fields"),
            *(_match({"content": w}, type="phrase", slop=slop) for slop, w in relevance.NEARNESS_WEIGHTS.items()),
        ],
    ]
    body = {
        "query": by_static_boost({"bool": {"must": matching, "should": bonuses}}),
        "_source": {"excludes": INDEX_ONLY},  # Elastic Cloud Serverless stores them
        "rescore": [rescoring(clauses) for clauses in rounds],
        "highlight": {"encoder": "html", "fields": {"content": {"number_of_fragments": 1, "fragment_size": 200}}},
    }
    numbers = "".join(
        f'"{name}": {{{{{name}}}}}{{{{^{name}}}}}{default}{{{{/{name}}}}}, ' for name, default in _NUMBERS.items()
    )
    return "{" + numbers + json.dumps(body)[1:]


def _match(weights: dict[str, float], **options: Any) -> dict[str, Any]:
    return {"multi_match": {"query": "{{q}}", "fields": _boosted(weights), **options}}


def _if_all_words(weights: dict[str, float], score: float) -> dict[str, Any]:
    return {"constant_score": {"filter": _match(weights, operator="and"), "boost": score}}


def _stems(*fields: str) -> dict[str, float]:
    return {f"stems.{field}.*": relevance.STEM_WEIGHTS[field] for field in fields}


def _boosted(weights: dict[str, float]) -> list[str]:
    return [f"{name}^{weight}" for name, weight in weights.items()]
