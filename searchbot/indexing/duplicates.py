"""The duplicates of overridden pages."""

from collections.abc import Iterable, Iterator

from searchbot.extract.result import Extracted
from searchbot.indexing.canonicals import words_of
from searchbot.indexing.documents import index_of, readers_of, stored_extract
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import fingerprint_of
from searchbot.ledger.pages import PageRow
from searchbot.ledger.urls import UrlRecord
from searchbot.profile.loader import Profile
from searchbot.rules.urls.addresses import readable_name

SHARE_OF_A_COPY = 0.5  # of the words of a hidden page, in one that names it as canonical


def own_fingerprint(profile: Profile, record: UrlRecord, page: Extracted) -> str:
    """The fingerprint that the page would have without overrides."""
    groups, _ = readers_of(profile, record.url, record.role, page)
    return fingerprint_of(page.full_title or page.title or readable_name(record.url), page.content, groups)


def indexed_duplicates(profile: Profile, ledger: Ledger, hidden: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each of the URLs whose text is still indexed, with the URL that it is indexed under.

    Such a duplicate is only reported. Hiding it too would remove the original when an owner hides a mirror.
    """
    without_copy = set()
    for url in hidden:
        if (record := ledger.urls.find(url)) and (page := stored_extract(ledger, record.id)):
            duplicate = ledger.pages.representative(
                (index_of(profile, url, record.role)[0], own_fingerprint(profile, record, page))
            )
            if duplicate and _is_shown(profile, duplicate):
                yield url, duplicate.url
            else:
                without_copy.add(url)
    for duplicate in ledger.pages.with_canonical() if without_copy else ():
        if (
            duplicate.canonical in without_copy
            and _is_shown(profile, duplicate)
            and _is_variant_of_canonical(ledger, duplicate)
        ):
            without_copy.remove(duplicate.canonical)
            yield duplicate.canonical, duplicate.url


def _is_shown(profile: Profile, page: PageRow) -> bool:
    return not (page.pending_deletion or profile.overrides.of(page.url).get("hide"))


def _is_variant_of_canonical(ledger: Ledger, page: PageRow) -> bool:
    record = ledger.urls.find(page.canonical or "")
    ours, theirs = stored_extract(ledger, page.url_id), record and stored_extract(ledger, record.id)
    if not (ours and theirs):
        return False
    words = words_of(theirs.content)
    return len(words & words_of(ours.content)) >= SHARE_OF_A_COPY * len(words)
