"""Read from the cluster, never taking part of an answer for the whole."""

from typing import Any

from elasticsearch import Elasticsearch, NotFoundError

from searchbot.backends.elastic.cluster import Cluster, PartialAnswerError
from searchbot.backends.rest.conventions import is_whole


def search_whole(client: Elasticsearch, target: str, body: dict[str, Any]) -> dict[str, Any]:
    """The target was seen a moment ago, so if it is missing now, it is being replaced or deleted."""
    try:
        answer: dict[str, Any] = client.search(index=target, body={**body, "track_total_hits": True}).body
    except NotFoundError as error:
        raise PartialAnswerError(f"{target} changed during the search") from error
    if not is_whole(answer):
        raise PartialAnswerError(f"some shards of {target} do not answer")
    return answer


def refresh_whole(cluster: Cluster, target: str) -> None:
    def attempt(client: Elasticsearch) -> None:
        if client.indices.refresh(index=target, ignore_unavailable=True)["_shards"]["failed"]:
            raise PartialAnswerError(f"some shards of {target} do not answer")

    cluster.call(attempt)
