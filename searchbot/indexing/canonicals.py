"""Whether the page that another names as canonical can stand for it. Sites often get these links wrong."""

import re
from enum import StrEnum

from searchbot.indexing.documents import stored_extract
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import readers_mark_in
from searchbot.ledger.pages import PageRow
from searchbot.rules.urls.addresses import path_of
from searchbot.rules.urls.traps import MAX_REDIRECTS

# More texts under other paths than this, and the link is a mistake in a template.
MAX_VARIANTS = 10


class Ignored(StrEnum):
    """Why a canonical link does not count."""

    NOT_INDEXED = "it is not indexed"
    OTHER_INDEX = "it goes to another index"
    OTHER_READERS = "it has other readers"
    HOME_PAGE = "it is the home page"
    NAMED_BY_MANY = "too many different pages name it"
    OTHER_TEXT = "it has other text"
    NAMES_ANOTHER = "it names yet another page"


def join_canonical_group(ledger: Ledger, page: PageRow) -> PageRow:
    verdict = judge_canonical(ledger, page)
    return ledger.pages.set_duplicate_group(page, (page if isinstance(verdict, Ignored) else verdict).fingerprint)


def rejoin_canonical_groups(ledger: Ledger) -> None:
    """At the end of a run, since a link's target may have come, changed or gone after the page that names it."""
    for page in ledger.pages.with_canonical():
        join_canonical_group(ledger, page)


def judge_canonical(ledger: Ledger, page: PageRow) -> PageRow | Ignored:
    """The page at the end of the canonical links that count, or why this page's link is of no use."""
    chain = [page]
    while chain[-1].canonical and len(chain) <= MAX_REDIRECTS:
        target = _judge_link(ledger, chain[-1])
        if isinstance(target, Ignored) and len(chain) == 1:
            return target
        if isinstance(target, Ignored) or any(target.url_id == passed.url_id for passed in chain):
            break
        chain.append(target)
    end = chain[-1]
    # The document would then be this page's, and could lack words of the other.
    if end.canonical and end.fingerprint != page.fingerprint and _preference(page) < _preference(end):
        return Ignored.NAMES_ANOTHER
    return end


def _preference(page: PageRow) -> tuple[bool, int, str]:
    """The ledger's order for choosing a representative among pages that all have a canonical link."""
    return page.url.startswith("http:"), len(page.url), page.url


def _judge_link(ledger: Ledger, page: PageRow) -> PageRow | Ignored:
    target = _page_at(ledger, page.canonical or "")
    if target is None or target.pending_deletion:
        return Ignored.NOT_INDEXED
    if target.fingerprint == page.fingerprint:
        return target
    if readers_mark_in(target.fingerprint) != readers_mark_in(page.fingerprint):
        return Ignored.OTHER_READERS
    if target.index_name != page.index_name:
        return Ignored.OTHER_INDEX
    if path_of(target.url) != path_of(page.url):
        record = ledger.urls.get(target.url_id)
        if path_of(target.url) == "/" or (record and record.depth == 0):
            return Ignored.HOME_PAGE
        if ledger.pages.count_other_texts_naming(page.canonical or "", MAX_VARIANTS + 1) > MAX_VARIANTS:
            return Ignored.NAMED_BY_MANY
    return target if words_of(_text(ledger, page)) <= words_of(_text(ledger, target)) else Ignored.OTHER_TEXT


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _page_at(ledger: Ledger, url: str) -> PageRow | None:
    for _ in range(MAX_REDIRECTS):
        record = ledger.urls.find(url)
        if record is None or not record.target:
            return ledger.pages.get(record.id) if record else None
        url = record.target
    return None


def _text(ledger: Ledger, page: PageRow) -> str:
    """Title and text. It takes the extracted title, so that an override does not split a duplicate group."""
    document, extract = ledger.pages.source(page.url_id), stored_extract(ledger, page.url_id)
    return f"{extract.title if extract else document.get('title')} {document.get('content') or ''}"
