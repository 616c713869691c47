import shutil
from contextlib import ExitStack, closing

import pytest

from searchbot.backends.connection import Connection
from searchbot.backends.elastic import ElasticBackend
from searchbot.backends.embedded import EmbeddedBackend
from searchbot.search.vocabulary import PLAIN
from tests.backends.documents import MAPPINGS, Profile


@pytest.fixture
def mappings(tmp_path):
    return shutil.copytree(MAPPINGS, tmp_path / "es_mappings")


@pytest.fixture
def open_elastic(cluster_url, unique, mappings):
    with ExitStack() as opened:

        def open_profile(name="Abc", url=cluster_url, retry_timeout=20, vocabulary=PLAIN, **settings):
            backend = ElasticBackend(
                name + unique, Connection(url, **settings), mappings, vocabulary, retry_timeout=retry_timeout
            )
            return Profile(opened.enter_context(closing(backend)), name + unique, unique)

        yield open_profile


@pytest.fixture
def open_embedded(tmp_path):
    with ExitStack() as opened:

        def open_profile(name="Abc", vocabulary=PLAIN):
            backend = EmbeddedBackend(name, tmp_path / name, vocabulary)
            return Profile(opened.enter_context(closing(backend)), name, "abc")

        yield open_profile


@pytest.fixture(params=["embedded", "elastic"])
def open_profile(request):
    return request.getfixturevalue(f"open_{request.param}")


@pytest.fixture
def abc(open_profile):
    return open_profile()
