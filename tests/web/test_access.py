import psutil
import pytest

from tests.web.nginx import nginx
from tests.web.served import example, serving


def test_it_listens_on_loopback_only(server):
    sockets = (connection for child in psutil.Process().children() for connection in child.net_connections())
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN" and s.laddr.port == server.port} == {"127.0.0.1"}


@pytest.mark.parametrize("host", ["other.test", "localhost.other.test", "127.0.0.1.other.test:80", "a@localhost", ""])
def test_a_foreign_host_name_gets_nothing(server, host):
    for path in ("/", "/api/search", "/owner/"):
        assert server.as_owner(path, {"Host": host}).status == 403


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "[::1]:80"])
def test_any_loopback_name_is_answered(server, host):
    assert server.get("/", {"Host": host}).status == 200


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
        assert server.get("/owner/", {"Authorization": "Bearer "}).status == 403
        assert server.get("/login", method="POST").status == 404
        results = server.get("/")
    assert results.texts("//a[@class='brand']") == ["Beans & peas"]
    assert "owner/" not in results.text


def test_a_wrong_command_says_what_to_change(server, crawled):
    assert "Choose another --port" in crawled.command("serve", "--port", str(server.port), code=2).stderr
    assert "no style sheet" in crawled.command("serve", "--css", "none.css", code=2).stderr
    assert "one site's address" in crawled.command("serve", "--allow-origin", "*", code=2).stderr
