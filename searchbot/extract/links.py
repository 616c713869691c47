"""Where a page leads."""

from collections.abc import Iterable

import turbohtml
from turbohtml import Document

from searchbot.extract.controls import disarm_controls
from searchbot.extract.result import MAILTO, Extracted
from searchbot.rules.urls.addresses import normalize, resolve, without_anchor

_LINKS = "a[href], area[href], frame[src], iframe[src]"
_UNFOLLOWED = "[rel~=nofollow i], [spy=ignore i]"


def add_links(page: Extracted, document: Document, url: str) -> dict[str, str | None]:
    """Returns the target of each reference that is followed to another page."""
    disarm_controls(document)
    base_element = document.select_one("base[href]")
    base = (base_element and resolve(base_element.attr("href") or "", url)) or url
    unfollowed = _UNFOLLOWED + (", div.nospy *" if document.select_one("div.nospy") else "")
    references = _references(document, f":is({_LINKS}):not({unfollowed})")
    canonical_element = document.select_one("link[rel~=canonical i][href]")
    canonical = normalize(canonical_element.attr("href") or "", base) if canonical_element else None
    refresh = document.meta_refresh() if document.select_one("meta[http-equiv=refresh i]:not(noscript *)") else None
    target = normalize(refresh[1], base) if refresh and refresh[1] else None
    if refresh and refresh[0] == 0 and target not in (None, url):
        page.not_indexable = "redirect: by a meta refresh"
    targets = {reference: link for reference in references if (link := normalize(reference, base)) != url}
    links = dict.fromkeys([*targets.values(), canonical, target])
    page.links = [link for link in links if link and link != url]
    page.canonical = canonical if canonical != url else None
    avoided = _references(document, f":is({_LINKS}):is({unfollowed})")
    page.unfollowed = [link for reference in avoided if (link := normalize(reference, base)) and link != url]
    page.unfollowed += mail_links([*(reference for reference, link in targets.items() if not link), *avoided])
    return targets


def add_header_links(page: Extracted, header_links: str, url: str) -> None:
    """`header_links` is the HTML form of the Link and Refresh headers. The page's own canonical link comes first."""
    add_links(headers := Extracted(), turbohtml.parse(header_links), url)
    page.links = list(dict.fromkeys([*page.links, *headers.links]))
    page.canonical = page.canonical or headers.canonical
    if headers.not_indexable:
        page.not_indexable = "redirect: by a Refresh header"


def _references(document: Document, selector: str) -> dict[str, None]:
    # Most of a large page's links differ only in their fragments, so they are thinned out before they are resolved.
    return dict.fromkeys(
        without_anchor(element.attr("href") or element.attr("src") or "") for element in document.select(selector)
    )


def mail_links(references: Iterable[str]) -> list[str]:
    stripped = map(str.strip, references)
    return [MAILTO + link[len(MAILTO) :] for link in stripped if link[: len(MAILTO)].lower() == MAILTO]
