import base64
import logging
import traceback

import pytest

from searchbot.backends.connection import Connection
from searchbot.backends.elastic.client import open_client
from searchbot.errors import BackendError, BackendSetupError
from tests.support.faulty_proxy import FaultyProxy
from tests.support.loopback import basic_auth


@pytest.fixture
def tls_proxy(cluster_url, tmp_path):
    with FaultyProxy(cluster_url, tls_folder=tmp_path) as proxy:
        yield proxy


def test_requests_use_plain_media_types_and_stay_within_the_profiles_names(open_elastic, proxy, unique):
    abc = open_elastic(url=proxy.url)
    abc.store(abc.put("a"))
    abc.backend.rebuild(abc.news, [abc.put("a")])
    assert abc.counts() == {abc.news: abc.search().total}
    assert {request.headers["accept"] for request in proxy.requests} == {"application/json"}
    media_types = {request.headers["content-type"] for request in proxy.requests if request.body}
    assert media_types == {"application/json", "application/x-ndjson"}
    general = {request.path.partition("?")[0] for request in proxy.requests if unique not in request.path}
    assert general == {"/_bulk", "/_aliases", "/_search/scroll", "/_scripts/searchbot"}


@pytest.mark.parametrize(
    ("settings", "header"),
    [
        ({"api_key": "c2VjcmV0\n"}, "ApiKey c2VjcmV0"),
        ({"api_key": "id:key"}, "ApiKey aWQ6a2V5"),
        ({"username": "elastic", "password": "pä:ss"}, basic_auth("elastic", "pä:ss")),
    ],
)
def test_credentials_are_sent_and_missing_ones_are_a_setup_error(open_elastic, proxy, settings, header):
    proxy.authorization = header
    open_elastic(url=proxy.url, **settings).backend.check()
    with pytest.raises(BackendSetupError, match="wants other credentials"):
        open_elastic(url=proxy.url).backend.check()


@pytest.mark.parametrize("typed", ["hunter2%2F%40%23", "hunter2/@#"])
def test_a_password_in_the_url_is_used_and_never_shown(open_elastic, proxy, caplog, typed):
    for logger in ("", "elastic_transport"):
        caplog.set_level(logging.DEBUG, logger)
    url = proxy.url.replace("//", f"//elastic:{typed}@")
    proxy.authorization = basic_auth("elastic", "hunter2/@#")
    abc = open_elastic(url=url)
    abc.store(abc.put("a"))
    proxy.down = True
    with pytest.raises(BackendError) as raised:
        abc.backend.check()
    connection = Connection(url, api_key="hunter2", password="hunter2")
    shown = "".join([caplog.text, repr(connection), *traceback.format_exception(raised.value)])
    assert abc.backend.location == f"Elasticsearch at {proxy.url}"
    assert "_bulk" in shown
    assert "hunter2" not in shown
    assert proxy.authorization.split()[1] not in shown


def test_documents_stay_out_of_a_debug_log(open_elastic, caplog):
    caplog.set_level(logging.DEBUG)
    abc = open_elastic()
    abc.store(abc.put("a", content="confidential"))
    assert "confidential" not in caplog.text


def test_a_redirect_is_not_followed(open_elastic, proxy, cluster_url):
    with FaultyProxy(cluster_url) as elsewhere:
        proxy.intercept = lambda request: (307, b"", {"location": elsewhere.url + request.path})
        with pytest.raises(BackendSetupError, match="redirects"):
            open_elastic(url=proxy.url, api_key="secret").backend.check()
    assert elsewhere.requests == []


def test_check_does_not_wait_for_an_absent_cluster(open_elastic, proxy):
    proxy.down = True
    with pytest.raises(BackendError, match=f"Cannot reach Elasticsearch at {proxy.url}") as raised:
        open_elastic(url=proxy.url).backend.check()
    assert not isinstance(raised.value, BackendSetupError)
    assert len(proxy.requests) == 1


