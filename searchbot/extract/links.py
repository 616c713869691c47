"""Where a page leads."""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from urllib.parse import quote

import turbohtml
from turbohtml import Document

from searchbot.extract.controls import disarm_controls
from searchbot.extract.metadata import language
from searchbot.extract.result import MAILTO, Extracted
from searchbot.rules.urls.addresses import normalize, resolve, without_anchor

_LINKS = (
    "a[href], a[xlink\\:href], area[href], frame[src], iframe[src]:not([srcdoc]), "
    ":is(embed[src], object[data]):not([type^=image i], [type^=audio i], [type^=video i]), "
    "link[href]:is([rel~=next i], [rel~=prev i], [rel~=alternate i]:is([hreflang], [type$=pdf i]):not([type$='+xml']))"
)
_UNFOLLOWED = "[rel~=nofollow i], [spy=ignore i]"
_LONGEST_TAG = 35
_QUERY = re.compile(r"^([^?#]*\?)([^#]*)")
_SENT_AS_IS = "!$%&()*+,/:;=?@[\\]^`{|}"
# Where Python has another name for the encoding that browsers mean.
_CODECS = {
    "shift_jis": "cp932", "euc-kr": "cp949", "gbk": "gb18030", "big5": "big5hkscs", "windows-874": "cp874",
    "iso-8859-8-i": "iso-8859-8", "x-mac-cyrillic": "mac-cyrillic", "x-user-defined": "ascii", "replacement": "utf-8",
}  # fmt: skip

# Such a reference leads to the same address from all pages of a folder, and menus repeat it on each.
_HAS_PATH = re.compile(r"(?:https?://|[\w./](?!.*:)).{0,300}\Z")
_WEB_FOLDER = re.compile(r"https?://[^/?#]+/(?:[^?#]*/)?")
_normalize_cached = lru_cache(5000)(normalize)


def add_links(page: Extracted, document: Document, url: str, encoding: str = "utf-8") -> dict[str, str | None]:
    """Returns the target of each reference that is followed to another page."""
    disarm_controls(document)
    base_element = document.select_one("base[href]")
    base = (base_element and resolve(base_element.attr("href") or "", url)) or url
    unfollowed = _UNFOLLOWED + (", div.nospy *" if document.select_one("div.nospy") else "")
    avoided = _references(document, f":is({unfollowed}):is({_LINKS})")
    references = _references(document, f":is({_LINKS}):not({unfollowed})" if avoided else _LINKS)
    canonical_element = document.select_one("link[rel~=canonical i][href]")
    canonical = _target(canonical_element.attr("href") or "", base, encoding) if canonical_element else None
    refresh = document.meta_refresh() if document.select_one("meta[http-equiv=refresh i]:not(noscript *)") else None
    target = _target(refresh[1], base, encoding) if refresh and refresh[1] else None
    if refresh and refresh[0] == 0 and target not in (None, url):
        page.not_indexable = "redirect: by a meta refresh"
    targets = {reference: link for reference in references if (link := _target(reference, base, encoding)) != url}
    links = dict.fromkeys([*targets.values(), canonical, target])
    page.links = [link for link in links if link and link != url]
    page.canonical = canonical if canonical != url else None
    page.translation = _translation(document, base, encoding, url, page.canonical)
    page.unfollowed = [link for reference in avoided if (link := _target(reference, base, encoding)) and link != url]
    page.unfollowed += mail_links([*(reference for reference, link in targets.items() if not link), *avoided])
    return targets


def add_header_links(page: Extracted, header_links: str, url: str) -> None:
    """`header_links` is the HTML form of some headers. The page's own canonical link and language come first."""
    add_links(headers := Extracted(), document := turbohtml.parse(header_links), url)
    page.language = page.language or language(document, {})
    page.links = list(dict.fromkeys([*page.links, *headers.links]))
    page.canonical = page.canonical or headers.canonical
    if headers.not_indexable:
        page.not_indexable = "redirect: by a Refresh header"


def _translation(
    document: Document, base: str, encoding: str, url: str, canonical: str | None
) -> tuple[str, str] | None:
    """Translations list the same pages, and so have the same digest.

    The page itself always counts among them. Some templates name the home pages on every page, which joins nothing.
    """
    tags: dict[str, str] = {}
    for link in document.select("link[rel~=alternate i][hreflang][href]"):
        tag = (link.attr("hreflang") or "").strip().lower().replace("_", "-")[:_LONGEST_TAG]
        if tag != "x-default" and (target := _target(link.attr("href") or "", base, encoding)):
            tags.setdefault(target, tag)
    own = canonical if canonical and canonical in tags and url not in tags else url
    if not tags.keys() - {own}:
        return None
    return blake2b(" ".join(sorted({own, *tags})).encode(), digest_size=8).hexdigest(), tags.get(own, "")


def _references(document: Document, selector: str) -> dict[str, None]:
    # Most of a large page's links differ only in their fragments, so they are thinned out before they are resolved.
    written = [
        one.attr("href") or one.attr("src") or one.attr("data") or one.attr("xlink:href") or ""
        for one in document.select(selector)
    ]
    return dict.fromkeys(map(without_anchor, dict.fromkeys(written)))


def _target(reference: str, base: str, encoding: str) -> str | None:
    """A browser sends the query in the page's encoding, and the rest in UTF-8."""
    if not (reference.isascii() or encoding.lower().startswith("utf")):
        codec = _CODECS.get(encoding.lower(), encoding)
        reference = _QUERY.sub(lambda found: found[1] + _encoded(found[2], codec), reference)
    if _HAS_PATH.match(reference) and (folder := _WEB_FOLDER.match(base)):
        return _normalize_cached(reference, folder[0])
    return normalize(reference, base)


def _encoded(query: str, codec: str) -> str:
    def escape(found: re.Match[str]) -> str:
        encoded = found[0].encode(codec, "xmlcharrefreplace")
        return quote(encoded, safe="" if encoded.startswith(b"&#") else _SENT_AS_IS)

    return re.sub(r"[^\x00-\x7f]", escape, query)


def mail_links(references: Iterable[str]) -> list[str]:
    stripped = map(str.strip, references)
    return [MAILTO + link[len(MAILTO) :] for link in stripped if link[: len(MAILTO)].lower() == MAILTO]
