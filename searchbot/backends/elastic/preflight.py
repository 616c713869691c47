"""Find wrong settings before a crawl starts, without writing anything."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from elasticsearch import ApiError, BadRequestError

from searchbot.backends.elastic.catalog import Catalog, is_about_mappings, version_pattern
from searchbot.backends.elastic.cluster import PRIVILEGES, Cluster, cause_of
from searchbot.backends.elastic.mappings import MappingFile, all_mappings
from searchbot.errors import BackendSetupError

# Overlapping templates of equal priority are refused, even in a simulation.
_UNUSED_PRIORITY = 987_654_321


def check_setup(cluster: Cluster, profile: str, mappings: Path, names: Sequence[str]) -> None:
    files = all_mappings(mappings)
    catalog = Catalog(cluster, profile)
    versions = [*catalog.own().values(), *map(catalog.find, names)]
    _check_privileges(cluster, [catalog.profile_alias, *names, *map(version_pattern, names)])
    # A simulation costs the cluster as much as creating an index, and one that exists is proof enough.
    accepted = {version.fingerprint for version in versions if version}
    for file in files:
        if file.fingerprint not in accepted:
            _check_accepted(cluster, file)


def _check_privileges(cluster: Cluster, names: list[str]) -> None:
    try:
        answer = cluster.client.security.has_privileges(index=[{"names": names, "privileges": PRIVILEGES}])
    except ApiError:
        return  # OpenSearch, or security is off
    missing = [
        f"{', '.join(privilege for privilege, held in privileges.items() if not held)} on {name}"
        for name, privileges in answer["index"].items()
        if not all(privileges.values())
    ]
    if missing:
        raise BackendSetupError(
            f"The credentials for {cluster.location} lack privileges: {'; '.join(missing)}. "
            "Grant them, as docs/elasticsearch.md shows."
        )


def _check_accepted(cluster: Cluster, file: MappingFile) -> None:
    def simulate(mappings: dict[str, Any]) -> None:
        template = {"settings": file.settings, "mappings": mappings}
        cluster.client.indices.simulate_template(
            index_patterns=["searchbot-simulation"], priority=_UNUSED_PRIORITY, template=template
        )

    try:
        file.submit(simulate)
    except ApiError as error:
        # Simulating takes a cluster privilege. Without it, the mistake shows when an index is created.
        if isinstance(error, BadRequestError) and is_about_mappings(error):
            raise file.refused(cause_of(error)) from None
