"""What a page says about itself."""

import re
from collections.abc import Iterable, Mapping, Sequence

from turbohtml import Doctype, Document

from searchbot.extract.dates import timestamp
from searchbot.extract.shown_dates import own_times, stated_change
from searchbot.extract.structured_data import json_ld_tags
from searchbot.extract.visible_text import one_line

Meta = Mapping[str, Sequence[str]]

_PUBLISHED = (
    "article:published_time",
    "jsonld:datepublished",
    "datepublished",
    "dcterms.issued",
    "dcterms.created",
    "dc.date",
    "date",
)
_MODIFIED = (
    "article:modified_time",
    "jsonld:datemodified",
    "datemodified",
    "og:updated_time",
    "dcterms.modified",
    "last-modified",
)
_AUTHOR = ("jsonld:author", "dc.creator", "dcterms.creator", "citation_author", "article:author")
_LANGUAGE = ("content-language", "dc.language", "language", "og:locale", "jsonld:inlanguage")
_NAME_ATTRIBUTES = ("name", "property", "http-equiv", "itemprop")


def meta_tags(document: Document) -> dict[str, list[str]]:
    """With JSON-LD values, the markup kind, and an author from wherever the page names one."""
    tags = json_ld_tags(document)
    for element in document.select("meta[content]"):
        content = one_line(element.attr("content") or "")
        names = {(element.attr(attribute) or "").strip().lower() for attribute in _NAME_ATTRIBUTES}
        for name in sorted(names - {""}) if content else ():
            tags.setdefault(name, []).append(content)
    if "author" not in tags:
        named = ([value for value in tags.get(tag, ()) if "://" not in value] for tag in _AUTHOR)
        if authors := next(filter(None, named), None):
            tags["author"] = authors
    if kind := _markup_kind(document):
        tags["markup"] = [kind]
    return tags


def _markup_kind(document: Document) -> str | None:
    doctype = next((node for node in document if isinstance(node, Doctype)), None)
    if doctype is None:
        return "XHTML" if document.root and document.root.attr("xmlns") else None
    version = re.search(r"XHTML|HTML \d", (doctype.public_id or "").upper())
    return version[0] if version else "HTML5"


def language(document: Document, meta: Meta) -> str | None:
    root = document.root
    declared = (root and (root.attr("lang") or root.attr("xml:lang"))) or first(meta, _LANGUAGE)
    if not declared and (element := document.select_one("body[lang], body > [lang]:is(div, main, article, section)")):
        declared = element.attr("lang") or ""
    return language_in(declared)


def language_in(tag: str) -> str | None:
    code = re.match(r"\s*([a-z]{2,3})(?![^\W\d_])", tag.lower())
    return code[1] if code else None


def dates(document: Document, meta: Meta) -> tuple[str | None, str | None]:
    """When the page was published and modified."""
    published, modified = _date(meta, _PUBLISHED), _date(meta, _MODIFIED)
    if published and modified:
        return published, modified
    shown = own_times(document, written_in := language(document, meta))
    return published or shown.published, modified or shown.modified or stated_change(document, written_in)


def _date(meta: Meta, names: Iterable[str]) -> str | None:
    return next(filter(None, (timestamp(meta[name][0]) for name in names if name in meta)), None)


def first(meta: Meta, names: Iterable[str]) -> str:
    return next((meta[name][0] for name in names if name in meta), "")
