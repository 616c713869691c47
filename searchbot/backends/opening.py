"""The back end that a profile names."""

from searchbot.backends.connection import Connection
from searchbot.backends.contract import Backend
from searchbot.profile.loader import Setup
from searchbot.profile.pins_file import PinsFile
from searchbot.profile.word_lists import read_stop_words, read_synonyms
from searchbot.search.pins import ProfileSearcher
from searchbot.search.searcher import Searcher
from searchbot.search.vocabulary import Characters, Vocabulary


def open_backend(setup: Setup, retry_timeout: float = 20) -> Backend:
    # Each client is slow to import, and a command needs only one.
    if (connection := connection_of(setup)) is None:
        from searchbot.backends.embedded import EmbeddedBackend

        return EmbeddedBackend(setup.name, setup.location.state / "index", vocabulary_of(setup))

    from searchbot.backends.elastic import ElasticBackend

    return ElasticBackend(
        setup.name, connection, setup.location.mappings, vocabulary_of(setup), retry_timeout=retry_timeout
    )


def open_searcher(setup: Setup, retry_timeout: float = 20) -> ProfileSearcher:
    """For commands that only search."""
    pins = PinsFile(setup).pins
    backend = _open_for_searching(setup, retry_timeout)
    searcher = ProfileSearcher(backend, setup.name, setup.options.default_language, pins)
    if setup.options.semantic:
        from searchbot.search.semantic.searching import SemanticSearch

        searcher.semantic = SemanticSearch(setup.name, setup.semantic_model)
    return searcher


def _open_for_searching(setup: Setup, retry_timeout: float) -> Searcher:
    if (connection := connection_of(setup)) is None:
        return open_backend(setup)

    from searchbot.backends.elastic.cluster import Cluster
    from searchbot.backends.elastic.searcher import ElasticSearcher

    return ElasticSearcher(Cluster(connection, retry_timeout), setup.name, vocabulary_of(setup))


def connection_of(setup: Setup) -> Connection | None:
    if (cluster := setup.cluster) is None:
        return None
    url, api_key, password = (
        secret.get_secret_value() if secret else None for secret in (cluster.url, cluster.api_key, cluster.password)
    )
    ca_file = setup.location.path(cluster.ca_file) if cluster.ca_file else None
    return Connection(url, cluster.cloud_id, api_key, cluster.username, password, ca_file)


def vocabulary_of(setup: Setup) -> Vocabulary:
    options, location = setup.options, setup.location
    characters = Characters(options.join_characters, options.split_characters)
    return Vocabulary(read_synonyms(location), read_stop_words(location), characters, options.default_language)
