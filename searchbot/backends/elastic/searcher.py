"""Answer one profile's searches from a cluster, usually with one request."""

import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple
from urllib.parse import quote

from elasticsearch import ApiError, NotFoundError, TransportError

from searchbot.backends.elastic.bodies import (
    SOURCES_PER_ANSWER,
    Layout,
    document_of,
    needs_passages,
    read_results,
    request_body,
    score_of,
    sources_body,
    term_counts,
)
from searchbot.backends.elastic.catalog import MARK, Catalog
from searchbot.backends.elastic.clauses import IS_RESTRICTED, Clause, visible_to
from searchbot.backends.elastic.cluster import Cluster, PartialAnswerError
from searchbot.backends.elastic.reading import is_whole
from searchbot.document import StoredDocument
from searchbot.errors import BackendError, QueryError
from searchbot.search.fields import TRANSLATION_KEY
from searchbot.search.passages import RESCORED_HITS, PassageScorer
from searchbot.search.query.tree import MATCH_ALL, Query, relaxed_terms
from searchbot.search.questions import as_relaxed
from searchbot.search.rewriting import Rewriter
from searchbot.search.searcher import Groups, Hit, Results, Search, page_of
from searchbot.search.snippets import Snippets
from searchbot.search.vocabulary import PLAIN, Vocabulary

_TOO_LARGE = ("too_many_clauses", "too_many_nested_clauses", "maxClauseCount", "max_nested_depth")
# Otherwise each index judges by itself how rare a word is, and pages that were routed together by subject rank last.
_SHARED_STATISTICS = "?search_type=dfs_query_then_fetch"
_LAYOUT_SECONDS = 1.0  # as long as the engine takes to show a new document
_LAYOUT_PARTS = (
    "_meta.searchbot.name",
    "properties.categories.properties",
    "properties.stems.properties.content",
    f"properties.{TRANSLATION_KEY}",
)


class _Known(NamedTuple):
    until: float
    layout: Layout
    names_for: Callable[[Groups], tuple[list[str], list[str]]]


