"""From a response to a document. Crawl, apply and explain all go through these functions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from searchbot.document import TEASER_PRIORITY, Document
from searchbot.extract.dates import timestamp
from searchbot.extract.result import EXTRACTOR_VERSION, Extracted
from searchbot.indexing.templates.cleaning import Cleaned
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import digest_values
from searchbot.ledger.responses import Head
from searchbot.profile.loader import Profile
from searchbot.rules.pages.categories import Assignment, collect
from searchbot.rules.pages.link_pages import LinkedText, is_teaser_page
from searchbot.rules.pages.overrides import Override
from searchbot.rules.pages.readers import Groups
from searchbot.rules.pages.regions import TextRules
from searchbot.rules.patterns.pattern import Line
from searchbot.rules.urls.addresses import host_of, is_file, readable_name
from searchbot.rules.urls.roles import Role
from searchbot.rules.urls.routing import route
from searchbot.rules.urls.shown_url import REBASE_TAG, rebase, rewrite_steps

MAX_ABSTRACT_LENGTH = 2000
MAX_PRIORITY = 255
# The digests of the extract and the template stand for the long fields, and the labels have one of their own.
_IN_OTHER_DIGESTS = ("content", "headings", "index", "categories")

decode_extract = msgspec.msgpack.Decoder(Extracted).decode


def stored_extract(ledger: Ledger, url_id: int) -> Extracted | None:
    stored = ledger.responses.get(url_id)
    return decode_extract(stored.extract) if stored else None


def text_rules_for(profile: Profile, url: str, role: str) -> TextRules:
    rules = profile.text_rules.for_url(url)
    return replace(rules, boilerplate="off") if role == Role.ROW else rules


def extract_digest(head: Head, rules: TextRules, role: str) -> str:
    """Changes whenever extraction might give another result."""
    reading = Role.PAGE if role == Role.SINGLE else role
    return digest_values(EXTRACTOR_VERSION, head.digest, head.content_type, head.links, rules.meaning(), reading)


def document_digest(digest_of_extract: str, digest_of_template: str, document: Mapping[str, Any]) -> str:
    """Changes whenever the rules make another document of a page."""
    text = digest_values(
        digest_of_extract, [value for name, value in document.items() if name not in _IN_OTHER_DIGESTS]
    )
    return f"{text}{digest_of_template} {labels_digest(document['index'], document['categories'])}"


def template_digest(cleaned: Cleaned) -> str:
    """Changes whenever its site's template takes something else from a page."""
    return f"/{digest_values(cleaned.removals, cleaned.page.title)}" if cleaned.removals else ""


def template_digest_in(digest_of_document: str) -> str:
    return "".join(digest_of_document.partition(" ")[0].partition("/")[1:])


def labels_digest(index: str, categories: dict[str, list[str]]) -> str:
    return digest_values(index, categories)


def labels_of(
    profile: Profile, url: str, role: str, meta: Mapping[str, Sequence[str]], override: Override
) -> tuple[str, dict[str, list[str]]]:
    return index_of(profile, url, role)[0], collect(assignments_of(profile, url, meta, override))


def assignments_of(
    profile: Profile, url: str, meta: Mapping[str, Sequence[str]], override: Override
) -> Iterator[Assignment]:
    assignments = profile.categories.assign(url, meta)
    return override.replace_categories(assignments) if override.categories else assignments


def index_of(profile: Profile, url: str, role: str) -> tuple[str, Line | None]:
    return route(profile.routes, url, profile.name.lower() if role == Role.ROW or is_file(url) else None)


def readers_of(profile: Profile, url: str, role: str, page: Extracted | None) -> tuple[Groups, Line | None]:
    return profile.readers.of(url, page.meta if page and role == Role.ROW else None)


def link_changes(profile: Profile, url: str, page: Extracted) -> Iterator[tuple[str, object]]:
    """Each link that replaces the one shown before, and what asked for it."""
    if (public := profile.secrets.left_out_of(url)) != url:
        yield (url := public), "leaving out its secret"
    tag = page.meta.get(REBASE_TAG)
    if tag and (link := rebase(tag[0], url, profile.admission.scope.root_of(url), profile.may_link_to)):
        yield (url := link), f"the page's {REBASE_TAG}"
    yield from rewrite_steps(profile.rewrites, url)


def build_document(profile: Profile, url: str, role: str, head: Head, cleaned: Cleaned, override: Override) -> Document:
    page = cleaned.page
    index, categories = labels_of(profile, url, role, page.meta, override)
    *_, shown = [url, *(link for link, _ in link_changes(profile, url, page))]
    shown = override.get("link", shown)
    document: Document = {
        "url": shown,
        "host": host_of(shown),
        "profile": profile.name,
        "index": index,
        "title": override.get("title") or page.title or readable_name(url),
        "headings": page.headings,
        "abstract": override.get("abstract", _abstract(profile, page, cleaned.shared_descriptions)),
        "content": page.content,
        "categories": categories,
        "language": override.get("language", page.language),
        "content_type": page.media_type,
        "size": head.size,
        "published": override.get("published", page.published),
        "modified": page.modified or (timestamp(head.changed) if head.changed else None),
        "indexed_at": None,
        "priority": override.get("priority", _priority(url, page)),
    }
    if groups := readers_of(profile, url, role, page)[0]:
        document["readers"] = list(groups)
    if keywords := override.get("keywords"):
        document["keywords"] = keywords
    if page.translation:
        document["translation_group"], hreflang = page.translation
        document["hreflang"] = hreflang or document["language"] or ""
    return document


def description_tags(profile: Profile) -> list[str]:
    return [tag.strip().lower() for tag in profile.options.abstract.meta]


def _abstract(profile: Profile, page: Extracted, shared_descriptions: Sequence[str]) -> str:
    if page.abstract:
        return page.abstract
    wanted = profile.options.abstract
    for tag in description_tags(profile):
        if (values := page.meta.get(tag)) and values[0] not in shared_descriptions:
            return re.sub(r"(?i) ?<br ?/?> ?", "\n", values[0][:MAX_ABSTRACT_LENGTH]).strip()
    words = (page.content if page.opening is None else page.opening)[:MAX_ABSTRACT_LENGTH].split(maxsplit=wanted.words)
    # Ten characters a word bound the abstract of a script that has no spaces.
    return " ".join(words[: wanted.words])[: 10 * wanted.words]


def _priority(url: str, page: Extracted) -> int:
    written = (page.meta.get("phd-spy-priority") or page.meta.get("phd-spy-revision") or [""])[0]
    if written.isascii() and written.isdigit():
        return min(int(written[:9]), MAX_PRIORITY)
    text = LinkedText(page.title, page.content, page.headings, page.links, page.link_texts)
    return TEASER_PRIORITY if is_teaser_page(url, text) else 0
