"""Sitemaps, feeds and lists of URLs: they give links, and no document."""

import gzip
import io
import re
import zlib

from searchbot.extract.result import Extracted, UnreadableError
from searchbot.rules.urls.addresses import normalize, with_prefix

# The sitemap protocol allows 50 MB.
MAX_LISTING_BYTES = 100_000_000

_XML_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>)*+"
    rb"<(?:\w+:)?(?:(?:urlset|sitemapindex|rss|feed)[\s>]|RDF\s[^>]*purl\.org/rss/)",
    re.DOTALL,
)
# The parser would drop them, and every &amp; after the first.
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.DOTALL
)


def is_xml_listing(body: bytes) -> bool:
    return bool(_XML_ROOT.match(body, 0, 4096))


def read_sitemap(body: bytes, url: str) -> Extracted:
    body = gunzip(body)
    if is_xml_listing(body):
        return read_xml_listing(body, url)
    links = [link for entry in read_list(body).links if (link := normalize(with_prefix(entry, None)))]
    if not links:
        raise UnreadableError("it is no sitemap or feed")
    return Extracted(is_listing=True, links=links)


def read_list(body: bytes) -> Extracted:
    """The entries stay as written, since their prefix may be edited later."""
    from w3lib.encoding import html_to_unicode

    text = html_to_unicode(None, gunzip(body))[1]
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    # An error message in a list's place must not count as a list without the pages.
    if text.lstrip().startswith(("<", "{", "[")) or (lines and all(" " in with_prefix(line, None) for line in lines)):
        raise UnreadableError("it is no list of URLs")
    return Extracted(is_listing=True, links=lines)


def read_xml_listing(body: bytes, url: str) -> Extracted:
    from lxml import etree

    listing = Extracted(is_listing=True)
    tags = [f"{{*}}{name}" for name in ("url", "sitemap", "item", "entry")]
    entries = etree.iterparse(
        io.BytesIO(_BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body.lstrip())),
        tag=tags,
        resolve_entities=False,
        no_network=True,
        recover=True,
    )
    try:
        for _, entry in entries:
            namespace = "".join(str(entry.tag).rpartition("}")[:2])
            alternates = (
                e.get("href") for e in entry.iterfind(f"{namespace}link") if e.get("rel", "alternate") == "alternate"
            )
            written = entry.findtext(f"{namespace}loc") or next(alternates, None) or entry.findtext(f"{namespace}link")
            written = written or next((e.text for e in entry.iterfind("guid") if e.get("isPermaLink") != "false"), None)
            if written and (link := normalize(written, entry.base if entry.base and "://" in entry.base else url)):
                (listing.sitemaps if str(entry.tag).endswith("sitemap") else listing.links).append(link)
                if lastmod := (entry.findtext(f"{namespace}lastmod") or "").strip():
                    listing.lastmods[link] = lastmod[:40]
            entry.clear()
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"its XML is broken: {error.msg[:100]}") from None
    if len(entries.error_log) and not (listing.links or listing.sitemaps):
        raise UnreadableError("its XML is broken")
    return listing


def gunzip(body: bytes) -> bytes:
    if body.startswith(b"\x1f\x8b"):
        try:
            body = _members(body)
        except (zlib.error, EOFError):
            raise UnreadableError("its gzip data is broken") from None
    if len(body) > MAX_LISTING_BYTES:
        raise UnreadableError(f"it unpacks to more than {MAX_LISTING_BYTES // 10**6} MB")
    return body


def _members(packed: bytes) -> bytes:
    """All of them, up to just past the limit."""
    unpacked = bytearray()
    with gzip.GzipFile(fileobj=io.BytesIO(packed)) as file:
        try:
            while len(unpacked) <= MAX_LISTING_BYTES and (piece := file.read1(1 << 20)):
                unpacked += piece
        except gzip.BadGzipFile as error:
            if not str(error).startswith("Not a gzipped file"):  # which is what a server printed after the last one
                raise zlib.error from None
    return bytes(unpacked)
