"""Which URLs a run reaches.

A full run follows links from the start URLs under today's rules, on fetched or stored pages. When those run out, it
goes on to the URLs that pages used to link to. What it has not reached by then is cut off by a rule.
"""

from collections.abc import Iterable, Sequence
from typing import Protocol
from weakref import WeakValueDictionary

from searchbot.crawl.distributed.partition import Handover, HostPartition
from searchbot.crawl.links import (
    LinkFinder,
    Priority,
    depth_of_unknown_path,
    discovered_link,
    path_to_requested,
    refusal,
)
from searchbot.crawl.problems import Problems
from searchbot.crawl.spot_checks import SpotChecks
from searchbot.crawl.unreached import CutSeries, UnlinkedDuplicates
from searchbot.extract.result import Extracted
from searchbot.indexing.documents import decode_extract
from searchbot.indexing.verdicts import Verdict, judge
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import now
from searchbot.ledger.urls import NO_PARENT, DiscoveredLink, Due, Outcome, UrlRecord
from searchbot.profile.loader import Profile
from searchbot.rules.patterns.pattern import RunawayPatternError
from searchbot.rules.reasons import Kind, Reason
from searchbot.rules.urls.addresses import site_of
from searchbot.rules.urls.roles import DOCUMENT_ROLES, LISTS, Role

RECENT_HOURS = 1  # what an interrupted crawl fetched within this time is not downloaded again

_REMEMBERED_URLS = 100_000
_UNKNOWN_DEPTH = 1 << 30


class SiteQueues(Protocol):
    """Where the frontier announces work."""

    def wake(self, name: str) -> None:
        """The site has URLs due in the ledger."""

    def put_first(self, record: UrlRecord) -> None: ...


