"""Clusters as providers and administrators set them up: Serverless, secured, behind a proxy or a private authority."""

import datetime
import json
import select
import socket
import socketserver
import ssl
import threading
from contextlib import closing

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from searchbot.backends.connection import Connection
from searchbot.backends.elastic.client import open_client
from searchbot.backends.elastic.node import proxy_for
from searchbot.errors import BackendError, BackendSetupError
from tests.support.loopback import LoopbackServer, api_answer, basic_auth

HOST = "cluster.invalid"  # only the tests' proxies know the way to it
DENIED = 403, {"error": {"type": "security_exception", "reason": "no permissions"}}


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


def refuse_excludes(request):
    body = {} if request.is_bulk else json.loads(request.body or "{}")
    if body.get("template", body).get("mappings", {}).get("_source", {}).get("excludes"):
        reason = "Failed to parse mapping: Parameter [excludes] is not allowed in source"
        return 400, {"error": {"type": "mapper_parsing_exception", "reason": reason}}
    return None


def test_serverless_indexes_and_gives_back_the_documents_as_they_were_sent(open_elastic, proxy, engine):
    proxy.intercept = refuse_excludes
    abc = open_elastic(url=proxy.url)
    abc.backend.check([abc.news])
    abc.store(abc.put("old"))
    abc.backend.rebuild(abc.news, [abc.put("a", content="Harbours", link_text=["quay"])])
    sent = json.loads(abc.put("a", content="Harbours").source)
    assert "stems" in engine.get(index=abc.news, id=abc.id("a"))["_source"]
    assert dict(abc.backend.scan()) == {abc.id("a"): sent}
    assert [hit.document for hit in abc.search("quay").hits] == [sent]
    by_template = engine.search_template(index=abc.news, id="searchbot", params={"q": "harbour"})
    assert [hit["_source"] for hit in by_template["hits"]["hits"]] == [sent]
    assert abc.backend.outdated() == []


def test_serverless_is_not_made_to_store_a_field_that_the_user_excluded(open_elastic, proxy, mappings):
    file = mappings / "default.json"
    file.write_text(file.read_text().replace('"excludes": [', '"excludes": ["salary", '))
    proxy.intercept = refuse_excludes
    with pytest.raises(BackendSetupError, match=r"default\.json:\d+: .*\[excludes\] is not allowed"):
        open_elastic(url=proxy.url).backend.check()


def test_documents_are_read_back_whole_where_the_engine_drops_empty_values(open_elastic, proxy):
    def drop_empty_values(request):
        status, answer = proxy.forward(request)
        for hit in answer.get("hits", {}).get("hits", []):
            hit["_source"] = {key: value for key, value in hit["_source"].items() if value not in ([], {})}
        return status, answer

    proxy.intercept = drop_empty_values
    abc = open_elastic(url=proxy.url)
    abc.store(abc.put("a"))
    assert dict(abc.backend.scan()) == {abc.id("a"): json.loads(abc.put("a").source)}


def test_a_refused_clear_scroll_fails_nothing(open_elastic, proxy):
    proxy.intercept = lambda request: (
        DENIED if (request.method, request.path) == ("DELETE", "/_search/scroll") else None
    )
    abc, xyz = open_elastic(url=proxy.url), open_elastic("xyz")
    abc.store(abc.put("a"))
    xyz.store(xyz.put("x"))
    abc.backend.rebuild(abc.news, [abc.put("b")])
    assert (list(dict(abc.backend.scan())), xyz.found()) == ([abc.id("b")], ["x"])
    assert [request.status for request in proxy.requests].count(403) == 2


@pytest.mark.parametrize("key", ["Message", "message"])
def test_amazons_refusal_is_shown_without_the_login_that_it_quotes(open_elastic, proxy, key):
    proxy.intercept = lambda request: (403, {key: f"User: anonymous may not. {request.headers['authorization']}"})
    abc = open_elastic(url=proxy.url, username="me", password="hunter2")
    for attempt in (abc.backend.check, abc.search):
        with pytest.raises(BackendSetupError, match=r"User: anonymous may not\. Basic \*\*\*\).*SigV4"):
            attempt()


