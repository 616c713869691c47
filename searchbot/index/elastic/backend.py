"""The `Backend` interface on a cluster."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from elasticsearch import Elasticsearch

from searchbot.index.backend import Change, Document, Holding, Results, Search
from searchbot.index.connection import Connection
from searchbot.index.elastic.bulk import BulkSender
from searchbot.index.elastic.catalog import Catalog, NameUnusableError, Version
from searchbot.index.elastic.cluster import Cluster
from searchbot.index.elastic.mappings import mapping_for
from searchbot.index.elastic.preflight import check_setup
from searchbot.index.elastic.reading import refresh_whole, scan_sources, search_whole
from searchbot.index.elastic.rebuild import Rebuild
from searchbot.index.elastic.template import store_template
from searchbot.index.elastic.word_settings import shared_characters
from searchbot.index.rest.searcher import ElasticSearcher
from searchbot.index.vocabulary import PLAIN, Vocabulary

logger = logging.getLogger(__name__)


class ElasticBackend:
    """`patience` is how many seconds a call waits for a cluster that is away or busy. `check` never waits."""

    def __init__(
        self,
        profile: str,
        connection: Connection,
        mappings: Path,
        vocabulary: Vocabulary = PLAIN,
        *,
        patience: float = 20.0,
    ) -> None:
        self._profile = profile
        self._connection = connection
        self._mappings = mappings
        self._cluster = Cluster(connection, patience)
        self._catalog = Catalog(self._cluster, profile, vocabulary)
        self._vocabulary = vocabulary
        self._searcher = ElasticSearcher(profile, connection, vocabulary, patience)
        self._has_stored_template = False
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
            if not self._has_stored_template:
                store_template(self._cluster)
                self._has_stored_template = True
            writable, refusals = self._prepare_indices(final.values())
            accepted = (entry for entry in final.items() if entry[1].index in writable)
            causes = dict(self._bulk.send(accepted, self._catalog.own_vocabulary))
        return {
            position: cause
            for position, change in enumerate(changes)
            if (cause := refusals.get(change.index) or causes.get(last[change.index, change.id]))
        }

    def refresh(self) -> None:
        self._searcher.forget_layout()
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
            versions = sorted(self._catalog.own().items())
        for _, version in versions:
            self._warn_of_other_characters(version)
        return [
            name
            for name, version in versions
            if version.fingerprint != mapping_for(self._mappings, name).fingerprint
            or not self._catalog.has_own_words(version)
        ]

    def rebuild(self, index: str, documents: Iterable[Change]) -> None:
        with self._cluster.explaining_failures():
            self._catalog.own()  # raises if the profile's alias is taken
            Rebuild(self._cluster, self._catalog, self._bulk, index).run(mapping_for(self._mappings, index), documents)
        self._searcher.forget_layout()

    def search(self, search: Search) -> Results:
        return self._searcher.search(search)

    def close(self) -> None:
        self._searcher.close()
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
                if (shared := self._catalog.find(name)) or gains_documents[name]:
                    self._catalog.ensure(name, mapping_for(self._mappings, name))
                    if shared and not self._catalog.has_own_words(shared):
                        self.rebuild(name, [])
                    if shared:
                        self._warn_of_other_characters(shared)
                    writable.add(name)
            except NameUnusableError as error:
                refusals[name] = str(error)
        return writable, refusals

    def _warn_of_other_characters(self, version: Version) -> None:
        if shared_characters(self._catalog.vocabularies_after(version).values()) != self._vocabulary.characters:
            logger.warning(
                "%s is shared with a profile that has other join_characters or split_characters, and both apply to "
                "all its documents. Give the profiles the same characters, or route them to different indices.",
                version.name,
            )