@pytest.mark.parametrize("answer", [(200, b"<html>"), (200, {"ok": True}), (200, b""), (404, b"<html>")])
def test_another_kind_of_server_is_a_setup_error(open_elastic, proxy, answer):
    proxy.intercept = lambda _: answer
    with pytest.raises(BackendSetupError, match="is not Elasticsearch"):
        open_elastic(url=proxy.url).backend.check()


def test_missing_privileges_are_named(open_elastic, proxy):
    abc = open_elastic(url=proxy.url)
    held = {"has_all_requested": False, "index": {abc.news: {"manage": True, "read": True, "write": False}}}
    proxy.intercept = lambda request: (200, held) if "_has_privileges" in request.path else None
    with pytest.raises(BackendSetupError, match=f"lack privileges: write on {abc.news}"):
        abc.backend.check([abc.news])
    proxy.intercept = lambda _: (403, {"error": {"type": "security_exception", "reason": "action is unauthorized"}})
    with pytest.raises(BackendSetupError, match=r"unauthorized.*Grant the privileges manage, read, write"):
        abc.backend.check()


def test_a_run_that_writes_nothing_simulates_no_index_and_refreshes_once(open_elastic, proxy):
    first = open_elastic()
    first.store(first.put("a"))
    abc = open_elastic(url=proxy.url)
    abc.backend.check([abc.news])
    assert abc.counts() == {abc.news: 1}
    abc.backend.refresh()
    assert sum("_refresh" in request.path for request in proxy.requests) == 1
    assert not any("_simulate" in request.path for request in proxy.requests)


def test_check_passes_without_cluster_privileges(open_elastic, proxy, unique):
    proxy.intercept = lambda request: None if unique in request.path else (403, {"error": "security_exception"})
    abc = open_elastic(url=proxy.url)
    abc.backend.check([abc.news])
    assert 403 in {request.status for request in proxy.requests}


def test_a_template_that_may_not_be_stored_gets_one_warning(open_elastic, proxy, caplog):
    proxy.intercept = lambda request: (403, {"error": "security_exception"}) if "_scripts" in request.path else None
    abc = open_elastic(url=proxy.url)
    abc.store(abc.put("a"))
    abc.store(abc.put("b"))
    assert caplog.text.count("search template was not stored") == 1


def test_a_private_authority_is_trusted_only_through_ca_file(open_elastic, tls_proxy):
    with pytest.raises(BackendSetupError, match=r"No trusted connection.*ca_file"):
        open_elastic(url=tls_proxy.url).backend.check()
    assert tls_proxy.requests == []
    open_elastic(url=tls_proxy.url, ca_file=tls_proxy.ca_file).backend.check()
    with pytest.raises(BackendSetupError, match=r"Cannot use elasticsearch\.ca_file"):
        open_elastic(url=tls_proxy.url, ca_file=tls_proxy.ca_file.with_name("key.pem")).backend.check()


def test_a_cloud_id_names_the_address(open_elastic, tls_proxy):
    # The address is "<deployment>.<domain>", here 127.0.0.1.
    cloud_id = "mine:" + base64.b64encode(f"0.0.1:{tls_proxy.port}$127$kibana".encode()).decode()
    abc = open_elastic(url=None, cloud_id=cloud_id, api_key="secret", ca_file=tls_proxy.ca_file)
    abc.store(abc.put("a"))
    assert abc.found() == ["a"]
    assert abc.backend.location == "the Elastic Cloud deployment mine"


def test_a_url_may_have_a_path_and_no_port():
    (node,) = open_client(Connection("https://localhost/search/")).transport.node_pool.all()
    assert (node.config.port, node.config.path_prefix) == (443, "/search")


@pytest.mark.parametrize(
    "connection",
    [
        Connection(),
        Connection("elastic:hunter2@localhost:9200"),
        Connection("http://localhost:port"),
        Connection("http://"),
        Connection("http://localhost", cloud_id="both"),
        Connection("http://localhost", password="hunter2"),
        Connection("http://localhost", api_key="hunter2\nmore"),
        Connection(cloud_id="name:!!"),
    ],
)
def test_wrong_connection_settings_are_setup_errors(connection):
    with pytest.raises(BackendSetupError) as raised:
        open_client(connection)
    assert "hunter2" not in str(raised.value)
