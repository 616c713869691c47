"""The `Backend` interface on a cluster."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from elasticsearch import Elasticsearch

from searchbot.index.backend import Change, Document, Holding, Results, Search
from searchbot.index.connection import Connection
from searchbot.index.elastic.bulk import BulkSender
from searchbot.index.elastic.catalog import Catalog, NameUnusableError
from searchbot.index.elastic.cluster import Cluster
from searchbot.index.elastic.mappings import mapping_for
from searchbot.index.elastic.preflight import check_setup
from searchbot.index.elastic.reading import refresh_whole, scan_sources, search_whole
from searchbot.index.elastic.rebuild import Rebuild
from searchbot.index.elastic.searching import read_results, request_body


class ElasticBackend:
    """`patience` is how many seconds a call waits for a cluster that is away or busy. `check` never waits."""

    def __init__(self, profile: str, connection: Connection, mappings: Path, *, patience: float = 20.0) -> None:
        self._profile = profile
        self._connection = connection
        self._mappings = mappings
        self._cluster = Cluster(connection, patience)
        self._catalog = Catalog(self._cluster, profile)
        self._bulk = BulkSender(self._cluster)

    @property
    def location(self) -> str:
        return self._cluster.location

    def check(self, indices: Iterable[str] = ()) -> None:
        with closing(Cluster(self._connection, patience=0)) as cluster, cluster.explaining_failures():
            check_setup(cluster, self._profile, self._mappings, sorted(set(indices)))

    def write(self, changes: Sequence[Change]) -> dict[int, str]:
        if not changes:
            return {}
        # Only a document's last change is sent, and its outcome counts for the earlier ones.
        last = {(change.index, change.id): position for position, change in enumerate(changes)}
        final = {position: changes[position] for position in last.values()}
        with self._cluster.explaining_failures():
            writable, refusals = self._prepare_indices(final.values())
            causes = dict(self._bulk.send(entry for entry in final.items() if entry[1].index in writable))
        return {
            position: cause
            for position, change in enumerate(changes)
            if (cause := refusals.get(change.index) or causes.get(last[change.index, change.id]))
        }

    def refresh(self) -> None:
        with self._cluster.explaining_failures():
            if self._catalog.own():
                refresh_whole(self._cluster, self._catalog.profile_alias)

    def holdings(self) -> dict[str, Holding]:
        self.refresh()
        body = {"size": 0, "query": self._catalog.profile_filter}

        def count(client: Elasticsearch) -> dict[str, Holding]:
            return {
                name: Holding(documents, version.uuid)
                for name, version in sorted(self._catalog.own().items())
                if (documents := search_whole(client, version.index, body)["hits"]["total"]["value"])
            }

        with self._cluster.explaining_failures():
            return self._cluster.call(count)

    def scan(self) -> Iterator[tuple[str, Document]]:
        self.refresh()
        with self._cluster.explaining_failures():
            for name in sorted(self._catalog.own()):
                yield from scan_sources(self._cluster, name, self._catalog.profile_filter)

    def outdated(self) -> list[str]:
        with self._cluster.explaining_failures():
            return [
                name
                for name, version in sorted(self._catalog.own().items())
                if version.fingerprint != mapping_for(self._mappings, name).fingerprint
            ]

    def rebuild(self, index: str, documents: Iterable[Change]) -> None:
        with self._cluster.explaining_failures():
            self._catalog.own()  # raises if the profile's alias is taken
            Rebuild(self._cluster, self._catalog, self._bulk, index).run(mapping_for(self._mappings, index), documents)

    def search(self, search: Search) -> Results:
        def attempt(client: Elasticsearch) -> Results:
            versions = [version for name, version in self._catalog.own().items() if search.index in (None, name)]
            if not versions:
                return Results(0, [], {})
            categories = sorted({category for version in versions for category in version.categories})
            body = request_body(search, self._catalog.profile_filter, categories)
            return read_results(search_whole(client, search.index or self._catalog.profile_alias, body), categories)

        with self._cluster.explaining_failures():
            return self._cluster.call(attempt)

    def close(self) -> None:
        self._cluster.close()

    def _prepare_indices(self, changes: Iterable[Change]) -> tuple[set[str], dict[str, str]]:
        """The names that can be written to, and why others cannot. Asked afresh, as indices can vanish mid-crawl."""
        gains_documents: dict[str, bool] = {}
        for change in changes:
            gains_documents[change.index] = gains_documents.get(change.index) or change.source is not None
        writable = set(self._catalog.own())
        refusals = {}
        for name in sorted(gains_documents.keys() - writable):
            try:
                if self._catalog.find(name) or gains_documents[name]:
                    self._catalog.ensure(name, mapping_for(self._mappings, name))
                    writable.add(name)
            except NameUnusableError as error:
                refusals[name] = str(error)
        return writable, refusals
