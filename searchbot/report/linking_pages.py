"""The pages that link to a bad URL, and how each writes the link."""

import html
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from searchbot.ledger import Ledger
from searchbot.rules.urls.addresses import normalize, resolve, without_anchor

MAX_LINKING_PAGES = 1000  # for each URL

_ATTRIBUTE_VALUE = r"""\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))"""
_REFERENCE = re.compile(rf"(?:href|src|data){_ATTRIBUTE_VALUE}", re.IGNORECASE)
_BASE = re.compile(rf"<base\s[^<>]{{0,200}}?href{_ATTRIBUTE_VALUE}", re.IGNORECASE)
_PLAIN_WORD = re.compile(r"%..|([A-Za-z0-9]+)")


@dataclass
class Referrers:
    """The pages that link to one URL, directly or through redirects."""

    total: int = 0
    pages: list[str] = field(default_factory=list)
    written_as: dict[str, str] = field(default_factory=dict)  # by page, unless that is the URL or its end


class LinkingPages:
    """Collects the referrers of some URLs, while the caller goes through the stored pages."""

    def __init__(self, ledger: Ledger, urls: Iterable[str], redirects: Mapping[str, str]) -> None:
        self._ledger = ledger
        self._redirects = redirects
        self._referrers = {url: Referrers() for url in urls}

    def of(self, url: str) -> Referrers:
        return self._referrers.get(url) or Referrers()

    def add_page(self, url: str, links: Mapping[str, str]) -> set[str]:
        """`links` gives the URL by which the ledger knows each link. Returns where they all end."""
        targets = {self._final_target(known_as): link for link, known_as in links.items()}
        source = None
        for target in self._referrers.keys() & targets:
            referrers = self._referrers[target]
            referrers.total += 1
            if len(referrers.pages) < MAX_LINKING_PAGES:
                referrers.pages.append(url)
                source = self._source(url) if source is None else source
                written = _as_written(source, url, target if target in links else targets[target])
                if not target.endswith(written):
                    referrers.written_as[url] = written
        return set(targets)

    def _final_target(self, url: str) -> str:
        passed = set()
        while url in self._redirects and url not in passed:
            passed.add(url)
            url = self._redirects[url]
        return url

    def _source(self, url: str) -> str:
        record = self._ledger.urls.find(url)
        return self._ledger.responses.body(record.id).decode(errors="replace") if record else ""


def _as_written(source: str, url: str, link: str) -> str:
    """The link as it stands in the HTML, or else in full. A search is far cheaper than parsing each page again."""
    base = (declared := _BASE.search(source)) and resolve(html.unescape("".join(declared.groups(""))), url)
    # However a link is written, it has the last words of its URL. One of them may be as common as html.
    last_step = re.split("[/?]", link.rstrip("/?"))[-1]
    word = min(filter(None, _PLAIN_WORD.findall(last_step)[-2:]), key=source.count, default="")
    tags = "<".join(tag for tag in source.split("<") if word in tag)
    for reference in dict.fromkeys(map("".join, _REFERENCE.findall(tags))):
        if word in reference and normalize(html.unescape(reference), base or url) == link:
            return without_anchor(reference) or link
    return link
