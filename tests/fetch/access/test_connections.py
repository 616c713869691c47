"""Proxies, authorities, private addresses and slow answers."""

import select
import socket
import ssl
import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest

from searchbot.fetch.access.addresses import is_private, leads_to_private
from searchbot.fetch.access.tls import trust_public_authorities
from tests.fetch.access.secrets_kept import assert_unseen
from tests.support.site import page
from tests.support.tls import private_tls

PROXY_LOGIN = b64encode(b"me:pr0xy/pass").decode()


@contextmanager
def raw_server(talk):
    """Calls `talk` with each connection and the head of its first request."""

    class Handler(BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                talk(self.request, self.request.recv(65536).decode("latin-1"))

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def tunnel_to(site, heads):
    def talk(client, head):
        heads.append(head)
        if f"Basic {PROXY_LOGIN}" not in head:
            client.sendall(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n")
            return
        with socket.create_connection(site.host.split(":")) as server:
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while data := (source := select.select([client, server], [], [])[0][0]).recv(65536):
                (server if source is client else client).sendall(data)

    return talk


def without_proxies(project):
    project.environment = {k: v for k, v in project.environment.items() if not k.lower().endswith("_proxy")}
    return project


def test_a_site_with_a_private_authority_is_reached_through_a_proxy_that_sees_no_login(serve, project, tmp_path):
    ca_file, tls = private_tls(tmp_path)
    site, heads = serve({"/": page("Home")}, tls=tls), []
    with raw_server(tunnel_to(site, heads)) as proxy:
        without_proxies(project).configure(site, ca_file=str(ca_file), auth={"token": "t0ken"})
        result = project.configure(proxy=f"me:pr0xy%2Fpass@{proxy}").crawl("-L", "DEBUG")

        assert project.paths() == ["/"]
        assert heads[0].startswith(f"CONNECT {site.host} ")
        assert "t0ken" not in "".join(heads)
        assert [hit.headers.get("proxy-authorization") for hit in site.hits] == [None, None]
        assert_unseen(project, result, "pr0xy", PROXY_LOGIN)

        result = project.configure(proxy=f"me:wr0ng@{proxy}").crawl("-L", "DEBUG", "-s", "RETRY_TIMES=0", code=1)

    assert "the proxy answered HTTP 407" in result.stderr
    assert_unseen(project, result, "wr0ng")


def test_the_environments_proxy_and_its_exceptions_count(serve, project):
    direct, behind = serve({"/": page("Direct")}), serve({})
    start = behind.url.replace("127.0.0.1", "localhost")
    proxy = serve({f"{start}/": page("Proxied")})
    without_proxies(project).environment |= {
        "http_proxy": f"http://me:pr0xy%2Fpass@{proxy.host}",
        "no_proxy": "127.0.0.1",
    }

    project.configure(start_urls=[direct.url, start]).crawl()

    assert [document["title"] for document in project.documents()] == ["Direct", "Proxied"]
    assert {hit.headers["proxy-authorization"] for hit in proxy.hits} == {f"Basic {PROXY_LOGIN}"}
    assert "proxy-authorization" not in direct.hits[0].headers
    assert behind.hits == []


def test_a_private_authority_vouches_only_for_the_names_in_its_certificates(serve, project, tmp_path):
    ca_file, tls = private_tls(tmp_path)
    site = serve({"/": page("Home")}, tls=tls)

    project.configure(start_urls=[site.url.replace("127.0.0.1", "localhost")], ca_file=str(ca_file))
    result = project.crawl("-s", "RETRY_TIMES=0", code=1)

    assert site.hits == []
    assert "its TLS certificate is not trusted" in result.stderr


def test_public_authorities_are_found_on_a_system_without_any(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))

    trust_public_authorities(context := ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))

    assert "ISRG Root X1" in str(context.get_ca_certs())


STRAYING_MIDDLEWARE = """
from scrapy import Request
from searchbot.fetch.responses import FetchError

class Stray:
    @classmethod
    def from_crawler(cls, crawler):
        cls.crawler = crawler
        return cls()

    async def process_request(self, request):
        for url, proxy in {requests} if "fetch" in request.meta else ():
            try:
                stray = Request(url, meta=dict(proxy=proxy))
                print((await self.crawler.engine.download_async(stray)).status)
            except FetchError as error:
                print(error)
"""


def test_a_private_address_is_reached_only_if_the_profile_names_it(serve, project):
    site, named, unnamed, proxy = (serve({"/": page("Home")}) for _ in range(4))
    port = unnamed.host.partition(":")[2]
    urls = [f"http://{host}:{port}/" for host in ("127.0.0.1", "localhost", "[::ffff:7f00:1]")]
    requests = [(f"{named.url}/", None), *((url, way) for url in urls for way in (None, proxy.url))]
    (project.folder / "stray.py").write_text(STRAYING_MIDDLEWARE.format(requests=requests))
    without_proxies(project).environment["PYTHONPATH"] = str(project.folder)

    result = project.configure(site, hosts=[named.host]).crawl("-s", 'DOWNLOADER_MIDDLEWARES={"stray.Stray": 1}')

    assert unnamed.hits == proxy.hits == []
    refusal = "a private address that the profile does not name (add the site to hosts to allow it)"
    assert result.stdout.splitlines() == ["200", *[refusal] * 6]


@pytest.mark.parametrize(
    ("hosts", "private"),
    [
        ("127.9.9.9 0.0.0.0 10.1.1.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 a.localhost.", True),
        (":: ::1 fe80::1%lo fd00::1 fec0::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::", True),
        ("172.32.0.1 2600::1 ::ffff:172.32.0.1 64:ff9b::172.32.0.1 notlocalhost", False),
    ],
)
def test_addresses_are_told_apart_in_every_form(hosts, private):
    assert [host for host in hosts.split() if is_private(host) != private] == []


def test_behind_a_proxy_a_name_is_private_by_its_addresses_or_for_having_no_dot(monkeypatch):
    addresses = {"inside.test": ["172.32.0.1", "10.0.0.1"], "outside.test": ["172.32.0.1"]}

    def look_up(host, _):
        if host not in addresses:
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, 0)) for address in addresses[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)

    assert list(filter(leads_to_private, [*addresses, "unknown.test", "intranet"])) == ["inside.test", "intranet"]


def test_an_answer_that_trickles_for_ever_costs_only_its_own_url(project):
    def talk(client, head):
        path = head.split()[1]
        if path in ("/body", "/head"):
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: text/html" + (b"\r\n\r\n" if path == "/body" else b""))
            while True:
                client.sendall(b" ")
                time.sleep(0.05)
        large_header = f"Content-Security-Policy: {'a' * 20_000}"
        home = page("Home", links=["/body", "/head"])
        client.sendall(f"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n{large_header}\r\n\r\n{home}".encode())

    with raw_server(talk) as host:
        result = project.configure(start_urls=[f"http://{host}/"], timeout=1).crawl("-s", "RETRY_TIMES=0")

    assert project.paths() == ["/"]
    assert "2  failed: no answer in time" in result.stderr
