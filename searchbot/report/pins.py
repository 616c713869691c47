"""Which page each pin puts first, as far as the ledger can tell."""

from collections.abc import Iterator

import msgspec

from searchbot.ledger import Ledger
from searchbot.ledger.urls import Outcome
from searchbot.profile.loader import Profile
from searchbot.profile.pins_file import read_pins
from searchbot.rules.patterns.pattern import Line
from searchbot.rules.pins import Pin


def find_idle_pins(profile: Profile, ledger: Ledger) -> Iterator[tuple[Line, str]]:
    pins = read_pins(profile)
    indexed = _indexed_links(ledger, {link for pin in pins if not _is_indexed(ledger, pin.url) for link in pin.links})
    for pin in pins:
        if not (_is_indexed(ledger, pin.url) or indexed.intersection(pin.links)):
            yield pin.line, _why_idle(ledger, pin.url)


def pins_of(profile: Profile, url: str, link: str | None) -> list[Pin]:
    """`link` is what the page's result links to."""
    return [pin for pin in read_pins(profile) if pin.url == url or link in pin.links]


def _is_indexed(ledger: Ledger, url: str) -> bool:
    return _indexed_as(ledger, url) == url


def _indexed_as(ledger: Ledger, url: str) -> str | None:
    record = ledger.urls.find(url)
    page = ledger.pages.get(record.id) if record else None
    return page and (ledger.pages.representative((page.index_name, page.duplicate_group)) or page).url


def _indexed_links(ledger: Ledger, links: set[str]) -> set[str]:
    """Reads every document, as only they hold their links."""
    documents = ledger.outbox.documents() if links else ()
    return {link for document in documents if (link := _decode_link(document).url) in links}


def _why_idle(ledger: Ledger, url: str) -> str:
    if representative := _indexed_as(ledger, url):
        return f"the pinned page is indexed as its duplicate {representative}. Name that URL instead."
    if (record := ledger.urls.find(url)) is None:
        return "the pinned page is not indexed: no crawl has met its URL."
    if record.outcome == Outcome.REDIRECT:
        return f"the pinned page is not indexed: it redirects to {record.note}. Name that URL instead."
    answer = f"{record.outcome}: {record.note}" if record.outcome not in (None, Outcome.PAGE) else None
    return f"the pinned page is not indexed ({record.skip or answer or record.dropped or 'no run has reached it'})."


class _Linked(msgspec.Struct):
    url: str


_decode_link = msgspec.json.Decoder(_Linked).decode
