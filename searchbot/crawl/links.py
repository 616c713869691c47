"""The links that a page, a list or a redirect gives the frontier, and whether the rules admit each."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import cache

from searchbot.extract.result import Extracted
from searchbot.indexing.documents import stored_extract
from searchbot.ledger import Ledger
from searchbot.ledger.urls import NO_PARENT, DiscoveredLink, UrlRecord
from searchbot.profile.loader import Profile
from searchbot.rules.reasons import Kind, Reason
from searchbot.rules.urls.addresses import is_file, normalize, same_place, site_of, with_prefix
from searchbot.rules.urls.admission import Admission
from searchbot.rules.urls.endless_series import FIRST_SUSPECT_DEPTH, are_alike, suspicion_of_step
from searchbot.rules.urls.roles import LISTS, Role
from searchbot.rules.urls.traps import MAX_URL_LENGTH

DATABASES = "databases"  # the site of rows, whatever their URLs


class Priority(IntEnum):
    """A site's URLs are fetched in this order."""

    LISTS = 0  # and databases. They widen the scope and set roles, so every site waits for them.
    SITEMAPS = 1
    PAGES = 2
    IN_FAILING_SECTION = 3
    SPOT_CHECKS = IN_FAILING_SECTION  # and other URLs that are fetched whatever their shape
    RETRIES = 8


# URLs that failed before get one of these at random, so that a crawl which gives up does not always miss the same.
FAILED_EARLIER = range(Priority.IN_FAILING_SECTION + 1, Priority.RETRIES)
_PRIORITIES: dict[str, Priority] = {
    **dict.fromkeys((*LISTS, Role.DATABASE, Role.ROW), Priority.LISTS),
    Role.SITEMAP: Priority.SITEMAPS,
}
_MAX_SITE_LENGTH = 300  # DNS allows no name of this length


def priority_of(role: str) -> int:
    return _PRIORITIES.get(role, Priority.PAGES)


def discovered_link(
    url: str, role: str, parent: int | None, depth: int, redirects: int = 0, *, named: bool = False
) -> DiscoveredLink:
    site = DATABASES if role == Role.ROW else site_of(url)[:_MAX_SITE_LENGTH]
    if len(url) > MAX_URL_LENGTH and not (named or is_file(url) or role == Role.ROW):
        url = url[: MAX_URL_LENGTH + 1]  # enough to be refused
    return DiscoveredLink(url, site, role, priority_of(role), parent, depth, redirects, named)


def depth_of_unknown_path(admission: Admission) -> int:
    """For a URL that only the index or --url made known. It is within max_depth, and its links are not."""
    return admission.depth_limit.links if admission.depth_limit else 1


def path_to_requested(ledger: Ledger, admission: Admission, url: str, full_run: int) -> DiscoveredLink:
    """The parent and depth for a URL that --url names: those that the ledger knows, or else an orphan's."""
    record = ledger.urls.find(url)
    if record and record.run == full_run:
        return record.path._replace(skip=None)
    if start := admission.starts.get(url):
        return discovered_link(url, start.role, None, 0, named=True)
    if record and record.parent is not None and not record.skip:
        return record.path._replace(orphan=True, named=False)
    return discovered_link(url, Role.PAGE, NO_PARENT, depth_of_unknown_path(admission))._replace(orphan=True)


def refusal(profile: Profile, link: DiscoveredLink) -> Reason | None:
    """Why the rules keep a URL out, if they do. The frontier, --url and explain all ask here."""
    if link.named:
        return None
    if link.role == Role.SITEMAP and link.parent == NO_PARENT and not profile.options.sitemaps_from_robots:
        return Reason(Kind.NOT_WANTED, str(profile.file.line("sitemaps_from_robots")))
    return profile.admission.skip(link.url, link.depth, link.redirects, link.role, link.suspicion)


class LinkFinder:
    """Turns what a response points to into links with their role and depth."""

    def __init__(
        self, ledger: Ledger, admission: Admission, may_be_shorter: Callable[[str, int], bool] = lambda *_: True
    ) -> None:
        self._ledger = ledger
        self._admission = admission
        self._may_be_shorter = may_be_shorter

    def of_redirect(self, record: UrlRecord, target: str) -> DiscoveredLink:
        named = bool(record.named) and (record.role == Role.SITEMAP or same_place(record.url, target))
        named = named and site_of(target) == record.site and record.redirects < 2
        link = discovered_link(target, record.role, record.id, record.depth, record.redirects + 1, named=named)
        return link._replace(suspicion=record.suspicion)

    def of_page(self, record: UrlRecord, page: Extracted) -> list[DiscoveredLink]:
        if record.role in LISTS:
            return list(self._of_list(record, page))
        depth, may_be_shorter = record.depth + 1, self._may_be_shorter
        urls = map(self._admission.identify, page.links) if self._admission.case_insensitive else page.links
        links = [
            discovered_link(url, self._role_of(url), record.id, depth) for url in urls if may_be_shorter(url, depth)
        ]
        if links and not page.is_listing and record.depth >= FIRST_SUSPECT_DEPTH:
            suspicion = cache(lambda: self._suspicion(record, page))
            links = [
                link._replace(suspicion=suspicion()) if suspicion() and are_alike(record.url, link.url) else link
                for link in links
            ]
        return links + [
            discovered_link(url, Role.SITEMAP, record.id, record.depth, record.redirects + 1) for url in page.sitemaps
        ]

    def widen_scope_by_stored_lists(self) -> None:
        for url, start in self._admission.starts.items():
            record = self._ledger.urls.find(url) if start.role in LISTS else None
            if record and (page := stored_extract(self._ledger, record.id)):
                self.of_page(record, page)

    def _role_of(self, url: str) -> Role:
        return Role.FOLDER if url.endswith("/") and is_file(url) and self._admission.scope.lists(url) else Role.PAGE

    def _of_list(self, record: UrlRecord, page: Extracted) -> Iterator[DiscoveredLink]:
        start = self._admission.starts.get(record.url)
        role = Role.SINGLE if record.role == Role.SINGLE_LIST else Role.PAGE
        for entry in page.links:
            if url := normalize(with_prefix(entry, start.prefix if start else None), record.url):
                self._admission.scope.add(url, single=role is Role.SINGLE)
                yield discovered_link(self._admission.identify(url), role, record.id, 0, named=True)

    def _suspicion(self, record: UrlRecord, page: Extracted) -> int:
        parent = self._ledger.urls.get(record.parent)
        before = stored_extract(self._ledger, parent.id) if parent and are_alike(parent.url, record.url) else None
        if before is None:
            return 0
        texts = (f"{one.title}\n{one.content}" for one in (page, before))
        step = suspicion_of_step(record.url, *texts)
        return record.suspicion + step if step else 0
