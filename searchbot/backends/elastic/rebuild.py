"""Replace the index behind a routed name. The old one serves until one atomic step moves its aliases."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

from elasticsearch import ApiError, TransportError

from searchbot.backends.contract import Change, RebuildRejectedError
from searchbot.backends.elastic.bulk import BulkSender
from searchbot.backends.elastic.catalog import Catalog, Version, filling_alias, new_version_name
from searchbot.backends.elastic.cluster import Cluster
from searchbot.backends.elastic.mappings import MappingFile, require_filter_labels
from searchbot.backends.elastic.reading import refresh_whole, scan_sources, search_whole
from searchbot.backends.elastic.removal import delete_index
from searchbot.errors import BackendError


class Rebuild:
    """Fills a new index and then moves the aliases to it, so that searches never fail."""

    def __init__(self, cluster: Cluster, catalog: Catalog, bulk: BulkSender, name: str) -> None:
        self._cluster = cluster
        self._catalog = catalog
        self._bulk = bulk
        self._name = name
        self._index = new_version_name(name)
        self._filling = filling_alias(self._index)
        self._vocabularies = catalog.own_vocabulary
        self._of_others = {"bool": {"must_not": catalog.profile_filter}}

    def run(self, mapping: MappingFile, documents: Iterable[Change], labels: Collection[str]) -> None:
        self._catalog.ensure(self._name, mapping)
        for leftover in self._catalog.leftovers(self._name):
            delete_index(self._cluster, leftover.index)
        if serving := self._catalog.find(self._name):
            self._vocabularies = self._catalog.vocabularies_after(serving)
        self._catalog.create(self._index, self._name, mapping, {self._filling: {}}, self._vocabularies)
        try:
            self._fill(documents, labels)
            old = self._copy_other_profiles(mapping)
        except BaseException:
            with suppress(ApiError, TransportError):
                self._cluster.client.indices.delete(index=self._index)
            raise
        self._swap(old)
        delete_index(self._cluster, old.index)

    def _fill(self, documents: Iterable[Change], labels: Collection[str] = ()) -> None:
        changes = enumerate(change._replace(index=self._filling) for change in documents)
        for position, cause in self._bulk.send(changes, self._catalog.versions(self._name), self._vocabularies, labels):
            raise RebuildRejectedError(self._name, {position: cause})

    def _copy_other_profiles(self, mapping: MappingFile) -> Version:
        """Returns the old index, with its aliases as they are at the end."""
        before = self._state_of_others()
        self._fill(self._documents_of_others(mapping))
        refresh_whole(self._cluster, self._filling)
        unchanged = self._state_of_others() == before
        if not (unchanged and (old := self._catalog.find(self._name))):
            raise BackendError(
                f"Cannot rebuild {self._name} while another profile is changing it. The old index goes on serving. "
                "Run again when the other crawl has finished."
            )
        return old

    def _documents_of_others(self, mapping: MappingFile) -> Iterator[Change]:
        for key, source in scan_sources(self._cluster, self._name, self._of_others):
            if source.get("readers"):
                require_filter_labels(mapping)
            yield Change(self._name, key, json.dumps(source).encode())

    def _state_of_others(self) -> tuple[Any, ...]:
        """Differs after any write by another profile: each raises the sum of sequence numbers or lowers the count."""
        refresh_whole(self._cluster, self._name)
        body = {"size": 0, "query": self._of_others, "aggs": {"writes": {"sum": {"field": "_seq_no"}}}}
        answer = self._cluster.call(lambda client: search_whole(client, self._name, body))
        serving = self._catalog.find(self._name)
        return serving and serving.uuid, answer["hits"]["total"], answer["aggregations"]["writes"]

    def _swap(self, old: Version) -> None:
        actions: list[dict[str, Any]] = [{"remove": {"index": self._index, "alias": self._filling}}]
        for alias, definition in old.aliases.items():
            actions.append({"remove": {"index": old.index, "alias": alias}})
            actions.append({"add": {"index": self._index, "alias": alias, **definition}})
        try:
            self._cluster.call(lambda client: client.indices.update_aliases(actions=actions))
        except ApiError:
            if not self._is_serving():  # else an attempt whose reply was lost succeeded
                raise
        if not self._is_serving():
            raise BackendError(f"{self._cluster.location} did not switch {self._name} to its new index. Run again.")

    def _is_serving(self) -> bool:
        serving = self._catalog.find(self._name)
        return serving is not None and serving.index == self._index
