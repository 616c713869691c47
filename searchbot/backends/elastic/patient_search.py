"""Repeat a search that did not simply succeed: wait out a passing failure, or explain a lasting one."""

from collections.abc import Callable
from functools import partial

from elasticsearch import ApiError, Elasticsearch, NotFoundError

from searchbot.backends.connection import Connection
from searchbot.backends.elastic.catalog import Catalog
from searchbot.backends.elastic.cluster import Cluster, PartialAnswerError
from searchbot.backends.rest.line import NoAnswerError, send_json
from searchbot.backends.rest.searcher import Send
from searchbot.errors import QueryError
from searchbot.search.searcher import Results

_TOO_LARGE = ("too_many_clauses", "too_many_nested_clauses", "maxClauseCount", "max_nested_depth")


class PatientSearch:
    def __init__(self, profile: str, connection: Connection, retry_timeout: float) -> None:
        self._cluster = Cluster(connection, retry_timeout)
        self._catalog = Catalog(self._cluster, profile)

    def run(self, search: Callable[[Send], Results]) -> Results:
        def attempt(client: Elasticsearch) -> Results:
            if not self._catalog.own():
                return Results(0, [], {})
            try:
                return search(partial(send_json, client))
            except (NoAnswerError, NotFoundError) as error:
                raise PartialAnswerError(f"some shards of {self._catalog.profile_alias} do not answer") from error
            except ApiError as error:
                if any(sign in str(error.body) for sign in _TOO_LARGE):
                    raise QueryError("The search is too large for the cluster. Use fewer words or brackets.") from None
                raise

        with self._cluster.explaining_failures():
            return self._cluster.call(attempt)

    def close(self) -> None:
        self._cluster.close()
