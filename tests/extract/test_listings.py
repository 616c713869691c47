"""Sitemaps, feeds and lists as sites really write them."""

import gzip
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.extract import listings
from searchbot.extract.listings import read_list, read_sitemap
from searchbot.extract.result import UnreadableError

SPELLINGS = st.sampled_from([str, escape, "<![CDATA[{}]]>".format])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.from_regex(r"[a-c]=1(&[a-c]=2){0,2}", fullmatch=True), SPELLINGS), min_size=1, max_size=5))
def test_ampersands_mean_the_same_escaped_or_not(entries):
    body = "".join(f"<url><loc>{spell(f'http://h/?{query}')}</loc></url>" for query, spell in entries)

    assert read_sitemap(f"<urlset>{body}</urlset>".encode(), "http://h/").links == [
        f"http://h/?{q}" for q, _ in entries
    ]


def test_a_feed_item_may_have_only_a_permalink():
    feed = b'<rss><item><guid>http://h/a</guid></item><item><guid isPermaLink="false">7</guid></item></rss>'

    assert read_sitemap(feed, "http://h/").links == ["http://h/a"]


@pytest.mark.parametrize("body", [b'{"error":"expired"}', b"<html>Log in", b"Service unavailable\nTry later"])
def test_an_error_message_is_no_list(body):
    with pytest.raises(UnreadableError):
        read_list(body)


@pytest.mark.parametrize("ending", [b"", b"\0\0", b"\n<!-- 0.2 s -->"])
def test_every_member_of_a_gzip_file_is_read(ending):
    parts = [b"<urlset><url><loc>/a</loc></url>", b"", b"<url><loc>/b</loc></url></urlset>"]

    assert read_sitemap(b"".join(map(gzip.compress, parts)) + ending, "http://h/").links == ["http://h/a", "http://h/b"]


def test_the_members_share_the_size_limit(monkeypatch):
    monkeypatch.setattr(listings, "MAX_LISTING_BYTES", 1000)

    with pytest.raises(UnreadableError, match="unpacks to more than"):
        read_list(gzip.compress(b"http://h/a\n" * 50) * 3)


def test_a_gzip_file_that_is_cut_short_is_no_shorter_list():
    with pytest.raises(UnreadableError, match="gzip data is broken"):
        read_list(gzip.compress(b"http://h/a\n") + gzip.compress(b"http://h/b\n")[:-10])


def test_a_text_sitemap_may_have_comments():
    assert read_sitemap(b"http://h/a  # mine\n", "http://h/").links == ["http://h/a"]