class Frontier:
    """Adds discovered links to the ledger's queue, each with its shortest path, and leases due URLs from it."""

    def __init__(
        self,
        ledger: Ledger,
        profile: Profile,
        run: int,
        partition: HostPartition,
        queues: SiteQueues,
        problems: Problems,
        *,
        follows_links: bool,
        crawls: bool,
    ) -> None:
        self.lists_are_read = False  # until then, no other URL is leased
        self._follows_links = follows_links
        self._queues = queues
        self._partition = partition
        self._ledger = ledger
        self._profile = profile
        self._admission = profile.admission
        self._run = run
        self._problems = problems
        self._depths: dict[str, int] = {}  # spares the ledger the links that every page repeats
        self._finder = LinkFinder(
            ledger, self._admission, lambda url, depth: self._depths.get(url, _UNKNOWN_DEPTH) > depth
        )
        self._cut_series = CutSeries(ledger, self._admission, run)
        self._spot_checks = SpotChecks(ledger, run, crawls=crawls)
        self._kept_skips = None if crawls else Kind.BARREN  # only a crawl can learn about shapes
        self._unlinked = UnlinkedDuplicates(ledger, run)
        self._revisited: set[int] = set()
        self._leased = WeakValueDictionary[int, UrlRecord]()

    def seed(self) -> None:
        starts = [
            discovered_link(url, start.role, None, 0, named=True) for url, start in self._admission.starts.items()
        ]
        self.lists_are_read = all(start.priority != Priority.LISTS for start in starts)
        self._add_links(starts)

    def seed_due(self, due_by: float) -> None:
        self._ledger.urls.make_due_by(due_by, self._run)
        self.end_list_phase()

    def end_list_phase(self) -> bool:
        """Lets other URLs be leased, now that lists and databases are read. Returns whether any were waiting."""
        return self.note_lists_read() and self._wake_due_sites()

    def note_lists_read(self) -> bool:
        """Returns False if that was known already. Another worker or an earlier run may have read the lists."""
        if is_new := not self.lists_are_read:
            self.lists_are_read = True
            self._finder.widen_scope_by_stored_lists()
        return is_new

    def wake(self, site: str) -> None:
        if site in self._partition:
            self._queues.wake(site)
        else:
            self._partition.note_work(site)

    def receive(self, site: str, handover: Handover) -> None:
        self._add_links(handover.links)
        for url_id in handover.revisits:
            self._revisit(site, url_id)
        for url in handover.requests:
            self.request(url)

    def request(self, url: str) -> None:
        """Has a page fetched next, if the rules allow it."""
        link = path_to_requested(self._ledger, self._admission, url, self._run)
        if link.site not in self._partition:
            self._partition.handover_for(link.site).requests.append(url)
        elif not self._skip(link):
            self._ledger.urls.add_links([link], self._run)
            record = self._ledger.urls.reached([url], self._run)[url]
            self._ledger.urls.take([record.id])
            record.due, record.is_requested = Due.YES, True
            self._queues.put_first(record)

    def lease(self, site: str, limit: int, last_priority: int) -> list[UrlRecord]:
        records = self._ledger.urls.lease(site, limit, last_priority if self.lists_are_read else Priority.LISTS)
        self._leased.update((record.id, record) for record in records)
        return records

    def follow(self, record: UrlRecord, page: Extracted, verdict: Verdict) -> None:
        """Adds a page's links, unless its verdict is against that."""
        record.is_followed = True
        self._ledger.urls.set_closed(record, bool(verdict.closed) or record.role in LISTS)
        if self._follows_links and not (record.role == Role.SINGLE or verdict.closed or verdict.nofollow):
            self._add_links(self._finder.of_page(record, page))
            self._note_lastmods(page)

    def follow_redirect(self, record: UrlRecord, target: str) -> None:
        record.is_followed = True
        self._ledger.urls.set_closed(record, False)
        self._add_links([self._finder.of_redirect(record, target)])

    def reach_sitemaps(self, urls: Iterable[str]) -> None:
        """Adds the sitemaps of a robots.txt. They get no parent, so excluding a page never cuts off what they list."""
        self._add_links([discovered_link(url, Role.SITEMAP, NO_PARENT, 0) for url in urls])

    def reach_rows(self, database: UrlRecord, urls: Sequence[str]) -> list[UrlRecord]:
        self._add_links([discovered_link(url, Role.ROW, database.id, 0) for url in urls])
        return [record for record in self._ledger.urls.reached(urls, self._run).values() if record.role == Role.ROW]

    def may_be_cookie_redirect(self, record: UrlRecord, target: str) -> bool:
        """Some sites redirect a visitor who lacks their cookie to an address that sets it.

        A run asks for each URL once. A process without the cookie, such as a worker that took the site over, would
        take every page for a redirect. So it follows a redirect that may be of this kind, and asks again.
        """
        if record.role not in DOCUMENT_ROLES or site_of(target) != record.site or target == record.target:
            return False
        known = self._ledger.urls.find(target)
        has_page_to_lose = record.outcome == Outcome.PAGE or (record.outcome == Outcome.FAILED and not record.target)
        if has_page_to_lose:
            is_doubtful = not (known and known.outcome and not known.target)
        else:  # a target that is new to the run is fetched anyway, and may send the crawler back
            is_doubtful = bool(known and not record.redirects and (known.target if known.outcome else known.redirects))
        try:
            return is_doubtful and not self._admission.skip(target, record.depth, record.redirects + 1, record.role)
        except RunawayPatternError:
            return False

    def revisit_if_sent_back(self, record: UrlRecord, target: str, *, may_be_for_cookie: bool) -> None:
        """A redirect that sets a cookie sends the crawler back to the page, which answers the second time."""
        earlier: UrlRecord | None = record
        for _ in range(record.redirects):
            if (earlier := earlier and self._ledger.urls.get(earlier.parent)) and earlier.url == target:
                self._revisit(earlier.site, earlier.id)
        setter = self._ledger.urls.find(target) if may_be_for_cookie and site_of(target) != record.site else None
        if setter and setter.target == record.url:  # the run may be past it already
            self._revisit(setter.site, setter.id)

    def _revisit(self, site: str, url_id: int) -> None:
        """Only once, since redirects through a new address each time would never end."""
        if site not in self._partition:
            self._partition.handover_for(site).revisits.append(url_id)
        elif url_id not in self._revisited:
            if len(self._revisited) > _REMEMBERED_URLS:
                self._revisited.clear()
            self._revisited.add(url_id)
            self._ledger.urls.make_due([url_id])
            self.wake(site)

    def reach_orphans(self) -> bool:
        """Called when the links have run out. Returns whether it has found more URLs.

        It first goes on with series that were cut too soon, then with URLs that were skipped for their shape, and
        then with known URLs that nothing links to any more.
        """
        if links := self._cut_series.links_to_resume():
            self._add_links(links)
            return True
        if ids := self._spot_checks.next_urls():
            self._ledger.urls.queue_skipped(ids, Priority.SPOT_CHECKS)
            return self._wake_due_sites()
        found = False
        for batch in self._ledger.urls.orphans(self._run):
            orphans = {record.id: self._as_orphan(record, parent_depth) for record, parent_depth in batch}
            unlinked = [(key, link.parent) for key, link in orphans.items() if not self._skip(link)]
            forgotten = self._unlinked.forget_among(unlinked)
            self._add_links([link for url_id, link in orphans.items() if url_id not in forgotten])
            found = True
        return found

    def forget_unlinked_duplicates(self) -> None:
        """Called once the guard has decided."""
        self._unlinked.forget_deferred()

    def queue_second_look(self, since: int) -> bool:
        """At the end of a resumed crawl, asks again for the pages that the interrupted ones fetched."""
        recent = self._ledger.runs.first_since(now(days_ago=RECENT_HOURS / 24))
        self._ledger.urls.make_due_for_second_look(since, recent, self._run)
        return self._wake_due_sites()

    def _wake_due_sites(self) -> bool:
        sites = self._ledger.urls.due_sites()
        for site in sites:
            self.wake(site)
        return bool(sites)

    def _as_orphan(self, record: UrlRecord, parent_depth: int | None) -> DiscoveredLink:
        if record.role in (Role.SITEMAP, Role.ROW):
            depth = parent_depth or 0
        elif parent_depth is None:
            depth = depth_of_unknown_path(self._admission)
        else:
            depth = parent_depth + (not record.redirects)
        link = discovered_link(record.url, record.role, record.parent, depth, record.redirects)
        return link._replace(orphan=True, suspicion=record.suspicion)

    def _note_lastmods(self, page: Extracted) -> None:
        lastmods = {self._admission.identify(url): lastmod for url, lastmod in page.lastmods.items()}
        if own := {url: lastmod for url, lastmod in lastmods.items() if site_of(url) in self._partition}:
            self._ledger.urls.set_lastmods(own, self._run)

    def _add_links(self, links: Sequence[DiscoveredLink]) -> None:
        while links:
            if len(self._depths) > _REMEMBERED_URLS:
                self._depths.clear()
            links = self._keep_own(links)
            reached = self._ledger.urls.reached([link.url for link in links], self._run)
            better: dict[str, DiscoveredLink] = {}
            descendants: list[DiscoveredLink] = []
            for link in sorted(links, key=lambda link: link.depth):
                earlier = reached.get(link.url)
                if link.url in better:
                    continue
                if earlier is None or (earlier.skip and _improves(link, earlier)):
                    better[link.url] = link._replace(skip=self._skip(link))
                elif _improves(link, earlier):
                    better[link.url] = link = self._take_better_path(earlier, link)
                    descendants += self._stored_links(self._leased.get(earlier.id, earlier))
                self._remember(better.get(link.url) or earlier or link)
            self._ledger.urls.add_links(better.values(), self._run, keep_skip=self._kept_skips)
            for site in {link.site for link in better.values() if not link.skip}:
                self.wake(site)
            links = descendants

    def _keep_own(self, links: Sequence[DiscoveredLink]) -> Sequence[DiscoveredLink]:
        if len(own := self._partition.keep_own(links)) < len(links):
            for link in links:
                if link.site not in self._partition and link.role == Role.PAGE and not link.suspicion:
                    self._remember(link)
        return own

    def _remember(self, path: DiscoveredLink | UrlRecord) -> None:
        """Caches the URL's depth, so that links which are no shorter are dropped without a query.

        It is not cached if such a link could still change the URL's state, for example by linking an orphan again.
        """
        if not (path.orphan or (path.skip and path.suspicion) or (path.role == Role.SINGLE and not path.named)):
            self._depths[path.url] = path.depth

    def _take_better_path(self, earlier: UrlRecord, link: DiscoveredLink) -> DiscoveredLink:
        record = self._leased.get(earlier.id, earlier)
        if not (link.named or (earlier.role == Role.SINGLE and not earlier.named)):
            link = link._replace(role=earlier.role, priority=earlier.priority, site=earlier.site, named=earlier.named)
        earlier.depth = record.depth = link.depth
        record.role, record.named = link.role, link.named
        return link

    def _stored_links(self, record: UrlRecord) -> list[DiscoveredLink]:
        """A shorter path to a page is also a shorter path to all that it links to."""
        if not (self._admission.depth_limit or record.closed or record.redirects):
            return []
        # The page is still to be fetched, and its links may have changed.
        if record.due == Due.YES and not record.is_followed:
            return []
        if record.target:
            return [self._finder.of_redirect(record, record.target)]
        if (stored := self._ledger.responses.get(record.id)) is None:
            return []
        page = decode_extract(stored.extract)
        verdict = judge(self._profile, record.url, record.role, stored.head, page, named=bool(record.named))
        return [] if verdict.closed or verdict.nofollow else self._finder.of_page(record, page)

    def _skip(self, link: DiscoveredLink) -> str | None:
        try:
            reason = refusal(self._profile, link)
        except RunawayPatternError as error:
            self._problems.report_runaway(error)
            reason = Reason(Kind.UNDECIDED, f"{error.line} was stopped")
        return str(reason) if reason else None


def _improves(link: DiscoveredLink, earlier: UrlRecord) -> bool:
    """Whether the link should replace the path by which this run has reached the URL before."""
    if link.named and (not earlier.named or (link.role, earlier.role) == (Role.PAGE, Role.SINGLE)):
        return True
    if earlier.named or earlier.role == Role.ROW:
        return False
    if Role.SINGLE in (link.role, earlier.role):  # a single page's redirect target may be an ordinary page too
        return link.role == Role.PAGE or bool(earlier.skip and earlier.role == Role.PAGE)
    if earlier.skip and (link.suspicion < earlier.suspicion or link.role == Role.SITEMAP != earlier.role):
        return True
    links_an_orphan = earlier.orphan and not link.orphan and link.depth == earlier.depth
    return bool(link.depth < earlier.depth or links_an_orphan)
