"""Who wrote a profile's documents. Writers label them, and the engine numbers every write."""

from collections.abc import Collection
from typing import Any

from searchbot.backends.contract import Revision, Sample
from searchbot.backends.elastic.catalog import Catalog
from searchbot.backends.elastic.cluster import Cluster
from searchbot.backends.elastic.reading import search_whole

_SAMPLE_SIZE = 100


class Authorship:
    """Questions about one profile's documents that take a single search each, and read no text."""

    def __init__(self, cluster: Cluster, catalog: Catalog) -> None:
        self._cluster = cluster
        self._catalog = catalog

    def revision(self, index: str, writer: str, since: int) -> Revision:
        by_others = {"filter": {"range": {"_seq_no": {"gt": since}}}, "must_not": _labelled(writer)}
        aggregations = {"writes": {"stats": {"field": "_seq_no"}}, "others": {"filter": {"bool": by_others}}}
        body = {"size": 0, "query": self._catalog.profile_filter, "aggs": aggregations}
        found = self._search(index, body)["aggregations"]
        writes = found["writes"]
        return Revision(int(writes["max"]) if writes["count"] else -1, int(writes["sum"]), found["others"]["doc_count"])

    def sample(self, labels: Collection[str]) -> list[Sample]:
        if not self._catalog.own():
            return []
        preferences = [{"constant_score": {"filter": _labelled(label), "_name": label}} for label in labels]
        query = {"bool": {"filter": self._catalog.profile_filter, "should": preferences}}
        body = {"size": _SAMPLE_SIZE, "query": query, "_source": ["index", "url"]}
        return [
            Sample(hit["_source"]["index"], hit["_id"], hit["_source"]["url"], set(hit.get("matched_queries", ())))
            for hit in self._search(self._catalog.profile_alias, body)["hits"]["hits"]
        ]

    def overlapping_profiles(self) -> list[str]:
        found: set[str] = set()
        own = self._catalog.profile_filter
        for version in filter(self._catalog.is_shared, self._catalog.own().values()):
            query = {"function_score": {"query": own, "random_score": {}, "boost_mode": "replace"}}
            hits = self._search(version.index, {"size": _SAMPLE_SIZE, "query": query, "_source": ["url"]})["hits"]
            urls = [hit["_source"]["url"] for hit in hits["hits"]]
            same_pages = {"bool": {"filter": {"terms": {"url": urls}}, "must_not": own}}
            body = {"size": 0, "query": same_pages, "aggs": {"profiles": {"terms": {"field": "profile"}}}}
            profiles = self._search(version.index, body)["aggregations"]["profiles"]["buckets"]
            # Profiles for different parts of a site have a few pages in common, such as its home page.
            found |= {profile["key"] for profile in profiles if 2 * profile["doc_count"] >= len(urls)}
        return sorted(found)

    def _search(self, target: str, body: dict[str, Any]) -> dict[str, Any]:
        return self._cluster.call(lambda client: search_whole(client, target, body))


def _labelled(label: str) -> dict[str, Any]:
    return {"term": {"filter_labels": label}}
