"""What a page says about itself."""

import re
from collections.abc import Iterable, Mapping, Sequence

from turbohtml import Document

from searchbot.extract.visible_text import one_line

PUBLISHED_TAGS = ("article:published_time", "dcterms.issued", "dcterms.created", "dc.date", "date")
MODIFIED_TAGS = ("article:modified_time", "dcterms.modified", "last-modified")


def meta_tags(document: Document) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for element in document.select("meta[content]"):
        content = one_line(element.attr("content") or "")
        names = {(element.attr(attribute) or "").strip().lower() for attribute in ("name", "property", "http-equiv")}
        for name in sorted(names - {""}) if content else ():
            tags.setdefault(name, []).append(content)
    return tags


def title(document: Document) -> str:
    element = document.select_one("title:not(svg title)")
    return one_line(element.text) if element else ""


def language(document: Document, meta: Mapping[str, Sequence[str]]) -> str | None:
    declared = (document.root and document.root.attr("lang")) or first(meta, ["content-language", "dc.language"])
    code = re.match(r"\s*([a-z]{2,3})(?![a-z])", declared.lower())
    return code[1] if code else None


def first(meta: Mapping[str, Sequence[str]], names: Iterable[str]) -> str:
    return next((meta[name][0] for name in names if name in meta), "")
