"""A variable in the query of a start URL is sent to its origin, and is stored and shown nowhere."""

import gzip
import html
import json
import sqlite3
from contextlib import closing
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.ledger.encoding import decompress
from searchbot.rules.urls.url_secrets import UrlSecret, UrlSecrets
from tests.fetch.access.secrets_kept import assert_unseen
from tests.support.site import Reply, page, redirect

TOKEN, ROTATED = "k7Qx2mVw9ZpL", "Rn4Tb8cYe1Hs"


def guarded_pages(token):
    """They open only with the token, and repeat it wherever they can."""
    key = f"?key={token}"
    canonical = f'<link rel="canonical" href="/{key}">'
    sitemap = f"<urlset><url><loc>/mapped{key}</loc></url></urlset>"
    return {
        f"/{key}": page("Home", f"You sent {token}.", [f"/moved{key}", "/open", f"/broken{key}"], canonical),
        f"/moved{key}": redirect(f"/linked?a=1&key={token}"),
        f"/linked?a=1&key={token}": page("Linked", "Mooring."),
        "/open": page("Open", "Slipway.", [f"/deep{key}"]),
        f"/deep{key}": page("Deep", "Keel."),
        f"/single{key}": page("Single", "Anchor."),
        f"/map.xml.gz{key}": Reply(body=gzip.compress(sitemap.encode()), headers={"Content-Type": "application/gzip"}),
        f"/mapped{key}": page("Mapped", "Buoy."),
        f"/feed{key}": f"<rss><item><link>/fed{key}</link></item></rss>",
        f"/fed{key}": page("Fed", "Tide."),
        f"/list{key}": Reply(body=f"/listed{key}", headers={"Content-Type": "text/plain"}),
        f"/listed{key}": page("Listed", "Quay."),
    }


TITLES = ["Deep", "Fed", "Home", "Linked", "Listed", "Mapped", "Open", "Single"]


def configure(project, site, token):
    project.environment["SITE"] = site.url
    names = {"start_urls": "", "single_pages": "single", "sitemaps": "map.xml.gz", "feeds": "feed"}
    names["start_url_lists"] = "list"
    project.configure(**{key: f"${{SITE}}/{path}?key={token}" for key, path in names.items()})


def titles(project):
    return sorted(document["title"] for document in project.documents())


def assert_kept(project, result, *tokens):
    assert_unseen(project, result, *tokens)
    texts = [json.dumps(project.documents()).encode()]
    if (path := project.state / "ledger.sqlite").exists():
        with closing(sqlite3.connect(path)) as ledger:
            for (table,) in ledger.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                cells = [cell for row in ledger.execute(f"SELECT * FROM {table}") for cell in row]
                texts += [decompress(cell) for cell in cells if isinstance(cell, bytes) and cell[:2] == b"(\xb5"]
    texts += [gzip.decompress(text) for text in texts if text[:2] == b"\x1f\x8b"]
    assert not [text for text in texts for token in tokens if token.encode() in text]


def test_a_token_opens_every_kind_of_start_and_shows_nowhere(project, serve):
    site = serve(guarded_pages(TOKEN))
    configure(project, site, "${TOKEN}")
    project.environment["TOKEN"] = TOKEN

    result = project.crawl("-L", "DEBUG", "-o", str(project.state / "feed.jsonl"))

    assert titles(project) == TITLES
    assert_kept(project, result, TOKEN)
    for command in (["report"], ["check"], ["explain", f"{site.url}/?key=${{TOKEN}}"]):
        assert_unseen(project, project.command(*command), TOKEN)

    before, site.pages, project.environment["TOKEN"] = project.documents(), guarded_pages(ROTATED), ROTATED
    assert_kept(project, project.crawl(), TOKEN, ROTATED)
    assert project.documents() == before


def test_a_token_reaches_no_other_origin_and_no_warning(project, serve):
    other = serve({})
    other.fallback = page("Other", "Elsewhere.")
    home = page("Home", "Welcome.", [f"{other.url}/?key={TOKEN}", f"/large?key={TOKEN}"])
    site = serve({f"/?key={TOKEN}": home, f"/large?key={TOKEN}": "word " * 1000})
    project.configure(start_urls=f"{site.url}/?key=${{TOKEN}}", hosts=other.host, max_bytes=2000)
    project.environment["TOKEN"] = TOKEN

    result = project.crawl("-L", "DEBUG", code=None)

    assert f"/large?key={TOKEN}" in site.paths()
    assert len(other.paths()) == 1
    assert TOKEN not in repr(other.hits)
    assert_kept(project, result, TOKEN)


@settings(derandomize=True, deadline=None)
@given(
    st.text("aZ9+/=&-_.é", max_size=8).map("k7Qx2m{}".format),
    st.sampled_from([str, html.escape, lambda text: json.dumps(text)[1:-1], lambda text: quote(quote(text, safe=""))]),
)
def test_a_token_is_masked_however_it_is_escaped(token, spell):
    secrets = UrlSecrets([UrlSecret("http://h/?key=${T}", "T", token)])

    assert secrets.mask(f"<{spell(token)}>") == "<${T}>"
    assert secrets.mask_bytes(f"<{spell(token)}>".encode()) == b"<${T}>"


@pytest.mark.parametrize("value", ["de", "7", "engineering", "2024-01-01"])
def test_a_plain_value_is_masked_only_in_its_parameter(value):
    secrets = UrlSecrets([UrlSecret("http://h/?a=1&in=${T}", "T", value)])
    others = f"{value} /{value}/?in={value}s&login={value}"

    assert secrets.mask(f"{others} ?in={value}&amp;in={value}") == f"{others} ?in=${{T}}&amp;in=${{T}}"
