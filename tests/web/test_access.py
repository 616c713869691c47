import shutil
import socket
import subprocess
from contextlib import contextmanager

import psutil
import pytest
from aiohttp.test_utils import make_mocked_request

from searchbot.web.gate import Gate
from searchbot.web.settings import Settings
from tests.support.project import wait_until
from tests.web.served import Server, example, serving


@contextmanager
def nginx(folder, locations):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    paths = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {}"
        f"http {{ access_log off; {paths} server {{ listen 127.0.0.1:{port}; {locations} }} }}"
    )
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until((folder / "pid").exists)
            yield Server(port)
        finally:
            process.terminate()


def test_it_listens_on_loopback_only(server):
    sockets = (connection for child in psutil.Process().children() for connection in child.net_connections())
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN" and s.laddr.port == server.port} == {"127.0.0.1"}


@pytest.mark.parametrize("host", ["other.test", "localhost.other.test", "127.0.0.1.other.test:80", "a@localhost", ""])
def test_a_foreign_host_name_gets_nothing(server, host):
    for path in ("/", "/api/search", "/owner/"):
        assert server.get(path, {"Host": host}).status == 403


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "[::1]:80"])
def test_any_loopback_name_opens_the_owners_view(server, host):
    assert server.get("/owner/", {"Host": host}).status == 200
    assert 'href="owner/' in server.get("/", {"Host": host}).text


@pytest.mark.parametrize("name", ["Host", "Forwarded", "X-Forwarded-For", "x-forwarded-proto", "X-Real-IP", "Via"])
def test_a_proxied_visitor_searches_but_is_not_the_owner(server, name):
    headers = {name: "www.abc.test"}
    results = server.get("/", headers)
    assert results.status == 200
    assert "owner/" not in results.text
    for path in ("/owner", "/owner/", "/owner/report", "/owner/explain?url=/", "/%6fwner/"):
        assert server.get(path, headers).status == 403


@pytest.mark.parametrize(("peer", "is_owner"), [("192.0.2.7", False), ("::ffff:192.0.2.7", False), ("::1", True)])
def test_another_machine_is_not_the_owner_whatever_host_it_names(peer, is_owner):
    settings = Settings({}, "0.0.0.0", 0, "abc", None, frozenset(), frozenset(), owner_view=True)
    request = make_mocked_request("GET", "/owner/", {"Host": "localhost"}).clone(remote=peer)
    assert Gate(settings, on_loopback=False).is_owner(request) is is_owner


def test_the_manuals_nginx_serves_the_page_under_a_path_without_the_owners_view(server, tmp_path):
    bare = f"location /bare/ {{ proxy_pass {server.url}/; proxy_http_version 1.0; }}"
    with nginx(tmp_path, example("nginx").replace("http://127.0.0.1:8080", server.url) + bare) as proxy:
        for prefix in ("/search", "/bare"):
            results = proxy.get(f"{prefix}/?q=bay", {"Host": "www.abc.test"})
            assert results.texts("//h1") == ["24 results for “bay”"]
            assert '="/' not in results.text
            assert proxy.get(f"{prefix}/static/theme.css").status == 200
            assert proxy.get(f"{prefix}/owner/").status == 403


def test_every_answer_carries_the_policy(server):
    for path, status in (("/", 200), ("/api/search", 200), ("/static/icon.svg", 200), ("/static/..%2Fapi.py", 404)):
        response = server.get(path)
        assert response.status == status
        assert response.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")


def test_the_owners_view_can_be_left_out_and_the_page_named(crawled):
    with serving(crawled, "abc", "--no-owner", "--title", "Beans & peas") as server:
        assert server.get("/owner/").status == 403
        results = server.get("/")
    assert results.texts("//a[@class='brand']") == ["Beans & peas"]
    assert "owner/" not in results.text


def test_a_wrong_command_says_what_to_change(server, crawled):
    assert "Choose another --port" in crawled.command("serve", "--port", str(server.port), code=2).stderr
    assert "no style sheet" in crawled.command("serve", "--css", "none.css", code=2).stderr
    assert "one site's address" in crawled.command("serve", "--allow-origin", "*", code=2).stderr
