"""Where a URL leads, as arrivals for the frontier."""

from collections.abc import Callable, Iterator
from functools import cache

from searchbot.crawl.documents import stored_extract
from searchbot.extract.result import Extracted
from searchbot.ledger import Ledger
from searchbot.ledger.urls import NO_PARENT, Arrival, Visit
from searchbot.rules.admission import Admission
from searchbot.rules.endless_series import FIRST_SUSPECT_DEPTH, are_alike, suspicion_of_step
from searchbot.rules.roles import LISTS, Role
from searchbot.rules.traps import MAX_URL_LENGTH
from searchbot.rules.urls import is_file, normalize, same_place, site_of, with_prefix

DATABASES = "databases"  # the site of rows, whatever their URLs

# Lists and databases decide what other URLs are, so they go before all else; a site's sitemaps go before its pages.
FIRST, SITEMAPS, LAST = range(3)
# Behind a site's other pages wait those of a failing section, those that failed in an earlier run, and then retries.
# The second kind is spread over several turns at random, so that a site that is left does not leave the same ones.
SUSPECTS, FAILED_EARLIER, RETRIES = 3, range(4, 8), 8
_TURNS: dict[str, int] = {**dict.fromkeys((*LISTS, Role.DATABASE, Role.ROW), FIRST), Role.SITEMAP: SITEMAPS}
_MAX_SITE_LENGTH = 300  # no longer name can be looked up


def turn_of(role: str) -> int:
    return _TURNS.get(role, LAST)


def arrival(url: str, role: str, parent: int | None, depth: int, redirects: int = 0, *, named: bool = False) -> Arrival:
    site = DATABASES if role == Role.ROW else site_of(url)[:_MAX_SITE_LENGTH]
    if len(url) > MAX_URL_LENGTH and not (named or is_file(url) or role == Role.ROW):
        url = url[: MAX_URL_LENGTH + 1]  # enough to be refused
    return Arrival(url, site, role, turn_of(role), parent, depth, redirects, named)


def depth_of_unknown_way(admission: Admission) -> int:
    """Of a URL that only the index or a request made known: it may stay, but leads no further than that."""
    return admission.depth_limit.links if admission.depth_limit else 1


def way_to_requested(ledger: Ledger, admission: Admission, url: str, walk: int) -> Arrival:
    visit = ledger.urls.find(url)
    if visit and visit.run == walk:
        return visit.way._replace(skip=None)
    if start := admission.starts.get(url):
        return arrival(url, start.role, None, 0, named=True)
    if visit and visit.parent is not None and not visit.skip:
        return visit.way._replace(orphan=True, named=False)
    return arrival(url, Role.PAGE, NO_PARENT, depth_of_unknown_way(admission))._replace(orphan=True)


class Leads:
    def __init__(
        self, ledger: Ledger, admission: Admission, is_news: Callable[[str, int], bool] = lambda *_: True
    ) -> None:
        self._ledger = ledger
        self._admission = admission
        self._is_news = is_news

    def of_redirect(self, visit: Visit, target: str) -> Arrival:
        named = bool(visit.named) and (visit.role == Role.SITEMAP or same_place(visit.url, target))
        named = named and site_of(target) == visit.site and visit.redirects < 2
        lead = arrival(target, visit.role, visit.id, visit.depth, visit.redirects + 1, named=named)
        return lead._replace(suspicion=visit.suspicion)

    def of_page(self, visit: Visit, page: Extracted) -> list[Arrival]:
        if visit.role in LISTS:
            return list(self._of_list(visit, page))
        depth, is_news = visit.depth + 1, self._is_news
        links = map(self._admission.identify, page.links) if self._admission.case_insensitive else page.links
        leads = [arrival(url, self._role_of(url), visit.id, depth) for url in links if is_news(url, depth)]
        if leads and not page.is_listing and visit.depth >= FIRST_SUSPECT_DEPTH:
            suspicion = cache(lambda: self._suspicion(visit, page))
            leads = [
                lead._replace(suspicion=suspicion()) if suspicion() and are_alike(visit.url, lead.url) else lead
                for lead in leads
            ]
        return leads + [arrival(url, Role.SITEMAP, visit.id, visit.depth, visit.redirects + 1) for url in page.sitemaps]

    def widen_scope_by_stored_lists(self) -> None:
        for url, start in self._admission.starts.items():
            visit = self._ledger.urls.find(url) if start.role in LISTS else None
            if visit and (page := stored_extract(self._ledger, visit.id)):
                self.of_page(visit, page)

    def _role_of(self, url: str) -> Role:
        return Role.FOLDER if url.endswith("/") and is_file(url) and self._admission.scope.lists(url) else Role.PAGE

    def _of_list(self, visit: Visit, page: Extracted) -> Iterator[Arrival]:
        start = self._admission.starts.get(visit.url)
        role = Role.SINGLE if visit.role == Role.SINGLE_LIST else Role.PAGE
        for entry in page.links:
            if url := normalize(with_prefix(entry, start.prefix if start else None), visit.url):
                self._admission.scope.add(url, single=role is Role.SINGLE)
                yield arrival(self._admission.identify(url), role, visit.id, 0, named=True)

    def _suspicion(self, visit: Visit, page: Extracted) -> int:
        parent = self._ledger.urls.get(visit.parent)
        before = stored_extract(self._ledger, parent.id) if parent and are_alike(parent.url, visit.url) else None
        if before is None:
            return 0
        texts = (f"{one.title}\n{one.content}" for one in (page, before))
        step = suspicion_of_step(visit.url, *texts)
        return visit.suspicion + step if step else 0
