import functools
import secrets
import threading
import xmlrpc.client
import xmlrpc.server
from contextlib import ExitStack, closing

import pytest

from searchbot.backends.connection import Connection
from searchbot.backends.elastic.client import open_client
from tests.support.faulty_proxy import FaultyProxy
from tests.support.opensearch import running_opensearch
from tests.support.postgresql import running_postgresql
from tests.support.project import Project
from tests.support.site import Site

ENGINE_STARTER = pytest.StashKey[str]()


def pytest_configure(config):
    """The main process owns the one engine, because it outlives all workers. It starts when a test first asks."""
    if hasattr(config, "workerinput"):
        config.stash[ENGINE_STARTER] = config.workerinput["engine_starter"]
        return
    running = ExitStack()
    config.add_cleanup(running.close)
    path = f"/{secrets.token_hex()}"  # the answer may hold a cluster's password
    handler = type("Handler", (xmlrpc.server.SimpleXMLRPCRequestHandler,), {"rpc_paths": (path,)})
    starter = running.enter_context(xmlrpc.server.SimpleXMLRPCServer(("127.0.0.1", 0), handler, logRequests=False))
    starter.register_function(functools.cache(lambda: running.enter_context(running_opensearch())), "start")
    threading.Thread(target=starter.serve_forever, args=(0.05,), daemon=True).start()
    config.add_cleanup(starter.shutdown)
    config.stash[ENGINE_STARTER] = f"http://127.0.0.1:{starter.server_address[1]}{path}"


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["engine_starter"] = node.config.stash[ENGINE_STARTER]


@pytest.fixture(scope="session")
def cluster_url(pytestconfig):
    """A real engine, shared by all tests. Name what you create there with `unique`."""
    with xmlrpc.client.ServerProxy(pytestconfig.stash[ENGINE_STARTER]) as starter:
        return starter.start()


@pytest.fixture(scope="session")
def engine(cluster_url):
    """The official client, connected straight to the engine."""
    with closing(open_client(Connection(cluster_url))) as client:
        yield client


@pytest.fixture
def unique(engine):
    """A token for index and profile names. Indices whose names hold it are deleted after the test."""
    token = f"t{secrets.token_hex(5)}"
    yield token
    for index in engine.indices.get_alias(index=f"*{token}*"):
        if token in index:
            engine.indices.delete(index=index, ignore_unavailable=True)


@pytest.fixture
def proxy(cluster_url):
    with FaultyProxy(cluster_url) as proxy:
        yield proxy


@pytest.fixture
def serve():
    sites = []

    def start(pages, **options):
        sites.append(Site(pages, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture
def project(tmp_path):
    """On the embedded index."""
    return Project(tmp_path)


@pytest.fixture
def elastic_project(tmp_path, unique, cluster_url):
    return Project(tmp_path, unique, cluster_url)


@pytest.fixture(scope="session")
def postgresql_url():
    """Each profile has a schema of its own there."""
    with running_postgresql(fsync="off") as server:
        yield server.url


@pytest.fixture
def shared_project(elastic_project, postgresql_url):
    return elastic_project.configure(ledger=postgresql_url)


@pytest.fixture(params=["project", "elastic_project"], ids=["embedded", "elasticsearch"])
def any_project(request):
    return request.getfixturevalue(request.param)
