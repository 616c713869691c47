import copy
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.web.nginx import nginx
from tests.web.served import serving

OWNER_PAGES = ("/owner/", "/owner/report", "/owner/explain?url=/trimmed", "/%6fwner/report")
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def log_in(server, headers=None, **form):
    return server.get("/login", FORM | (headers or {}), "POST", urlencode(form))


@pytest.fixture
def proxy(server, tmp_path):
    """It leaves no sign of itself in a request."""
    with nginx(tmp_path, f"location /search/ {{ proxy_pass {server.url}/; proxy_http_version 1.1; }}") as proxy:
        yield proxy


def test_without_the_secret_nobody_is_the_owner_directly_or_behind_nginx(server, proxy):
    for entrance, prefix in ((server, ""), (proxy, "/search")):
        for path in OWNER_PAGES:
            refusal = entrance.get(prefix + path)
            assert (refusal.status, refusal.texts("//button")) == (403, ["Open"])
            assert entrance.get(prefix + path, {"Authorization": f"Bearer {server.secret}"}).status == 200
        assert "owner/" not in entrance.get(f"{prefix}/?q=bay").text


def test_a_wrong_secret_opens_nothing(server):
    for wrong in ("", server.secret[:-1], server.secret + "0", "é"):
        assert server.get("/owner/", {"Authorization": f"Bearer {wrong}"}).status == 403
        assert server.get("/owner/", {"Cookie": f"searchbot-owner-{server.port}={wrong}"}).status == 403
        refusal = log_in(server, secret=wrong)
        assert (refusal.status, refusal.headers["Set-Cookie"]) == (403, None)
        assert "not the secret" in refusal.text
    assert server.get("/login", FORM, "POST", b"secret=\xff").status == 400


def test_the_cookie_is_not_the_secret_and_keeps_to_https(server):
    cookie = log_in(server, secret=f" {server.secret}\n").headers["Set-Cookie"]
    assert server.secret not in cookie
    assert cookie.split("; ")[1:] == ["HttpOnly", "SameSite=Lax"]
    assert server.get("/owner/", {"Cookie": cookie.partition(";")[0]}).headers["Cache-Control"] == "no-store"
    assert "Secure" in log_in(server, {"Origin": "https://www.abc.test"}, secret=server.secret).headers["Set-Cookie"]


@pytest.mark.parametrize("page", ["//other.test/", "../../x", "report?a\r\nX: y"])
def test_a_login_leads_only_to_the_owners_view(server, page):
    assert log_in(server, secret=server.secret, page=page).headers["Location"] == "owner/"


def test_the_printed_link_leaves_the_secret_in_no_address_and_no_log(server, proxy, browser, tmp_path):
    with browser.new_context() as context:
        tab, home = context.new_page(), f"{proxy.url}/search/"
        for _ in ("without the cookie", "with it"):
            tab.goto(f"{home}owner/#secret={server.secret}", wait_until="commit")
            expect(tab.locator("h1")).to_contain_text("Crawl history")
            expect(tab).to_have_url(f"{home}owner/")
            tab.goto(f"{home}?q=beans")
        tab.get_by_role("link", name="Explain").click()
        expect(tab.locator("del").first).to_have_text("buy raffle tickets")
        assert [cookie["path"] for cookie in context.cookies()] == ["/search"]
    log = (tmp_path / "access.log").read_text()
    assert "POST /search/login" in log
    assert server.secret not in log


def test_the_form_needs_no_javascript_and_leads_to_the_page_that_was_asked_for(server, proxy, browser):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(f"{proxy.url}/search/owner/explain?url=%2Ftrimmed&profile=abc")
        for secret in ("mistyped", server.secret):
            tab.get_by_label("Secret").fill(secret)
            tab.get_by_role("button", name="Open").click()
        expect(tab.locator("del").first).to_have_text("buy raffle tickets")


def test_the_owners_own_secret_is_never_printed_and_must_be_long(crawled, server):
    project, secret = copy.copy(crawled), "sixteen or more, été"
    project.environment = crawled.environment | {"SEARCHBOT_OWNER_SECRET": f"{secret}\r"}
    with serving(project, "abc") as own:
        assert [log_in(own, secret=given).status for given in (secret, server.secret)] == [303, 403]
        assert f"{own.url}/owner/\n" in own.log()
        assert "sixteen" not in own.log()
    project.environment["SEARCHBOT_OWNER_SECRET"] = "hunter2"
    refusal = project.command("serve", code=2).stderr
    assert "16 characters or more" in refusal
    assert "hunter2" not in refusal
