"""A search's first attempt, which usually succeeds."""

from typing import Any

from elasticsearch import ApiError, Elasticsearch, TransportError

from searchbot.backends.connection import Connection
from searchbot.backends.elastic.cluster import Cluster


class NoAnswerError(Exception):
    """Anything but a whole answer. `PatientSearch` then repeats the search, waits, or explains."""


class Line:
    """Sends each request once, through the official client."""

    def __init__(self, connection: Connection) -> None:
        self._cluster = Cluster(connection, retry_timeout=0)

    def request(self, path: str, body: dict[str, Any] | None) -> Any:
        try:
            return send_json(self._cluster.client, path, body)
        except (ApiError, TransportError) as error:
            raise NoAnswerError from error

    def close(self) -> None:
        self._cluster.close()


def send_json(client: Elasticsearch, path: str, body: dict[str, Any] | None) -> Any:
    headers = {"accept": "application/json", "content-type": "application/json"}
    return client.perform_request("POST" if body else "GET", path, headers=headers, body=body).body
