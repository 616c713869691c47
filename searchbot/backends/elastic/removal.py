"""Take a profile out of a cluster, and leave all else there as it is."""

from contextlib import suppress

from elasticsearch import Elasticsearch, NotFoundError

from searchbot.backends.elastic.catalog import Catalog, Version
from searchbot.backends.elastic.cluster import Cluster, PartialAnswerError
from searchbot.backends.elastic.reading import refresh_whole, search_whole

_DELETIONS_A_REQUEST = 10_000  # few enough to be answered before the timeout


def remove_profile(cluster: Cluster, catalog: Catalog) -> None:
    """The alias goes last, so that an interrupted removal finds the index again."""
    while version := next(iter(catalog.own().values()), None):
        is_alone = version.aliases.keys() == {version.name, catalog.profile_alias}
        if is_alone and not _count(cluster, version, {"bool": {"must_not": catalog.profile_filter}}):
            for each in (*catalog.leftovers(version.name), version):
                delete_index(cluster, each.index)
        elif _count(cluster, version, catalog.profile_filter):
            _delete_some(cluster, catalog, version)
        else:
            _remove_alias(cluster, version, catalog.profile_alias)


def delete_index(cluster: Cluster, index: str) -> None:
    cluster.call(lambda client: client.indices.delete(index=index, ignore_unavailable=True))


def _count(cluster: Cluster, version: Version, query: dict[str, object]) -> int:
    refresh_whole(cluster, version.index)
    answer = cluster.call(lambda client: search_whole(client, version.index, {"size": 0, "query": query}))
    return int(answer["hits"]["total"]["value"])


def _delete_some(cluster: Cluster, catalog: Catalog, version: Version) -> None:
    def attempt(client: Elasticsearch) -> None:
        answer = client.delete_by_query(
            index=version.index, query=catalog.profile_filter, max_docs=_DELETIONS_A_REQUEST, conflicts="proceed"
        )
        if answer["failures"]:
            raise PartialAnswerError(f"some shards of {version.name} do not answer")

    cluster.call(attempt)


def _remove_alias(cluster: Cluster, version: Version, alias: str) -> None:
    with suppress(NotFoundError):  # an attempt whose reply was lost succeeded
        cluster.call(lambda client: client.indices.delete_alias(index=version.index, name=alias))
