"""Read every document of an index."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from elasticsearch import ApiError, TransportError

from searchbot.backends.elastic.cluster import Cluster, PartialAnswerError
from searchbot.backends.rest.conventions import is_whole
from searchbot.search.fields import INDEX_ONLY, with_empty_fields

_SCAN_PAGE = 200  # documents, of up to a few megabytes each
_KEEP_ALIVE = "5m"


def scan_sources(cluster: Cluster, target: str, query: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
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
