"""Cookies by RFC 6265."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.fetch.access.cookie_jar import CookieJar
from tests.support.site import Reply, page

PAST = "Expires=Thu, 01-Jan-1970 00:00:01 GMT"


def sent(source, target, *headers):
    jar = CookieJar()
    for header in headers:
        jar.store(header.encode("latin-1"), source)
    return b"; ".join(map(b"=".join, jar.pairs_for(target))).decode("latin-1")


@pytest.mark.parametrize(
    ("host", "attributes"),
    [
        ("intranet", "Domain=intranet"),
        ("localhost:8080", "domain = .LocalHost"),
        ("abc.com", "Domain="),
        ("abc.com", "Domain=other.com; Domain=abc.com; Domain"),
        ("10.0.0.1", "Domain=10.0.0.1"),
        ("[::1]:8080", ""),
        ("[::1]", "Domain=[::1]"),
        ("abc.com", "Max-Age=soon"),
        ("abc.com", "Max-Age; Max-Age=0.0; Expires=never; Expires"),
        ("abc.com", f"Max-Age=60; Max-Age=x; {PAST}"),
        ("abc.com", f"Max-Age={'9' * 5000}"),
        ("abc.com", "Expires=Fri, 31 Dec 9999 23:59:59 GMT"),
        ("abc.com", "Version=1; Port=1; Path=relative; SameSite=None"),
    ],
)
def test_a_cookie_is_kept_whatever_attributes_cannot_be_read(host, attributes):
    assert sent(f"http://{host}/", f"http://{host}/a", f'id = "a b,ö=" ; {attributes}') == 'id="a b,ö="'


@pytest.mark.parametrize(
    "attribute", [PAST, "Expires=Sunday, 06-Nov-94 08:49:37 GMT", "Max-Age=0", "Max-Age=-1", f"Max-Age=x; {PAST}"]
)
def test_a_site_can_delete_a_cookie(attribute):
    assert sent("http://abc.com/", "http://abc.com/", "id=1", f"id=2; {attribute}") == ""


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("https://www.abc.com/app/page", "folder=1; host=2; domain=1; secure=1"),
        ("http://www.abc.com/application", "host=2; domain=1"),
        ("https://abc.com/app/", "domain=1"),
        ("https://notabc.com/", ""),
    ],
)
def test_a_cookie_goes_only_where_it_belongs_with_longer_paths_and_older_ones_first(target, expected):
    headers = ["host=1; Path=/", "domain=1; Path=/; Domain=abc.com", "secure=1; Path=/; Secure", "folder=1"]
    headers += ["host=2; Path=/", "foreign=1; Path=/; Domain=notabc.com", "nameless", "=1", "control=\0"]

    assert sent("https://www.abc.com/app/login", target, *headers) == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["Expires", "Max-Age", "Domain", "Path"]), st.text("0123456789 :,-.+JanGMT/ö", max_size=30))
def test_no_attribute_changes_a_cookies_value(name, value):
    assert sent("http://abc.com/", "http://abc.com/", f"id=1; {name}={value}") in ("", "id=1")


def test_a_crawl_sends_a_cookie_back_byte_for_byte(serve, project):
    home = Reply(body=page("Home", links=["/a"]), headers={"Set-Cookie": "town=Köln; Domain=localhost; Max-Age=x"})
    site = serve({"/": home, "/a": page("A")})

    result = project.configure(start_urls=[site.url.replace("127.0.0.1", "localhost")]).crawl()

    assert site.hits[-1].headers["cookie"] == "town=Köln"
    assert "WARNING" not in result.stderr
