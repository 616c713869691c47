"""Read from the cluster, never taking part of an answer for the whole."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from elasticsearch import ApiError, Elasticsearch, NotFoundError, TransportError

from searchbot.backends.elastic.cluster import Cluster, PartialAnswerError
from searchbot.document import StoredDocument
from searchbot.search.fields import INDEX_ONLY, with_empty_fields

_SCAN_PAGE = 200  # documents, of up to a few megabytes each
_KEEP_ALIVE = "5m"


def is_whole(answer: dict[str, Any]) -> bool:
    """Whether every shard answered a search."""
    return answer["_shards"]["successful"] == answer["_shards"]["total"] and not answer["timed_out"]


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


def scan_sources(cluster: Cluster, target: str, query: dict[str, Any]) -> Iterator[tuple[str, StoredDocument]]:
    body = {"query": query, "_source": {"excludes": INDEX_ONLY}, "size": _SCAN_PAGE, "sort": "_doc"}
    page = cluster.call(lambda client: client.search(index=target, body=body, scroll=_KEEP_ALIVE)).body
    try:
        while is_whole(page):
            if not (hits := page["hits"]["hits"]):
                return
            for hit in hits:
                yield hit["_id"], with_empty_fields(hit["_source"])
            # Not retried: asking a scroll again would skip the page that was lost.
            page = cluster.client.scroll(scroll_id=page["_scroll_id"], scroll=_KEEP_ALIVE).body
        raise PartialAnswerError(f"some shards of {target} do not answer")
    finally:
        with suppress(ApiError, TransportError):  # it takes a permission of its own, and the scroll expires anyway
            cluster.client.clear_scroll(scroll_id=page.get("_scroll_id"))
