"""Tells the owner when the pages themselves have cut a crawl short, and which line helps."""

from collections.abc import Iterable, Iterator, Sequence

from searchbot.extract.result import Extracted
from searchbot.indexing.documents import decode_extract
from searchbot.ledger import Ledger
from searchbot.ledger.findings import Change, Tally
from searchbot.profile.files import OPTIONS_FILE
from searchbot.profile.loader import Profile
from searchbot.rules.pages.page_robots import page_wishes
from searchbot.rules.reasons import Kind
from searchbot.rules.urls.addresses import is_file, origin_of
from searchbot.rules.urls.roles import Role
from searchbot.rules.urls.shapes import escaped
from searchbot.terminal import counted

FEW_URLS = 5

_NAME_PAGES = f"Name the other pages under sitemaps or start_urls in {OPTIONS_FILE}."
_SCRIPTS_ADVICE = (
    f"Links that scripts make or follow, such as #/guide, need a browser. {OPTIONS_FILE} says render: never."
)
_DOKUWIKI_ADVICE = (
    "DokuWiki says that of missing and closed pages, and of any page for five days after an edit. To index edited "
    'pages at once, set its indexdelay to 0, or see "DokuWiki" in docs/wikis-blogs-shops.md.'
)


def early_end_hints(profile: Profile, ledger: Ledger, tallies: Sequence[Tally]) -> Iterator[str]:
    """For a crawl that has reached only a few URLs of its sites. The summary counts those that a rule kept out."""
    if sum(tally.urls for tally in tallies if tally.kind != Kind.OTHER_SITE) > FEW_URLS:
        return

    def has_unreached(links: Iterable[str]) -> bool:
        web = (link for link in links if link.startswith("http"))
        return any(link in profile.admission.scope and not ledger.urls.find(link) for link in web)

    for url, role, stored in ledger.responses.of_run(ledger.runs.last_complete()):
        page = decode_extract(stored.extract)
        if role != Role.PAGE or is_file(url):
            continue
        says_nofollow = page_wishes(page.meta, stored.head.robots).nofollow
        if says_nofollow and has_unreached(page.links) and not profile.admission.line_that_ignores_meta_robots(url):
            yield from (f"{url} says nofollow, so its links were not followed.", _advice(ledger, url))
            return
        if _is_only_page(tallies, page) and not page.links:
            has_nofollow = has_unreached(page.unfollowed or ())
            why = "has only links that are marked nofollow" if has_nofollow else "has no links"
            yield f"{url} {why}, so the crawl ended there. {_NAME_PAGES}"
            if profile.options.render == "never" and not has_nofollow:
                yield _SCRIPTS_ADVICE


def noindex_hints(ledger: Ledger, tallies: Sequence[Tally], changes: Iterable[Change]) -> Iterator[str]:
    """Where whole shapes of URL say noindex, the site means its forms and histories. Then only deletions count."""
    kinds = {tally.kind: tally for tally in tallies}
    if (noindex := kinds.get(Kind.NOINDEX)) and (
        Kind.BARREN not in kinds or any(Kind.NOINDEX.is_kind_of(change.why) for change in changes)
    ):
        yield f"{counted(noindex.urls, 'page')} said noindex, such as {noindex.example}"
        yield _advice(ledger, noindex.example)


def _is_only_page(tallies: Sequence[Tally], page: Extracted) -> bool:
    return page.media_type == "text/html" and sum(tally.urls for tally in tallies) == 1


def _advice(ledger: Ledger, url: str) -> str:
    stored = ledger.responses.extract_at(url)
    if stored and "DokuWiki" in decode_extract(stored).meta.get("generator", ()):
        return _DOKUWIKI_ADVICE  # overruling it would index "Permission Denied", and keep deleted pages
    pattern = f"^{escaped(origin_of(url))}/"
    return f"To overrule that on a site of your own, add to {OPTIONS_FILE}: ignore_meta_robots: ['{pattern}']"
