"""The parts of a ranking in Elasticsearch's query language."""

from collections.abc import Sequence
from typing import Any

from searchbot.search.analysis import terms_of
from searchbot.search.fields import RESTRICTED, STATIC_BOOST, reader_labels
from searchbot.search.query.tree import Period
from searchbot.search.relevance import NEARNESS_WINDOW
from searchbot.search.searcher import MAX_PREFIX_WORDS, Groups
from searchbot.search.vocabulary import Characters

Clause = dict[str, Any]

# An edit over REST drops the labels, which are not in `_source`. Then no reader finds the page until the next run.
IS_RESTRICTED: Clause = {
    "bool": {"should": [{"term": {"filter_labels": RESTRICTED}}, {"exists": {"field": "readers"}}]}
}
_NOTHING: Clause = {"match_none": {}}


class ElasticClauses:
    """Builds the clauses of a ranking as JSON. `languages` are those whose stems the indices hold."""

    def __init__(self, languages: Sequence[str], characters: Characters) -> None:
        self.languages = languages
        self._characters = characters

    def all_of(
        self, required: Sequence[Clause], optional: Sequence[Clause] = (), excluded: Sequence[Clause] = ()
    ) -> Clause:
        if len(required) == 1 and not (optional or excluded):
            return required[0]
        groups = {"must": required or [{"match_all": {}}], "should": optional, "must_not": excluded}
        return {"bool": {occurrence: parts for occurrence, parts in groups.items() if parts}}

    def any_of(self, choices: Sequence[Clause]) -> Clause:
        return {"bool": {"should": choices}} if choices else _NOTHING

    def weighted(self, clause: Clause, weight: float) -> Clause:
        ((kind, options),) = clause.items()
        if kind in ("bool", "multi_match", "constant_score"):
            return {kind: {**options, "boost": weight * options.get("boost", 1)}}
        return {"bool": {"must": clause, "boost": weight}}

    def fixed(self, clause: Clause, score: float) -> Clause:
        return {"constant_score": {"filter": clause, "boost": score}}

    def demoted(self, clause: Clause, unwanted: Clause, weight: float) -> Clause:
        return {"boosting": {"positive": clause, "negative": unwanted, "negative_boost": weight}}

    def sequence(self, field: str, text: str, slop: int = 0) -> Clause:
        # A phrase is analysed without the index's synonyms and stop words, which may be another profile's.
        return {"multi_match": {"type": "phrase", "query": text, "fields": [field], "slop": slop}}

    def forms(self, field: str, word: str) -> Clause:
        fields = [f"stems.{field}.{language}" for language in self.languages]
        return {"multi_match": {"query": word, "fields": fields}} if fields else _NOTHING

    def spelling(self, word: str) -> Clause:
        return {"multi_match": {"query": word, "fields": ["spellings"], "operator": "and"}}

    def title_spelling(self, text: str) -> Clause:
        return {"multi_match": {"query": text, "fields": ["title_spellings"], "operator": "and"}}

    def line_start(self, word: str) -> Clause:
        return {"multi_match": {"query": word, "fields": ["line_starts"], "operator": "and"}}

    def prefix(self, field: str, text: str) -> Clause:
        terms = terms_of(text, self._characters)
        if len(terms) == 1:
            return {"prefix": {field: terms[0]}}
        return {
            "match_phrase_prefix": {
                field: {"query": " ".join(terms), "analyzer": "phrases", "max_expansions": MAX_PREFIX_WORDS}
            }
        }

    def similar(self, field: str, term: str, edits: int) -> Clause:
        return {"fuzzy": {field: {"value": term, "fuzziness": edits, "rewrite": "constant_score"}}}

    def part(self, field: str, pattern: str) -> Clause:
        return {"regexp": {field: {"value": pattern, "flags": "NONE"}}}

    def label(self, label: str) -> Clause:
        return _unscored({"term": {"filter_labels": label}})

    def label_prefix(self, start: str) -> Clause:
        return _unscored({"prefix": {"filter_labels": start}})

    def period(self, period: Period) -> Clause:
        field = "sort_date" if period.field == "date" else period.field
        bounds = {name: at.isoformat() for name, at in (("gte", period.start), ("lt", period.end)) if at}
        return _unscored({"range": {field: bounds}} if bounds else {"exists": {"field": field}})


def visible_to(groups: Groups) -> Clause:
    if groups is None:
        return {"match_all": {}}
    hidden = {"filter": IS_RESTRICTED, "must_not": {"terms": {"filter_labels": reader_labels(groups)}}}
    return {"bool": {"must_not": {"bool": hidden}}}


def by_static_boost(query: Clause) -> Clause:
    return {"function_score": {"query": query, "field_value_factor": {"field": STATIC_BOOST, "missing": 1}}}


def rescoring(bonuses: Sequence[Clause]) -> Clause:
    return {"window_size": NEARNESS_WINDOW, "query": {"rescore_query": by_static_boost({"bool": {"should": bonuses}})}}


def _unscored(clause: Clause) -> Clause:
    return {"bool": {"filter": clause}}
