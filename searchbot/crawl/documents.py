"""From a response to a document. Crawl, apply and explain all go through these functions."""

from typing import Any

import msgspec

from searchbot.extract.dates import timestamp
from searchbot.extract.result import EXTRACTOR_VERSION, Extracted
from searchbot.ledger.encoding import digest_values
from searchbot.ledger.responses import Head, Stored
from searchbot.profile.loader import Profile
from searchbot.rules.categories import collect
from searchbot.rules.page_robots import page_wishes
from searchbot.rules.regions import TextRules
from searchbot.rules.routing import route
from searchbot.rules.urls import host_of, readable_name

decode_extract = msgspec.msgpack.Decoder(Extracted).decode


def extract_stamp(head: Head, rules: TextRules) -> str:
    """Changes whenever extraction might give another result."""
    return digest_values(EXTRACTOR_VERSION, head.digest, head.content_type, rules.meaning())


def links_to_follow(head: Head, page: Extracted) -> list[str]:
    return [] if page_wishes(page.meta, head.robots).nofollow else page.links


def stored_links(stored: Stored) -> list[str]:
    return links_to_follow(stored.head, decode_extract(stored.extract))


def reason_to_drop(profile: Profile, url: str, head: Head, page: Extracted) -> str | None:
    if refusal := profile.admission.files.refusal_by_content(url, page.media_type):
        return f"file type: {refusal}"
    if page.not_indexable:
        return page.not_indexable
    if page_wishes(page.meta, head.robots).noindex:
        return "noindex: the page asks not to be indexed"
    if head.size > profile.options.max_bytes:
        return f"too large: {profile.file.line('max_bytes')}"
    if not (page.title or page.content):
        return "no text: the page has neither title nor text"
    return None


def build_document(profile: Profile, url: str, head: Head, page: Extracted) -> dict[str, Any]:
    return {
        "url": url,
        "host": host_of(url),
        "profile": profile.name,
        "index": route(profile.routes, url)[0],
        "title": page.title or readable_name(url),
        "headings": page.headings,
        "abstract": page.abstract,
        "content": page.content,
        "categories": collect(profile.categories.assign(url, page.meta)),
        "language": page.language,
        "content_type": page.media_type,
        "size": head.size,
        "published": page.published,
        "modified": page.modified or (timestamp(head.changed) if head.changed else None),
        "indexed_at": None,
        "priority": 0,
    }
