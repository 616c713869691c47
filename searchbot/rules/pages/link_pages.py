"""Pages that only lead to others: folder listings, and tag, archive, pager and filter pages.

A list of links alone is not enough, as a manual's table of contents is one too. The address must say so as well.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from searchbot.rules.pages.margins import SENTENCE_ENDS
from searchbot.rules.urls.addresses import origin_of, path_of

MAX_OWN_TEXT = 400  # characters, enough for a tag's description and the words around a list
MANY_FILTERS = 4

_MAX_CAPTION = 50  # characters beside a link on its line, such as a date, a size or a price
_MAX_LINES = 2000
_FIRST_HEADINGS = 6
_GROUP = (
    r"tags?|tagged|labels?|categor(?:y|ies|ia|ias|ie)|cat|kategorien?|cat%C3%A9gorie|schlagwort|etiquetas?"
    r"|(?:product|post)[-_](?:tag|cat|category)"
)
_END = r"/?(?:index\.html)?(?:\?|$)"
_LISTING_ADDRESS = re.compile(
    rf"/(?:(?:{_GROUP})(?:/[^/?]+)?|archives?|(?:page|seite|pagina)[/-]?\d+|(?:19|20)\d\d(?:/\d\d)?){_END}"
    rf"|[/=](?:{_GROUP})(?::|%3A)|\?(?:{_GROUP})=[^&]*$|[?&](?:(?:sort|order)(?:_?by)?=|idx=(?!\d))"
    r"|[?&](?:paged=\d+|(?:do|action|view)=(?:index|list))(?:&|$)",
    re.IGNORECASE,
)
# Short pages have these too: a person's, a day's post, ?page=7 for a page's id, or a product within its category.
_DOUBTFUL_ADDRESS = re.compile(
    rf"/(?:authors?(?:/[^/?]+)?|(?:19|20)\d\d/\d\d/\d\d){_END}|[/=]authors?(?::|%3A)|[?&](?:{_GROUP}|authors?)="
    r"|[?&](?:page|pg|seite|offset|start)=\d+(?:&|$)",
    re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(r"[?&](?:page|pg|seite|offset|start)=", re.IGNORECASE)
_PERSON = re.compile(r"[/?](?:members?|users?|u|profiles?|people)[/.=]|memberlist", re.IGNORECASE)
_NAMES_ONE_ITEM = re.compile(r"[?&](?:id|pid|nr|sku|title|(?:products?|item|article)(?:_?id)?)=", re.IGNORECASE)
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
    is_certain = bool(_LISTING_ADDRESS.search(url, len(origin_of(url)))) or _combines_filters(url, page.links)
    if not (is_certain or _has_doubtful_address(url)):
        return False
    teasers = _teaser_headings(url, page)
    own, linked, has_sentence = _measure(page, teasers)
    return own <= MAX_OWN_TEXT and (bool(teasers) or linked > own) and (is_certain or not has_sentence)


def is_teaser_page(url: str, page: LinkedText) -> bool:
    """Whether it shows the titles and first words of other pages, at any address, as a blog's first page does."""
    # This is asked of every page, and few have a linked heading.
    if set(page.headings[1:_FIRST_HEADINGS]).isdisjoint(chain.from_iterable(page.link_texts.values())):
        return False
    teasers = _teaser_headings(url, page)
    return len(teasers) > 1 and _measure(page, teasers)[0] <= MAX_OWN_TEXT


def _is_prose(line: str) -> bool:
    """An entry of a listing has a name, a date and a size, however long it is."""
    return sum(word.isalpha() for word in line.split()) > 8


def _has_listing_address(url: str) -> bool:
    return bool(_LISTING_ADDRESS.search(url, len(origin_of(url)))) or _has_doubtful_address(url)


def _has_doubtful_address(url: str) -> bool:
    """With a page number, an id may as well be that of the list."""
    if not _DOUBTFUL_ADDRESS.search(url, len(origin_of(url))):
        return False
    return bool(_PAGE_NUMBER.search(url) or not _NAMES_ONE_ITEM.search(url))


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


def _measure(page: LinkedText, teasers: set[str]) -> tuple[int, int, bool]:
    """The page's own characters, those in links, and whether it has a sentence of its own, up to the first teaser."""
    labels = {text for texts in page.link_texts.values() for text in texts}
    headings, own, linked, has_sentence = {page.title, *page.headings}, 0, 0, False
    for line in page.content.split("\n", _MAX_LINES):
        if line in teasers or own > MAX_OWN_TEXT:
            break
        in_links = len(line) if line in labels else sum(len(label) for label in labels if label in line)
        linked += min(in_links, len(line))
        is_entry = in_links and len(line) - in_links <= _MAX_CAPTION
        if not (is_entry or line in headings):
            own += len(line) - in_links
            has_sentence |= line.endswith(SENTENCE_ENDS) or _is_prose(line)
    return own, linked, has_sentence
