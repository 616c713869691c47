"""Bytes, links and encodings in headers. The test server writes and reads headers as Latin-1."""

import gzip

import brotli
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.rules.pages.header_links import links_as_html, refresh_target
from searchbot.rules.pages.header_text import header_text, original_bytes
from tests.fetch.access.test_connections import raw_server
from tests.fetch.rendering.apps import failures
from tests.formats.files import read, sample
from tests.support.site import Reply, page, redirect


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.integers(32, 255).filter(lambda byte: byte != 127)).map(bytes))
def test_any_header_can_be_stored_as_text_and_sent_back(value):
    assert original_bytes(header_text(value).encode()) == value


@pytest.mark.parametrize("which", ["project", "shared_project"])
def test_the_bytes_of_a_tag_and_of_a_redirect_are_kept(serve, request, which):
    def tagged(tag):
        fresh = Reply(body=page(f"Tag {len(tag)}"), headers={"ETag": tag})
        return lambda hit: 304 if hit.headers.get("if-none-match") == tag else fresh

    utf8 = "ö".encode().decode("latin-1")
    pages = {"/": page("Home", links=["/old", "/older"]), "/old": redirect("/köln?ä"), "/older": redirect(f"/{utf8}")}
    site = serve(pages | {"/k%F6ln?%E4": tagged('"ö"'), "/%C3%B6": tagged(f'"{utf8}"')}, etags=False)
    project = request.getfixturevalue(which).configure(site)

    project.crawl()
    result = project.crawl()

    assert project.paths() == ["/", "/%C3%B6", "/k%F6ln?%E4"]
    assert site.paths(304) == ["/%C3%B6", "/k%F6ln?%E4"]
    assert "WARNING" not in result.stderr


@pytest.mark.parametrize(
    ("header", "target"),
    [
        ("</a,b;c>; rel=canonical", "/a,b;c"),
        ('</s.css>; rel=preload; title="a, <b>; rel=canonical", </a?b&copy> ; REL = "next Canonical"', "/a?b&amp;copy"),
        ('</a>; rel=canonical; anchor="/other"', None),
        ("</a>; rel=next; rel=canonical", None),
        ("</canonical>; rel=preload", None),
    ],
)
def test_only_a_canonical_link_of_the_page_itself_is_kept(header, target):
    assert links_as_html(header, "30") == (f'<link rel="canonical" href="{target}">' if target else "")


@pytest.mark.parametrize("header", ["0;url=/a", "5 , URL = '/a'", '0.5; "/a"', "0 /a "])
def test_a_refresh_is_read_in_each_form(header):
    assert refresh_target(header) == "/a"


def test_link_and_refresh_headers_count_like_tags_also_for_files_and_in_apply(serve, project):
    text = read("sample.pdf").content
    canonical = {"Link": '</font>; rel=preload, <rules>; rel="canonical"'}
    site = serve(
        {
            "/": page("Home", links=["/a.pdf", "/now", "/later", "/empty"]),
            "/a.pdf": Reply(body=sample("sample.pdf"), headers={"Content-Type": "application/pdf", **canonical}),
            "/rules": page(read("sample.pdf").title, f"{text} Ask the harbour master."),
            "/now": Reply(body=page("Moved", head='<base href="/x/">'), headers={"Refresh": "0; url=nöw"}),
            "/later": Reply(body=page("Thanks"), headers={"Refresh": "9; url=/next"}),
            "/empty": Reply(headers={"Refresh": "0; url=/full"}),
            **{path: page(f"Page {path}") for path in ("/n%F6w", "/next", "/full")},
        }
    )
    expected = ["/", "/full", "/later", "/n%F6w", "/next", "/rules"]

    project.configure(site).crawl()

    assert (project.paths(), failures(project)) == (expected, {})

    project.configure(boilerplate="off").command("apply")

    assert project.paths() == expected


def test_each_content_encoding_is_read_or_named_without_a_warning(serve, project):
    def encoded(label, pack=bytes):
        return Reply(body=pack(page(label).encode()), headers={"Content-Encoding": label})

    pages = {
        "/two": encoded("gzip, br", lambda body: brotli.compress(gzip.compress(body))),
        "/identity": encoded("identity"),
        "/mixed": encoded("GZIP, identity", gzip.compress),
        "/charset": encoded("UTF-8"),
        "/compress": encoded("compress", lambda _: b"\x1f\x9d\x90\x03\x01"),
        "/false": encoded("br"),
        "/deep": encoded("gzip, gzip, gzip, gzip"),
    }
    site = serve({"/": page("Home", links=pages), **pages})

    result = project.configure(site).crawl("-s", "RETRY_TIMES=0", code=None)

    titles = {"/": "Home", "/two": "gzip, br", "/identity": "identity", "/mixed": "GZIP, identity", "/charset": "UTF-8"}
    assert project.field("title") == titles
    assert failures(project) == {
        "/compress": "its Content-Encoding 'compress' is not supported",
        "/false": "its body is not the br that it claims to be",
        "/deep": "its Content-Encoding has more than 3 layers",
    }
    assert "WARNING" not in result.stderr


def test_an_answer_that_is_not_http_fails_by_name(project):
    heads = {
        "/name": "HTTP/1.1 200 OK\r\nBad(Name): secret",
        "/length": "HTTP/1.1 200 OK\r\nContent-Length: many",
        "/long": f"HTTP/1.1 200 OK\r\nX-Long: {'a' * 70_000}",
        "/certificate": "SSH-2.0-OpenSSH",
    }

    def talk(client, request):
        head = heads.get(request.split()[1], "HTTP/1.0 200 OK\r\nContent-Type: text/html")
        client.sendall(f"{head}\r\n\r\n{page('Home', links=heads)}".encode())

    with raw_server(talk) as host:
        result = project.configure(start_urls=[f"http://{host}/"]).crawl("-s", "RETRY_TIMES=0", code=None)

    assert {path: cause.partition(" (")[0] for path, cause in failures(project).items()} == {
        **dict.fromkeys(heads, "its answer has an invalid header"),
        "/certificate": "its answer has an invalid status line",
    }
    assert "secret" not in result.stderr
    assert "WARNING" not in result.stderr