def test_writes_and_searches_go_through_the_proxy_that_the_environment_names(open_elastic, proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:hunter%402@"))
    abc = open_elastic(url=f"http://{HOST}:9200")
    abc.store(abc.put("a"))
    assert abc.found() == ["a"]
    assert {(r.headers["host"], r.headers["proxy-authorization"], r.headers["accept"]) for r in proxy.requests} == {
        (f"{HOST}:9200", basic_auth("me", "hunter@2"), "application/json")
    }
    proxy.intercept = lambda _: (407, b"<html>")
    with pytest.raises(BackendSetupError, match=f"HTTP 407.*through the proxy {proxy.url};"):
        abc.backend.check()
    proxy.down = True
    with pytest.raises(BackendError, match=f"add {HOST} to no_proxy") as raised:
        abc.backend.check()
    assert "hunter" not in str(raised.value)


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]", "es.abc.invalid", "port.invalid"])
def test_loopback_and_no_proxy_go_directly(monkeypatch, host):
    monkeypatch.setenv("http_proxy", "proxy.invalid:3128")
    monkeypatch.setenv("no_proxy", ".abc.invalid, port.invalid:9200")
    assert proxy_for(f"http://{host}:9200") is None
    assert proxy_for(f"http://{HOST}:9200") == ("http://proxy.invalid:3128", None)


@pytest.mark.parametrize("value", ["socks5://me:hunter2@proxy.invalid", "http://me:hunter2@proxy.invalid:port"])
def test_an_unusable_proxy_variable_is_named(monkeypatch, value):
    monkeypatch.setenv("http_proxy", value)
    with pytest.raises(BackendSetupError, match="http_proxy names") as raised:
        open_client(Connection(f"http://{HOST}"))
    assert "hunter2" not in str(raised.value)


@pytest.fixture
def old_authority(tmp_path):
    """A server whose authority lacks keyUsage, and that authority's file."""
    now, day, pem = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1), serialization.Encoding.PEM
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))

    def certificate(subject, own_key, extension):
        names = (x509.Name.from_rfc4514_string(f"CN={name}") for name in ("authority", subject))
        builder = x509.CertificateBuilder(*names, own_key.public_key(), 1 + len(subject), now - day, now + day)
        return builder.add_extension(extension, critical=True).sign(ca_key, hashes.SHA256()).public_bytes(pem)

    ca_file, own_file = tmp_path / "ca.pem", tmp_path / "own.pem"
    ca_file.write_bytes(certificate("authority", ca_key, x509.BasicConstraints(ca=True, path_length=None)))
    own_file.write_bytes(
        certificate("node", key, x509.SubjectAlternativeName([x509.DNSName("localhost"), x509.DNSName(HOST)]))
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(own_file)
    server = LoopbackServer(lambda *_: api_answer(200, {"name": "node"}), tls=context)
    yield server, ca_file
    server.stop()


def name_of_node(url, ca_file):
    with closing(open_client(Connection(url, ca_file=ca_file))) as client:
        return client.info()["name"]


def test_an_authority_without_key_usage_is_trusted_and_names_are_still_verified(old_authority, monkeypatch):
    server, ca_file = old_authority
    default_context = ssl.create_default_context

    def as_in_python_3_13(*arguments, **options):
        context = default_context(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    url = f"https://localhost:{server.server_port}"
    assert name_of_node(url, ca_file) == "node"
    for wrong in ((url, None), (server.url, ca_file)):
        with pytest.raises(Exception, match="CERTIFICATE_VERIFY_FAILED"):
            name_of_node(*wrong)


def test_https_is_tunnelled_through_the_proxy_and_verified(old_authority, monkeypatch):
    server, ca_file = old_authority
    asked = []

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            head = b""
            while not head.endswith(b"\r\n\r\n"):
                head += self.request.recv(4096)
            asked.append(head.split()[:2])
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(server.server_address) as upstream:
                other = {self.request: upstream, upstream: self.request}
                while (ready := select.select(list(other), [], [], 1)[0]) and (data := ready[0].recv(65536)):
                    other[ready[0]].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as tunnel:
        threading.Thread(target=tunnel.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{tunnel.server_address[1]}")
        try:
            assert name_of_node(f"https://{HOST}:9200", ca_file) == "node"
            with pytest.raises(Exception, match="CERTIFICATE_VERIFY_FAILED"):
                name_of_node("https://other.invalid:9200", ca_file)
        finally:
            tunnel.shutdown()
    assert asked[0] == [b"CONNECT", f"{HOST}:9200".encode()]