class ElasticSearcher:
    """Searches one profile's indices. It remembers their layout for a moment, which saves a request."""

    def __init__(self, cluster: Cluster, profile: str, vocabulary: Vocabulary = PLAIN) -> None:
        self._cluster = cluster
        self._catalog = Catalog(cluster, profile)
        self._vocabulary = vocabulary
        self._rewriter = Rewriter(vocabulary)
        self._known: _Known | None = None

    def search(self, search: Search) -> Results:
        try:
            return self._attempt(search)
        except (ApiError, TransportError):
            with self._cluster.explaining_failures():
                return self._cluster.call(lambda _: self._retry(search))

    def forget_layout(self) -> None:
        self._known = None

    def close(self) -> None:
        self._cluster.close()

    def _retry(self, search: Search) -> Results:
        """After a failure, looks at the indices again: they may have been replaced, or never have been created."""
        if not self._catalog.own():
            return Results(0, [], {})
        try:
            return self._attempt(search, afresh=True)
        except NotFoundError as error:
            raise self._partial_answer() from error
        except ApiError as error:
            if any(sign in str(error.body) for sign in _TOO_LARGE):
                raise QueryError("The search is too large for the cluster. Use fewer words or brackets.") from None
            raise

    def _attempt(self, search: Search, afresh: bool = False) -> Results:
        known = self._known
        if afresh or not known or time.monotonic() > known.until:
            layout = self._read_layout()
            names_for = cache(partial(self._names_for, layout))
            known = self._known = _Known(time.monotonic() + _LAYOUT_SECONDS, layout, names_for)
        layout = known.layout
        if search.index is not None and search.index not in layout.names:
            return Results(0, [], {})
        scope = self._scope(search.groups)
        rewritten = self._rewriter.query_for(search, *known.names_for(search.groups))
        body = request_body(search, rewritten, scope, layout, self._vocabulary.characters)
        path = f"/{quote(search.index or self._catalog.profile_alias)}/_search"

        def ask(body: dict[str, Any], options: str = "") -> Any:
            if not is_whole(answer := self._send(path + options, body)):
                raise self._partial_answer()
            return answer

        merges_scores = len(layout.names) > 1 and not search.index and search.sort != "date" and page_of(search)
        answer = ask(body, _SHARED_STATISTICS if merges_scores else "")
        found = answer["hits"]["hits"]
        terms = relaxed_terms(rewritten)
        if terms and needs_passages(search, rewritten):
            total, page = answer["hits"]["total"]["value"], page_of(search)
            language = self._vocabulary.default_language
            scorer = PassageScorer(terms, term_counts(answer), total, language, search.shared_counts)
            first = (
                (hit["_score"], hit, source) for hit, source in self._fetch_sources(found[:RESCORED_HITS], search, ask)
            )
            rescored = [hit | {"_score": score} for score, hit in scorer.reorder(first, search.meaning)]
            found = [*rescored, *found[RESCORED_HITS:]][page.start : page.stop]
        results = read_results(answer, search, layout, self._hits(search, rewritten, found, ask))
        return as_relaxed(results, terms, term_counts(answer)) if terms else results

    def _hits(
        self, search: Search, rewritten: Query, found: list[dict[str, Any]], ask: Callable[[dict[str, Any]], Any]
    ) -> list[Hit]:
        if not search.keep:
            return [Hit({}, "", score_of(hit, search)) for hit in found]
        snippets = Snippets(MATCH_ALL if search.is_bare else rewritten, self._vocabulary, search)
        has_sources = all("_source" in hit for hit in found)
        sources = ((hit, document_of(hit)) for hit in found) if has_sources else self._fetch_sources(found, search, ask)
        return [snippets.hit(_allowed(source, search), score_of(hit, search), search.keep) for hit, source in sources]

    def _fetch_sources(
        self, hits: list[dict[str, Any]], search: Search, ask: Callable[[dict[str, Any]], Any]
    ) -> Iterator[tuple[dict[str, Any], StoredDocument]]:
        """A few at a time. A hit that was deleted meanwhile is left out."""
        for start in range(0, len(hits), SOURCES_PER_ANSWER):
            batch = hits[start : start + SOURCES_PER_ANSWER]
            copies: dict[str, dict[str, StoredDocument]] = {}
            for copy in ask(sources_body(batch, search, self._scope(search.groups)))["hits"]["hits"]:
                copies.setdefault(copy["_id"], {})[copy["_index"]] = document_of(copy)
            for hit in batch:
                if by_index := copies.get(hit["_id"]):  # after a rebuild, under another index's name
                    yield hit, by_index.get(hit["_index"]) or next(iter(by_index.values()))

    def _scope(self, groups: Groups) -> Clause:
        return {"bool": {"filter": [self._catalog.profile_filter, visible_to(groups)]}}

    def _names_for(self, layout: Layout, groups: Groups) -> tuple[list[str], list[str]]:
        """The categories and languages of the pages that a reader may find. They decide how a query is read."""
        path = f"/{quote(self._catalog.profile_alias)}/_search"
        any_restricted = {"size": 0, "track_total_hits": 1, "query": IS_RESTRICTED}
        if groups is None or not self._send(path, any_restricted)["hits"]["total"]["value"]:
            return layout.categories, layout.languages
        names = {"categories": layout.categories, "stems.content": layout.languages}
        having = {
            f"{field}.{name}": {"exists": {"field": f"{field}.{name}"}} for field in names for name in names[field]
        }
        body = {"size": 0, "query": self._scope(groups), "aggs": {"having": {"filters": {"filters": having}}}}
        counts = self._send(path, body)["aggregations"]["having"]["buckets"]
        categories, languages = ([n for n in names[field] if counts[f"{field}.{n}"]["doc_count"]] for field in names)
        return categories, languages

    def _read_layout(self) -> Layout:
        wanted = ",".join(f"*.mappings.{part}" for part in _LAYOUT_PARTS)
        indices = self._send(f"/{quote(self._catalog.profile_alias)}/_mapping?filter_path={wanted}", None)
        try:
            mappings = [index["mappings"] for index in indices.values()]
            names = frozenset(mapping["_meta"][MARK]["name"] for mapping in mappings)
        except (AttributeError, KeyError, TypeError):
            raise self._partial_answer() from None
        if not names:
            raise self._partial_answer()
        categories = {
            name
            for mapping in mappings
            for name, field in _fields_under(mapping, "categories").items()
            if field.get("type") == "keyword"
        }
        languages = {language for mapping in mappings for language in _fields_under(mapping, "stems", "content")}
        key_types = {_fields_under(mapping).get(TRANSLATION_KEY, {}).get("type") for mapping in mappings} - {None}
        return Layout(names, sorted(categories), sorted(languages), key_types == {"keyword"})

    def _send(self, path: str, body: dict[str, Any] | None) -> Any:
        headers = {"accept": "application/json", "content-type": "application/json"}
        return self._cluster.client.perform_request("POST" if body else "GET", path, headers=headers, body=body).body

    def _partial_answer(self) -> PartialAnswerError:
        return PartialAnswerError(f"some shards of {self._catalog.profile_alias} do not answer")


def _allowed(document: StoredDocument, search: Search) -> StoredDocument:
    """When 0.2.0 rebuilds a shared index, its copies keep their readers only in `_source`, where no filter looks."""
    readers = document.get("readers")
    if search.groups is not None and readers and isinstance(readers, list) and search.groups.isdisjoint(readers):
        raise BackendError(
            f"The index {document.get('index')} no longer hides restricted pages, as something else has rewritten "
            "them. Upgrade every searchbot that writes to it, and run searchbot apply."
        )
    return document


def _fields_under(mapping: dict[str, Any], *path: str) -> dict[str, Any]:
    fields: dict[str, Any] = mapping.get("properties", {})
    return _fields_under(fields.get(path[0], {}), *path[1:]) if path else fields
