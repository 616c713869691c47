"""All that changes a cluster: documents, and the indices that they need."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from searchbot.backends.contract import Change
from searchbot.backends.elastic.bulk import BulkSender
from searchbot.backends.elastic.catalog import Catalog, NameUnusableError, Version, filling_alias
from searchbot.backends.elastic.cluster import Cluster
from searchbot.backends.elastic.mappings import mapping_for
from searchbot.backends.elastic.rebuild import Rebuild
from searchbot.backends.elastic.template import store_template


class Writer:
    """Writes a profile's changes, and creates or rebuilds the indices that they go to."""

    def __init__(self, cluster: Cluster, catalog: Catalog, mappings: Path) -> None:
        self._cluster = cluster
        self._catalog = catalog
        self._mappings = mappings
        self._bulk = BulkSender(cluster)
        self._has_stored_template = False

    def write(self, changes: Sequence[Change], labels: Collection[str]) -> dict[int, str]:
        # Only a document's last change is sent, and its outcome counts for the earlier ones.
        last = {(change.index, change.id): position for position, change in enumerate(changes)}
        final = {position: changes[position] for position in last.values()}
        with self._cluster.explaining_failures():
            if not self._has_stored_template:
                store_template(self._cluster)
                self._has_stored_template = True
            writable, refusals = self._prepare_indices(final.values())
            causes = self._send(
                {n: change for n, change in final.items() if change.index in writable}, writable, labels
            )
        return {
            position: cause
            for position, change in enumerate(changes)
            if (cause := refusals.get(change.index) or causes.get(last[change.index, change.id]))
        }

    def rebuild(self, index: str, documents: Iterable[Change], labels: Collection[str] = ()) -> None:
        with self._cluster.explaining_failures():
            self._catalog.own()  # raises if the profile's alias is taken
            rebuild = Rebuild(self._cluster, self._catalog, self._bulk, index)
            rebuild.run(mapping_for(self._mappings, index), documents, labels)

    def _send(self, changes: dict[int, Change], serving: dict[str, Version], labels: Collection[str]) -> dict[int, str]:
        """Another profile may be rebuilding an index. It gives way to a write, unless it has made its last check.

        So the changes also go to an index that is being filled, and are sent again if one was swapped in meanwhile.
        """
        vocabularies = self._catalog.own_vocabulary
        causes = dict(self._bulk.send(changes.items(), serving.values(), vocabularies, labels))
        for name in {change.index for change in changes.values()}:
            sent = {n: change for n, change in changes.items() if change.index == name and n not in causes}
            versions = self._catalog.versions(name)
            if fillings := [alias for each in versions if (alias := filling_alias(each.index)) in each.aliases]:
                copies = (change._replace(index=alias) for alias in fillings for change in sent.values())
                list(
                    self._bulk.send(enumerate(copies), versions, vocabularies, labels)
                )  # refused once the rebuild is over
                versions = self._catalog.versions(name)
            for version in versions:
                if version.is_serving and version.index != serving[name].index:
                    causes |= self._send(sent, {name: version}, labels)
        return causes

    def _prepare_indices(self, changes: Iterable[Change]) -> tuple[dict[str, Version], dict[str, str]]:
        """What can be written to, and why other names cannot. Asked afresh, as indices can vanish mid-crawl."""
        gains_documents: dict[str, bool] = {}
        for change in changes:
            gains_documents[change.index] = gains_documents.get(change.index) or change.source is not None
        writable = self._catalog.own()
        refusals = {}
        for name in sorted(gains_documents.keys() - writable.keys()):
            try:
                if (shared := self._catalog.find(name)) or gains_documents[name]:
                    self._catalog.ensure(name, mapping_for(self._mappings, name))
                    if shared and not self._catalog.has_own_words(shared):
                        self.rebuild(name, [])
                    if shared:
                        self._catalog.warn_of_other_characters(shared)
                    writable = self._catalog.own()
            except NameUnusableError as error:
                refusals[name] = str(error)
        for name in gains_documents.keys() - writable.keys():
            if gains_documents[name]:
                refusals.setdefault(name, f"{name} was deleted as soon as it was created")
        return writable, refusals
