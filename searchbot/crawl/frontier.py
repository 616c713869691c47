"""Which URLs a run reaches.

Every run walks the site from its start URLs under today's rules, through fetched or stored links. When the links
run out it goes on through the ones that pages used to have. What it has not reached by then is cut off by a rule.
"""

from collections.abc import Callable, Iterable, Sequence
from weakref import WeakValueDictionary

from searchbot.crawl.cut_series import CutSeries
from searchbot.crawl.documents import decode_extract
from searchbot.crawl.leads import FIRST, LAST, Leads, arrival, depth_of_unknown_way, way_to_requested
from searchbot.crawl.territory import Handover, Territory
from searchbot.crawl.unlinked import UnlinkedDuplicates
from searchbot.crawl.verdicts import Verdict, judge
from searchbot.extract.result import Extracted
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import now
from searchbot.ledger.responses import Head
from searchbot.ledger.urls import NO_PARENT, Arrival, Visit
from searchbot.profile.loader import Profile
from searchbot.rules.pattern import RunawayPatternError
from searchbot.rules.roles import LISTS, Role
from searchbot.rules.urls import site_of

UNDECIDED = "undecided"
RECENT_HOURS = 1  # what an interrupted crawl fetched within this time is not downloaded again

_REMEMBERED_URLS = 100_000
_UNKNOWN_DEPTH = 1 << 30


