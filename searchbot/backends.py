"""The back end that a profile names."""

from searchbot.crawl.documents import index_of
from searchbot.index.backend import Backend
from searchbot.index.connection import Connection
from searchbot.profile.loader import Profile, Setup
from searchbot.rules.roles import LISTS, Role
from searchbot.rules.urls import origin_of


def open_backend(setup: Setup, patience: float = 20) -> Backend:
    # Each client is slow to import, and a command needs only one.
    if (cluster := setup.cluster) is None:
        from searchbot.index.embedded import EmbeddedBackend

        return EmbeddedBackend(setup.name, setup.location.state / "index")

    from searchbot.index.elastic import ElasticBackend

    url, api_key, password = (
        secret.get_secret_value() if secret else None for secret in (cluster.url, cluster.api_key, cluster.password)
    )
    ca_file = setup.location.path(cluster.ca_file) if cluster.ca_file else None
    connection = Connection(url, cluster.cloud_id, api_key, cluster.username, password, ca_file)
    return ElasticBackend(setup.name, connection, setup.location.mappings, patience=patience)


def check_backend(backend: Backend, profile: Profile) -> None:
    """Raises unless it answers, and every index name that can be told in advance is free to use."""
    starts = {
        origin_of(url): (url, start.role) for url, start in profile.admission.starts.items() if start.role not in LISTS
    }
    defaults = (index_of(profile, url, Role.ROW if role is Role.DATABASE else role)[0] for url, role in starts.values())
    backend.check(sorted({*defaults, *(index for _, index in profile.routes)}))
