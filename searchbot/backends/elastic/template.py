"""searchbot's ranking as a stored search template, for those who search over REST."""

import json
import logging
from typing import Any

from elasticsearch import ApiError

from searchbot.backends.elastic.clauses import Clause, by_static_boost, rescoring
from searchbot.backends.elastic.cluster import Cluster, cause_of
from searchbot.search import relevance
from searchbot.search.fields import INDEX_ONLY
from searchbot.search.searcher import MAX_FACET_VALUES

logger = logging.getLogger(__name__)

TEMPLATE_ID = "searchbot"

_NUMBERS = {"from": 0, "size": 10}
# Mustache cannot leave out a list's last comma, so each list ends with an entry of its own.
_FILTERS = (
    '[{{#filters}}{"terms": {"categories.{{name}}": {{#toJson}}values{{/toJson}} } }, {{/filters}}{"match_all": {} }]'
)
_FACETS = (
    '"aggs": { {{#facets}}"{{.}}": {"terms": {"field": "categories.{{.}}", "size": SIZE} }, {{/facets}}'
    '"_index": {"terms": {"field": "index", "size": SIZE} } }, '
).replace("SIZE", str(MAX_FACET_VALUES))
_QUESTION_WEIGHTS = {"title": 0.02, "content": 1.0, "stems.content.*": 0.5}
_QUESTION_RESCORING = {"stems.title.*": 0.1, "stems.headings.*": 0.1}
_QUESTION_WINDOW = 100
_PARTS = {"content_parts": 0.02}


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
    """A template cannot branch on its text, so `_if` switches clauses on and off, and the engine drops the others."""
    keywords, keyword_rounds = _for_keywords()
    question, question_round = _for_questions()
    is_question = _if("if_question")
    # The engine drops a clause only for `must_not` of everything. If it did not, long searches would be too large.
    if_question = {"filter": is_question, "must_not": _if("if_keywords")}
    branches = [
        {"bool": {"must": keywords, "must_not": is_question}},
        {"bool": {"must": question, **if_question}},
    ]
    rounds = [rescoring([{"bool": {"should": clauses, "must_not": is_question}}]) for clauses in keyword_rounds]
    rescored = {"bool": {"should": question_round, **if_question}}
    body = {
        "query": {"bool": {"must": _for_reader({"bool": {"should": branches}}), "filter": "FILTERS"}},
        "_source": {"excludes": INDEX_ONLY},  # Elastic Cloud Serverless stores them
        "rescore": [*rounds, {"window_size": _QUESTION_WINDOW, "query": {"rescore_query": rescored}}],
        "highlight": {"encoder": "html", "fields": {"content": {"number_of_fragments": 1, "fragment_size": 200}}},
    }
    numbers = "".join(
        f'"{name}": {{{{{name}}}}}{{{{^{name}}}}}{default}{{{{/{name}}}}}, ' for name, default in _NUMBERS.items()
    )
    return "{" + numbers + _FACETS + json.dumps(body)[1:].replace('"FILTERS"', _FILTERS)


def _for_keywords() -> tuple[Clause, list[list[Clause]]]:
    """The query, and the clauses of each round of rescoring."""
    words = {
        "query": "{{q}}{{^q}}*{{/q}}",
        "fields": _boosted(relevance.MATCH_WEIGHTS | _stems("content") | _PARTS),
        "flags": "PHRASE|NOT|PREFIX|WHITESPACE",
        "default_operator": "and",
    }
    # Splitting at spaces hides synonyms of several words. This analyzer sees them, and lets no syntax match.
    runs = _match({"title": 0.1, "content": 0.1}, operator="and", analyzer="search_words_without_syntax")
    hints = {"spellings": relevance.SPELLING_WEIGHT, "line_starts": relevance.LINE_START_WEIGHT}
    corrected = {"bool": {"must": _nearest_words(operator="and"), "filter": _if("if_correctable")}}
    matching = {"bool": {"should": [{"simple_query_string": words}, runs, corrected]}}
    bonuses = [
        _match(relevance.HINT_WEIGHTS | hints, type="most_fields"),
        _match(relevance.ORDER_WEIGHTS, type="phrase", tie_breaker=1),
        _if_all_words({"title_spellings": 1}, relevance.EXACT_TITLE_BONUS),
        _if_named(),
    ]
    # Stems take a clause for each word and language, and each round of rescoring has a clause limit of its own.
    rounds = [
        [_if_all_words({"title": 1} | _stems("title"), relevance.TITLE_BONUS), _match(_stems("title"))],
        [
            _match(_stems("headings", "link_text"), type="most_fields"),
            *(_match({"content": w}, type="phrase", slop=slop) for slop, w in relevance.NEARNESS_WEIGHTS.items()),
        ],
    ]
    return by_static_boost({"bool": {"must": matching, "should": bonuses}}), rounds


def _for_questions() -> tuple[Clause, list[Clause]]:
    """Any word matches. The engine cannot score passages, so the words' rarity has to do."""
    words = _match(_QUESTION_WEIGHTS, type="most_fields")
    return {"bool": {"must": words, "should": _if_named()}}, [_match(_QUESTION_RESCORING, type="most_fields")]


def _for_reader(query: Clause) -> Clause:
    others = {"bool": {"filter": {"exists": {"field": "language"}}, "must_not": {"term": {"language": "{{lang}}"}}}}
    weight = f"{{{{#lang}}}}{relevance.OTHER_LANGUAGE_WEIGHT**2}{{{{/lang}}}}{{{{^lang}}}}1{{{{/lang}}}}"
    return {"boosting": {"positive": query, "negative": others, "negative_boost": weight}}


def _nearest_words(**options: Any) -> Clause:
    """With one expansion, a word that the index holds stands for itself, and only an unknown one for its nearest."""
    return _match({"spellings": 1}, fuzziness="AUTO:4,8", max_expansions=1, prefix_length=1, **options)


def _if(field: str) -> Clause:
    """Matches every page if the field's analyzer leaves nothing of the text, and else none: the field is empty.

    An index whose mappings lack the field matches nothing either, so it is searched by keywords alone.
    """
    return {"match": {field: {"query": "{{q}}{{^q}}*{{/q}}{{#exact}}*{{/exact}}", "zero_terms_query": "all"}}}


def _if_named() -> Clause:
    name = {"term": {"filter_labels": {"value": "name:{{q}}", "case_insensitive": True}}}
    return {"constant_score": {"filter": name, "boost": relevance.NAME_BONUS + relevance.STEMMED_NAME_BONUS}}


def _match(weights: dict[str, float], **options: Any) -> dict[str, Any]:
    return {"multi_match": {"query": "{{q}}", "fields": _boosted(weights), **options}}


def _if_all_words(weights: dict[str, float], score: float) -> dict[str, Any]:
    return {"constant_score": {"filter": _match(weights, operator="and"), "boost": score}}


def _stems(*fields: str) -> dict[str, float]:
    return {f"stems.{field}.*": relevance.STEM_WEIGHTS[field] for field in fields}


def _boosted(weights: dict[str, float]) -> list[str]:
    return [f"{name}^{weight}" for name, weight in weights.items()]
