"""Compare what a crawl indexed with what the site was filled with."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from benchmarks.real_software.articles import Article
from benchmarks.real_software.crawls import Crawl
from benchmarks.real_software.software import Software

COLUMNS = (
    "Site",
    "Version",
    "Articles indexed",
    "With their whole text",
    "With their title",
    "With their date",
    "Junk documents",
    "Listings among them",
    "Abstracts with a template line",
    "Texts with a menu",
    "Requests an article",
    "Also for scripts and data",
    "Ending",
)
_MENU_ENTRIES = 10  # an article names only a few others
_RESOURCE = re.compile(r"\.(js|css|md|json)$")


def score(software: Software, articles: Sequence[Article], crawl: Crawl) -> list[str]:
    """The cells after the site and the version. An article counts only at its own address: a copy is junk."""
    documents = {unquote(document["url"].removeprefix(crawl.origin)): document for document in crawl.documents}
    found = [(article, documents[path]) for article in articles if (path := software.path(article)) in documents]
    junk = documents.keys() - {"/", *software.plain_pages, *map(software.path, articles)}
    # The site's description is a fair abstract of its start page.
    abstracts = [document["abstract"] for path, document in documents.items() if path not in ("/", "/#/")]
    listed = {*junk, "/"}  # a start page may well list the articles
    resources = sum(bool(_RESOURCE.search(path)) for path in crawl.requests)
    return [
        f"{len(found)} of {len(articles)}",
        str(sum(_has_text(document, article) for article, document in found)),
        str(sum(document["title"] == article.title for article, document in found)),
        str(sum(_has_date(document, article) for article, document in found)),
        f"{len(junk)} of {len(documents)} ({len(junk) / max(len(documents), 1):.0%})",
        str(sum(bool(re.search(software.listings, path)) for path in junk)),
        str(sum(any(line in abstract for line in software.template_lines) for abstract in abstracts)),
        str(sum(_has_menu(document, articles) for path, document in documents.items() if path not in listed)),
        f"{(len(crawl.requests) - resources) / len(articles):.1f}",
        f"{resources / len(articles):.1f}",
        crawl.ending,
    ]


def _has_text(document: dict[str, Any], article: Article) -> bool:
    return all(words in document["content"] for words in (article.lead, *dict(article.sections).values()))


def _has_menu(document: dict[str, Any], articles: Sequence[Article]) -> bool:
    return sum(article.title in document["content"] for article in articles) >= _MENU_ENTRIES


def _has_date(document: dict[str, Any], article: Article) -> bool:
    """Some programs show only the first date and some only the last, so either will do."""
    days = {f"{date:%Y-%m-%d}" for date in (article.dates[0], article.dates[-1])}
    return any((document[field] or "")[:10] in days for field in ("published", "modified"))
