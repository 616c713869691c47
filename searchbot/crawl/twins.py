"""The duplicates of overridden pages."""

from collections.abc import Iterable, Iterator

from searchbot.crawl.canonicals import words_of
from searchbot.crawl.documents import index_of, stored_extract
from searchbot.extract.result import Extracted
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import fingerprint_of
from searchbot.ledger.pages import PageRow
from searchbot.profile.loader import Profile
from searchbot.rules.urls import readable_name

SHARE_OF_A_COPY = 0.5  # of the words of a hidden page, in one that names it as canonical


def own_fingerprint(url: str, page: Extracted) -> str:
    """The one that the ledger gives a page which nothing overrides."""
    return fingerprint_of(page.full_title or page.title or readable_name(url), page.content)


def indexed_twins(profile: Profile, ledger: Ledger, hidden: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each of the URLs whose text is still indexed, with the URL that it is indexed under.

    A twin is told of and not hidden, since hiding a mirror must not cost the original.
    """
    without_copy = set()
    for url in hidden:
        if (visit := ledger.urls.find(url)) and (page := stored_extract(ledger, visit.id)):
            twin = ledger.pages.speaker((index_of(profile, url, visit.role)[0], own_fingerprint(url, page)))
            if twin and _is_shown(profile, twin):
                yield url, twin.url
            else:
                without_copy.add(url)
    for twin in ledger.pages.with_canonical() if without_copy else ():
        if twin.canonical in without_copy and _is_shown(profile, twin) and _is_variant_of_canonical(ledger, twin):
            without_copy.remove(twin.canonical)
            yield twin.canonical, twin.url


def _is_shown(profile: Profile, page: PageRow) -> bool:
    return not (page.leaving or profile.overrides.of(page.url).get("hide"))


def _is_variant_of_canonical(ledger: Ledger, page: PageRow) -> bool:
    visit = ledger.urls.find(page.canonical or "")
    ours, theirs = stored_extract(ledger, page.url_id), visit and stored_extract(ledger, visit.id)
    if not (ours and theirs):
        return False
    words = words_of(theirs.content)
    return len(words & words_of(ours.content)) >= SHARE_OF_A_COPY * len(words)
