"""Pages that only lead to others: folder listings, and tag, archive, pager and filter pages.

A list of links alone is not enough, as a manual's table of contents is one too. The address must say so as well.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from searchbot.rules.urls.addresses import origin_of, path_of

MAX_OWN_TEXT = 400  # characters, enough for a tag's description and the words around a list
MANY_FILTERS = 4

_MAX_CAPTION = 50  # characters beside a link on its line, such as a date, a size or a price
_MAX_LINES = 2000
_GROUP = (
    r"tags?|tagged|labels?|categor(?:y|ies|ia|ias|ie)|cat|kategorien?|cat%C3%A9gorie|schlagwort|etiquetas?"
    r"|authors?|(?:product|post)[-_](?:tag|cat|category)"
)
_END = r"/?(?:index\.html)?(?:\?|$)"
_LISTING_ADDRESS = re.compile(
    rf"/(?:(?:{_GROUP})(?:/[^/?]+)?|archives?|(?:page|seite|pagina)[/-]?\d+|(?:19|20)\d\d(?:/\d\d){{0,2}}){_END}"
    rf"|[/=](?:{_GROUP})(?::|%3A)|[?&](?:{_GROUP}|(?:sort|order)(?:_?by)?|idx)="
    r"|[?&](?:(?:paged?|pg|seite|offset|start)=\d+|(?:do|action|view)=(?:index|list))(?:&|$)",
    re.IGNORECASE,
)
_PERSON = re.compile(r"[/?](?:members?|users?|u|profiles?|people)[/.=]|memberlist", re.IGNORECASE)
_NAMES_ONE_ITEM = re.compile(r"[?&](?:id|pid|sku|title|(?:products?|item|article)(?:_?id)?)=", re.IGNORECASE)
_FOLDER_TITLE = re.compile(r"Index of|Directory listing for|Directory:|listing directory", re.IGNORECASE)


class LinkedText(NamedTuple):
    """A page's text, and its links."""

    title: str
    content: str
    headings: Sequence[str]
    links: Sequence[str]
    link_texts: Mapping[str, Sequence[str]]  # of the links in the text, by their targets


def is_folder_listing(url: str, page: LinkedText) -> bool:
    """Its title is its own path, and it shows the names of the files that it links to."""
    if "/" not in page.title or not (address := url.partition("?")[0]).endswith("/"):
        return False
    path = unquote(path_of(address))
    ending = next((one for one in (path, path[:-1]) if one and f" {page.title}".endswith(f" {one}")), None)
    if ending is None:
        return False
    names = [unquote(link.removeprefix(address)).rstrip("/") for link in page.links if link.startswith(address)]
    shown = {text.rstrip("/") for texts in page.link_texts.values() for text in texts}
    has_folder_title = _FOLDER_TITLE.fullmatch(page.title.removesuffix(ending).strip())
    if not (has_folder_title or 2 * len(shown.intersection(names)) > len(names)):
        return False
    # A server may show the folder's README with the list.
    return sum(len(line) for line in page.content.splitlines() if _is_prose(line)) <= MAX_OWN_TEXT


def is_link_page(url: str, page: LinkedText) -> bool:
    if not (_has_listing_address(url) or _combines_filters(url, page.links)):
        return False
    teasers = _teaser_headings(url, page)
    own, linked = _measure(page, teasers)
    return own <= MAX_OWN_TEXT and (bool(teasers) or linked > own)


def _is_prose(line: str) -> bool:
    """An entry of a listing has a name, a date and a size, however long it is."""
    return sum(word.isalpha() for word in line.split()) > 8


def _has_listing_address(url: str) -> bool:
    return bool(_LISTING_ADDRESS.search(url, len(origin_of(url))))


def _combines_filters(url: str, links: Sequence[str]) -> bool:
    """Whether the query has many parameters, counting those that the page offers to add or to change."""
    address, _, query = url.partition("?")
    if not query or _NAMES_ONE_ITEM.search(url):
        return False
    own, offers = set(query.split("&")), Counter[str]()
    for link in links:
        if link.startswith(f"{address}?"):
            theirs = set(link.partition("?")[2].split("&"))
            if theirs - own and len(names := {part.partition("=")[0] for part in own ^ theirs}) == 1:
                offers.update(names)
    offered = {name for name, count in offers.items() if count > 1}
    return len(offered | {part.partition("=")[0] for part in own}) >= MANY_FILTERS


def _teaser_headings(url: str, page: LinkedText) -> set[str]:
    """Headings that are the titles of other pages of the site, if most are. The text under them is from those pages.

    A forum's posts have linked headings too, but those name the author or repeat the subject.
    """
    site, headings = f"{origin_of(url)}/", set(page.headings)
    teasers = {
        text
        for target, texts in page.link_texts.items()
        if target != url and target.startswith(site)
        for text in headings.intersection(texts)
        if not (_has_listing_address(target) or _PERSON.search(target, len(site) - 1))
        and text.rpartition(": ")[2] not in page.title
    }
    titles = sum(" " in text or not text.isascii() for text in teasers)
    return teasers if 2 * len(teasers) >= len(headings) - 1 and 2 * titles > len(teasers) else set()


def _measure(page: LinkedText, teasers: set[str]) -> tuple[int, int]:
    """How many characters are the page's own, and how many are links. It stops at the first teaser."""
    labels = {text for texts in page.link_texts.values() for text in texts}
    headings, own, linked = {page.title, *page.headings}, 0, 0
    for line in page.content.split("\n", _MAX_LINES):
        if line in teasers or own > MAX_OWN_TEXT:
            break
        in_links = len(line) if line in labels else sum(len(label) for label in labels if label in line)
        linked += min(in_links, len(line))
        is_entry = in_links and len(line) - in_links <= _MAX_CAPTION
        own += 0 if is_entry or line in headings else len(line) - in_links
    return own, linked