class Frontier:
    def __init__(
        self, ledger: Ledger, profile: Profile, run: int, territory: Territory, on_runaway: Callable[[Exception], None]
    ) -> None:
        self.follows_links = True
        self.last_turn = FIRST
        self._territory = territory
        self._ledger = ledger
        self._profile = profile
        self._admission = profile.admission
        self._run = run
        self._on_runaway = on_runaway
        self._depths: dict[str, int] = {}  # spares the ledger the links that every page repeats
        self._leads = Leads(ledger, self._admission, lambda url, depth: self._depths.get(url, _UNKNOWN_DEPTH) > depth)
        self._cut_series = CutSeries(ledger, self._admission, run)
        self._unlinked = UnlinkedDuplicates(ledger, run)
        self._revisited: set[int] = set()
        self._leased = WeakValueDictionary[int, Visit]()

    def seed(self) -> None:
        starts = [arrival(url, start.role, None, 0, named=True) for url, start in self._admission.starts.items()]
        self.last_turn = FIRST if any(start.turn == FIRST for start in starts) else LAST
        self._arrive(starts)

    def seed_by_time(self, due_by: float) -> None:
        self._ledger.urls.make_due_by(due_by, self._run)
        self.open_all_turns()

    def open_all_turns(self) -> bool:
        """Once lists and databases are read. Returns whether anything was waiting for that."""
        return self.allow_turns(LAST) and self._wake_due_sites()

    def allow_turns(self, last_turn: int) -> bool:
        """Returns whether that is news. Another worker or an earlier run may have read the lists."""
        if is_news := last_turn != self.last_turn:
            self.last_turn = last_turn
            self._leads.widen_scope_by_stored_lists()
        return is_news

    def receive(self, site: str, handover: Handover) -> None:
        self._arrive(handover.leads)
        for url_id in handover.revisits:
            self._revisit(site, url_id)
        for url in handover.requests:
            self.request(url)

    def request(self, url: str) -> None:
        """Has a page fetched next, if the rules allow it."""
        lead = way_to_requested(self._ledger, self._admission, url, self._run)
        if lead.site not in self._territory:
            self._territory.handover_for(lead.site).requests.append(url)
        elif not self._skip(lead):
            self._ledger.urls.arrive([lead], self._run)
            visit = self._ledger.urls.reached([url], self._run)[url]
            self._ledger.urls.take([visit.id])
            visit.due, visit.is_requested = 1, True
            self._territory.on_request(visit)

    def lease(self, site: str, limit: int, last_turn: int) -> list[Visit]:
        visits = self._ledger.urls.lease(site, limit, last_turn if self.last_turn == LAST else self.last_turn)
        self._leased.update((visit.id, visit) for visit in visits)
        return visits

    def follow(self, visit: Visit, head: Head, page: Extracted) -> Verdict:
        """Judges a page, and reaches what it may lead to."""
        verdict = judge(self._profile, visit.url, visit.role, head, page, named=bool(visit.named))
        visit.is_followed = True
        self._ledger.urls.set_closed(visit, bool(verdict.closed) or visit.role in LISTS)
        if self.follows_links and not (visit.role == Role.SINGLE or verdict.closed or verdict.nofollow):
            self._arrive(self._leads.of_page(visit, page))
            self._note_lastmods(page)
        return verdict

    def follow_redirect(self, visit: Visit, target: str) -> None:
        visit.is_followed = True
        self._ledger.urls.set_closed(visit, False)
        self._arrive([self._leads.of_redirect(visit, target)])

    def reach_sitemaps(self, urls: Iterable[str]) -> None:
        """Those of a robots.txt. They have no parent that could cut them off, and with them all pages they list."""
        self._arrive([arrival(url, Role.SITEMAP, NO_PARENT, 0) for url in urls])

    def reach_rows(self, database: Visit, urls: Sequence[str]) -> list[Visit]:
        self._arrive([arrival(url, Role.ROW, database.id, 0) for url in urls])
        return [visit for visit in self._ledger.urls.reached(urls, self._run).values() if visit.role == Role.ROW]

    def revisit_if_detour(self, visit: Visit, target: str, *, may_be_gate: bool) -> None:
        """A site that sets a cookie on a detour sends the crawler back, and answers the second time."""
        earlier: Visit | None = visit
        for _ in range(visit.redirects):
            if (earlier := earlier and self._ledger.urls.get(earlier.parent)) and earlier.url == target:
                self._revisit(earlier.site, earlier.id)
        gate = self._ledger.urls.find(target) if may_be_gate and site_of(target) != visit.site else None
        if gate and gate.target == visit.url:  # the run may be past it already
            self._revisit(gate.site, gate.id)

    def _revisit(self, site: str, url_id: int) -> None:
        """Only once: a detour with a new address each time would never end."""
        if site not in self._territory:
            self._territory.handover_for(site).revisits.append(url_id)
        elif url_id not in self._revisited:
            if len(self._revisited) > _REMEMBERED_URLS:
                self._revisited.clear()
            self._revisited.add(url_id)
            self._ledger.urls.make_due([url_id])
            self._territory.wake(site)

    def reach_orphans(self) -> bool:
        """Once the links have run out: goes on with series that were cut too soon, or else reaches known URLs that
        nothing links to any more. Returns whether there were any."""
        if leads := self._cut_series.worth_going_on():
            self._arrive(leads)
            return True
        found = False
        for batch in self._ledger.urls.orphans(self._run):
            orphans = {visit.id: self._as_orphan(visit, parent_depth) for visit, parent_depth in batch}
            forgotten = self._unlinked.forget_among([key for key, lead in orphans.items() if not self._skip(lead)])
            self._arrive([lead for url_id, lead in orphans.items() if url_id not in forgotten])
            found = True
        return found

    def look_again(self, since: int) -> bool:
        recent = self._ledger.runs.first_since(now(days_ago=RECENT_HOURS / 24))
        self._ledger.urls.make_due_for_second_look(since, recent, self._run)
        return self._wake_due_sites()

    def _wake_due_sites(self) -> bool:
        sites = self._ledger.urls.due_sites()
        for site in sites:
            self._territory.wake(site)
        return bool(sites)

    def _as_orphan(self, visit: Visit, parent_depth: int | None) -> Arrival:
        if visit.role in (Role.SITEMAP, Role.ROW):
            depth = parent_depth or 0
        elif parent_depth is None:
            depth = depth_of_unknown_way(self._admission)
        else:
            depth = parent_depth + (not visit.redirects)
        lead = arrival(visit.url, visit.role, visit.parent, depth, visit.redirects)
        return lead._replace(orphan=True, suspicion=visit.suspicion)

    def _note_lastmods(self, page: Extracted) -> None:
        lastmods = {self._admission.identify(url): lastmod for url, lastmod in page.lastmods.items()}
        if own := {url: lastmod for url, lastmod in lastmods.items() if site_of(url) in self._territory}:
            self._ledger.urls.set_lastmods(own, self._run)

    def _arrive(self, arrivals: Sequence[Arrival]) -> None:
        while arrivals:
            if len(self._depths) > _REMEMBERED_URLS:
                self._depths.clear()
            arrivals = self._keep_own(arrivals)
            reached = self._ledger.urls.reached([lead.url for lead in arrivals], self._run)
            better: dict[str, Arrival] = {}
            onward: list[Arrival] = []
            for lead in sorted(arrivals, key=lambda lead: lead.depth):
                earlier = reached.get(lead.url)
                if lead.url in better:
                    continue
                if earlier is None or (earlier.skip and _improves(lead, earlier)):
                    better[lead.url] = lead._replace(skip=self._skip(lead))
                elif _improves(lead, earlier):
                    better[lead.url] = lead = self._take_better_way(earlier, lead)
                    onward += self._stored_leads(self._leased.get(earlier.id, earlier))
                self._remember(better.get(lead.url) or earlier or lead)
            self._ledger.urls.arrive(better.values(), self._run)
            for site in {lead.site for lead in better.values() if not lead.skip}:
                self._territory.wake(site)
            arrivals = onward

    def _keep_own(self, arrivals: Sequence[Arrival]) -> Sequence[Arrival]:
        if len(own := self._territory.keep_own(arrivals)) < len(arrivals):
            for lead in arrivals:
                if lead.site not in self._territory and lead.role == Role.PAGE and not lead.suspicion:
                    self._remember(lead)
        return own

    def _remember(self, way: Arrival | Visit) -> None:
        """Unless a link could still be a better way to it."""
        if not (way.orphan or (way.skip and way.suspicion) or (way.role == Role.SINGLE and not way.named)):
            self._depths[way.url] = way.depth

    def _take_better_way(self, earlier: Visit, lead: Arrival) -> Arrival:
        visit = self._leased.get(earlier.id, earlier)
        if not (lead.named or (earlier.role == Role.SINGLE and not earlier.named)):
            lead = lead._replace(role=earlier.role, turn=earlier.turn, site=earlier.site, named=earlier.named)
        earlier.depth = visit.depth = lead.depth
        visit.role, visit.named = lead.role, lead.named
        return lead

    def _stored_leads(self, visit: Visit) -> list[Arrival]:
        """A better way to a page is a better way to all that it leads to."""
        if not (self._admission.depth_limit or visit.closed or visit.redirects):
            return []
        if visit.due == 1 and not visit.is_followed:  # its turn is still to come, and its links may have changed
            return []
        if visit.target:
            return [self._leads.of_redirect(visit, visit.target)]
        if (stored := self._ledger.responses.get(visit.id)) is None:
            return []
        page = decode_extract(stored.extract)
        verdict = judge(self._profile, visit.url, visit.role, stored.head, page, named=bool(visit.named))
        return [] if verdict.closed or verdict.nofollow else self._leads.of_page(visit, page)

    def _skip(self, lead: Arrival) -> str | None:
        if lead.named:
            return None
        if lead.role == Role.SITEMAP and lead.parent == NO_PARENT and not self._profile.options.sitemaps_from_robots:
            return f"not wanted: {self._profile.file.line('sitemaps_from_robots')}"
        try:
            skip = self._admission.skip(lead.url, lead.depth, lead.redirects, lead.role, lead.suspicion)
        except RunawayPatternError as error:
            self._on_runaway(error)
            return f"{UNDECIDED}: {error.line} was stopped"
        return str(skip) if skip else None


def _improves(lead: Arrival, earlier: Visit) -> bool:
    if lead.named and (not earlier.named or (lead.role, earlier.role) == (Role.PAGE, Role.SINGLE)):
        return True
    if earlier.named or earlier.role == Role.ROW:
        return False
    if Role.SINGLE in (lead.role, earlier.role):  # where a single page redirects to is still a page of the crawl
        return lead.role == Role.PAGE or bool(earlier.skip and earlier.role == Role.PAGE)
    if earlier.skip and (lead.suspicion < earlier.suspicion or lead.role == Role.SITEMAP != earlier.role):
        return True
    links_an_orphan = earlier.orphan and not lead.orphan and lead.depth == earlier.depth
    return bool(lead.depth < earlier.depth or links_an_orphan)
