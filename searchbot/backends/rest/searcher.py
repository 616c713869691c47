"""Answer one profile's searches from a cluster, usually with one request."""

import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from searchbot.backends.connection import Connection
from searchbot.backends.rest.bodies import (
    SOURCES_PER_ANSWER,
    Layout,
    read_results,
    request_body,
    score_of,
    sources_body,
)
from searchbot.backends.rest.conventions import MARK, is_whole, profile_alias, profile_filter
from searchbot.backends.rest.line import Line, NoAnswerError
from searchbot.document import StoredDocument
from searchbot.search.fields import with_empty_fields
from searchbot.search.query.tree import MATCH_ALL
from searchbot.search.rewriting import Rewriter
from searchbot.search.searcher import Hit, Results, Search
from searchbot.search.snippets import Snippets
from searchbot.search.vocabulary import PLAIN, Vocabulary

if TYPE_CHECKING:
    from searchbot.backends.elastic.patient_search import PatientSearch

Send = Callable[[str, dict[str, Any] | None], Any]

_LAYOUT_SECONDS = 1.0  # as long as the engine takes to show a new document
_LAYOUT_PARTS = ("_meta.searchbot.name", "properties.categories.properties", "properties.stems.properties.content")


class ElasticSearcher:
    def __init__(self, profile: str, connection: Connection, vocabulary: Vocabulary = PLAIN, retry_timeout: float = 20):
        self._profile = profile
        self._connection = connection
        self._vocabulary = vocabulary
        self._retry_timeout = retry_timeout
        self._rewriter = Rewriter(vocabulary)
        self._line = Line(connection)
        self._known: tuple[float, Layout] | None = None

    def search(self, search: Search) -> Results:
        try:
            return self._attempt(search, self._line.request)
        except NoAnswerError:
            return self._patient.run(lambda send: self._attempt(search, send, afresh=True))

    def forget_layout(self) -> None:
        self._known = None

    def close(self) -> None:
        self._line.close()
        if patient := self.__dict__.pop("_patient", None):
            patient.close()

    @cached_property
    def _patient(self) -> "PatientSearch":
        from searchbot.backends.elastic.patient_search import PatientSearch

        return PatientSearch(self._profile, self._connection, self._retry_timeout)

    def _attempt(self, search: Search, send: Send, afresh: bool = False) -> Results:
        known = self._known
        if afresh or not known or time.monotonic() > known[0]:
            known = self._known = time.monotonic() + _LAYOUT_SECONDS, self._read_layout(send)
        layout = known[1]
        if search.index is not None and search.index not in layout.names:
            return Results(0, [], {})
        rewritten = self._rewriter.rewrite(search.query, layout.categories)
        body = request_body(search, rewritten, profile_filter(self._profile), layout, self._vocabulary.characters)
        path = f"/{quote(search.index or profile_alias(self._profile))}/_search"

        def ask(body: dict[str, Any]) -> Any:
            if not is_whole(answer := send(path, body)):
                raise NoAnswerError
            return answer

        answer = ask(body)
        found = answer["hits"]["hits"]
        if not search.keep:
            return read_results(answer, layout, [Hit({}, "", score_of(hit, search)) for hit in found])
        snippets = Snippets(MATCH_ALL if search.is_bare else rewritten, self._vocabulary)
        sources = ((hit, hit["_source"]) for hit in found) if body["_source"] else self._fetch_sources(found, ask)
        hits = [snippets.hit(with_empty_fields(source), score_of(hit, search), search.keep) for hit, source in sources]
        return read_results(answer, layout, hits)

    def _fetch_sources(
        self, hits: list[dict[str, Any]], ask: Callable[[dict[str, Any]], Any]
    ) -> Iterator[tuple[dict[str, Any], StoredDocument]]:
        """A few at a time. A hit that was deleted meanwhile is left out."""
        for start in range(0, len(hits), SOURCES_PER_ANSWER):
            batch = hits[start : start + SOURCES_PER_ANSWER]
            copies: dict[str, dict[str, StoredDocument]] = {}
            for copy in ask(sources_body(batch, profile_filter(self._profile)))["hits"]["hits"]:
                copies.setdefault(copy["_id"], {})[copy["_index"]] = copy["_source"]
            for hit in batch:
                if by_index := copies.get(hit["_id"]):  # after a rebuild, under another index's name
                    yield hit, by_index.get(hit["_index"]) or next(iter(by_index.values()))

    def _read_layout(self, send: Send) -> Layout:
        wanted = ",".join(f"*.mappings.{part}" for part in _LAYOUT_PARTS)
        indices = send(f"/{quote(profile_alias(self._profile))}/_mapping?filter_path={wanted}", None)
        try:
            mappings = [index["mappings"] for index in indices.values()]
            names = frozenset(mapping["_meta"][MARK]["name"] for mapping in mappings)
        except (AttributeError, KeyError, TypeError):
            raise NoAnswerError from None
        if not names:
            raise NoAnswerError
        categories = {
            name
            for mapping in mappings
            for name, field in _fields_under(mapping, "categories").items()
            if field.get("type") == "keyword"
        }
        languages = {language for mapping in mappings for language in _fields_under(mapping, "stems", "content")}
        return Layout(names, sorted(categories), sorted(languages))


def _fields_under(mapping: dict[str, Any], *path: str) -> dict[str, Any]:
    fields: dict[str, Any] = mapping.get("properties", {})
    return _fields_under(fields.get(path[0], {}), *path[1:]) if path else fields
