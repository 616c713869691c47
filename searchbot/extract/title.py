"""A page's title without the name of its site, as far as the page alone shows which part that is."""

import re
from collections.abc import Mapping, Sequence

import turbohtml
from turbohtml import Document, Element

from searchbot.extract.visible_text import one_line
from searchbot.rules.pages.site_names import SEPARATOR
from searchbot.rules.urls.addresses import host_of, readable_name, words_of_file_name

_SITE_NAME_TAGS = ("og:site_name", "application-name", "jsonld:publisher")
_NAME_PLATES = "a[href='/'], a[rel~=home], .logo, #logo, .site-title, .site-name, .navbar-brand"
# A heading there may be the site's name as well as the page's.
_BANNERS = f"{_NAME_PLATES}, nav, [role=banner], #header, #hd, :is(header, .header):not(main *, article *)"
_MAX_CANDIDATES = 10


def full_title(document: Document) -> str:
    element = document.select_one("title:not(svg title)")
    return one_line(element.text) if element else ""


def without_site_name(title: str, document: Document, meta: Mapping[str, Sequence[str]], url: str) -> str:
    """The whole title, unless the page shows which end is the site's."""
    splits = [(title[: found.start()], title[found.end() :], found[0]) for found in SEPARATOR.finditer(title[:500])]
    splits = [(before, after, mark) for before, after, mark in splits if _key(before) and _key(after)]
    if not splits:
        return title
    host = host_of(url).removeprefix("www.")
    declared = [host, *host.split(".")[-2:-1], *(value for tag in _SITE_NAME_TAGS for value in meta.get(tag, ()))]
    names = {_key(name) for name in [*declared, *map(_plate_text, document.select(_NAME_PLATES)[:_MAX_CANDIDATES])]}
    headings = document.select("h1, h2")[:_MAX_CANDIDATES]
    free = [heading for heading in headings if not heading.closest(_BANNERS)]
    subjects = {_key(text) for text in [*(heading.text for heading in free), *meta.get("og:title", ())]} - names

    for before, after, _ in splits:
        if _key(after) in names and _key(before) not in names:
            return before
    for before, after, _ in reversed(splits):
        if _key(before) in names and _key(after) not in names:
            return after
    if _key(title) in {_key(heading.text) for heading in headings}:
        return title
    # Otherwise the site's name is what stands beside the heading. A colon more often starts a subtitle.
    fitting = [
        before if _key(before) in subjects else after
        for before, after, mark in splits
        if (_key(before) in subjects) != (_key(after) in subjects) and mark.strip() != ":"
    ]
    return max(fitting, key=len, default=title)


def download_title(header_links: str, url: str) -> str:
    """The name under which a browser saves the file, unless the address says more."""
    link = turbohtml.parse(header_links).select_one("a[download]")
    title = words_of_file_name(link.attr("download") or "") if link else ""
    return title if _count_words(title) >= max(1, 0 if "?" in url else _count_words(readable_name(url))) else ""


def _count_words(name: str) -> int:
    return sum(not re.search(r"\d.*\D\d|^\d+$", word) for word in name.split())  # not numbers and hashes


def _plate_text(element: Element) -> str:
    image = element.select_one("img[alt]")
    return element.text.strip() or (image and image.attr("alt")) or ""


def _key(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
