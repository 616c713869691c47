"""The `Backend` interface on a cluster."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from elasticsearch import Elasticsearch

from searchbot.backends.connection import Connection
from searchbot.backends.contract import Change, IndexStats, Revision, Sample
from searchbot.backends.elastic.authorship import Authorship
from searchbot.backends.elastic.catalog import Catalog, Version
from searchbot.backends.elastic.cluster import Cluster
from searchbot.backends.elastic.mappings import mapping_for
from searchbot.backends.elastic.preflight import check_setup
from searchbot.backends.elastic.reading import refresh_whole, scan_sources, search_whole
from searchbot.backends.elastic.removal import remove_profile
from searchbot.document import StoredDocument
from searchbot.search.searcher import Results, Search
from searchbot.search.vocabulary import PLAIN, Vocabulary

if TYPE_CHECKING:
    from searchbot.backends.elastic.searcher import ElasticSearcher
    from searchbot.backends.elastic.writer import Writer


class ElasticBackend:
    """Stores and searches one profile's documents on a cluster.

    `retry_timeout` is how many seconds a call waits for a cluster that is away or busy. `check` never waits.
    """

    def __init__(
        self,
        profile: str,
        connection: Connection,
        mappings: Path,
        vocabulary: Vocabulary = PLAIN,
        *,
        retry_timeout: float = 20.0,
    ) -> None:
        self._profile = profile
        self._connection = connection
        self._mappings = mappings
        self._cluster = Cluster(connection, retry_timeout)
        self._catalog = Catalog(self._cluster, profile, vocabulary)
        self._authorship = Authorship(self._cluster, self._catalog)
        self._vocabulary = vocabulary
        self._labels: frozenset[str] = frozenset()
        self._is_refreshed = False

    @property
    def location(self) -> str:
        return self._cluster.location

    def check(self, indices: Iterable[str] = ()) -> None:
        with closing(Cluster(self._connection, retry_timeout=0)) as cluster, cluster.explaining_failures():
            check_setup(cluster, self._profile, self._mappings, sorted(set(indices)))

    def write(self, changes: Sequence[Change]) -> dict[int, str]:
        if not changes:
            return {}
        self._is_refreshed = False
        return self._writer.write(changes, self._labels)

    def refresh(self) -> None:
        if not self._is_refreshed:
            with self._cluster.explaining_failures():
                self._refresh_own()

    def index_stats(self) -> dict[str, IndexStats]:
        return {name: stats for name, stats in self._count().items() if stats.documents}

    def count_by_index(self) -> dict[str, int]:
        """Unlike `index_stats`, with the indices in which the profile has nothing left but its alias."""
        return {name: stats.documents for name, stats in self._count().items()}

    def remove_profile(self) -> None:
        with self._cluster.explaining_failures():
            remove_profile(self._cluster, self._catalog)

    def scan(self) -> Iterator[tuple[str, StoredDocument]]:
        with self._cluster.explaining_failures():
            for name in sorted(self._refresh_own()):
                yield from scan_sources(self._cluster, name, self._catalog.profile_filter)

    def outdated(self) -> list[str]:
        with self._cluster.explaining_failures():
            versions = sorted(self._catalog.own().items())
        for _, version in versions:
            self._catalog.warn_of_other_characters(version)
        return [
            name
            for name, version in versions
            if version.fingerprint != mapping_for(self._mappings, name).fingerprint
            or not self._catalog.has_own_words(version)
        ]

    def rebuild(self, index: str, documents: Iterable[Change]) -> None:
        self._is_refreshed = False
        self._writer.rebuild(index, documents, self._labels)
        self._forget_layout()

    def search(self, search: Search) -> Results:
        return self._searcher.search(search)

    def label_writes(self, labels: Collection[str]) -> None:
        self._labels = self._labels.union(labels)

    def revisions(self, writer: str, since: Mapping[str, int]) -> dict[str, Revision]:
        with self._cluster.explaining_failures():
            return {name: self._authorship.revision(name, writer, since.get(name, -1)) for name in self._catalog.own()}

    def sample(self, labels: Collection[str]) -> list[Sample]:
        with self._cluster.explaining_failures():
            return self._authorship.sample(labels)

    def overlapping_profiles(self) -> list[str]:
        with self._cluster.explaining_failures():
            return self._authorship.overlapping_profiles()

    def close(self) -> None:
        self._cluster.close()

    # A crawl never searches, and a recrawl may write nothing, so each part is imported when it is needed.
    @cached_property
    def _writer(self) -> "Writer":
        from searchbot.backends.elastic.writer import Writer

        return Writer(self._cluster, self._catalog, self._mappings)

    @cached_property
    def _searcher(self) -> "ElasticSearcher":
        from searchbot.backends.elastic.searcher import ElasticSearcher

        return ElasticSearcher(self._cluster, self._profile, self._vocabulary)

    def _count(self) -> dict[str, IndexStats]:
        body = {"size": 0, "query": self._catalog.profile_filter}

        def count(client: Elasticsearch) -> dict[str, IndexStats]:
            return {
                name: IndexStats(search_whole(client, version.index, body)["hits"]["total"]["value"], version.uuid)
                for name, version in sorted(self._refresh_own().items())
            }

        with self._cluster.explaining_failures():
            return self._cluster.call(count)

    def _forget_layout(self) -> None:
        if searcher := self.__dict__.get("_searcher"):
            searcher.forget_layout()

    def _refresh_own(self) -> dict[str, Version]:
        """Also shows what others have written. Returns the profile's indices."""
        self._forget_layout()
        if versions := self._catalog.own():
            refresh_whole(self._cluster, self._catalog.profile_alias)
        self._is_refreshed = True
        return versions
