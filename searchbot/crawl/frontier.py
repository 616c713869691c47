"""Which URLs a run reaches.

Every run walks the site from its start URLs under today's rules, through fetched or stored links. When the links
run out it goes on through the ones that pages used to have. What it has not reached by then is cut off by a rule.
"""

from collections.abc import Callable, Iterable, Sequence
from weakref import WeakValueDictionary

from searchbot.crawl.documents import stored_links
from searchbot.ledger import Ledger
from searchbot.ledger.urls import Arrival, Outcome, Visit
from searchbot.rules.admission import Admission
from searchbot.rules.pattern import RunawayPatternError
from searchbot.rules.traps import MAX_URL_LENGTH
from searchbot.rules.urls import same_place, site_of

UNDECIDED = "undecided"

_REMEMBERED_URLS = 100_000
_UNKNOWN_DEPTH = 1 << 30


class Frontier:
    def __init__(self, ledger: Ledger, admission: Admission, run: int, on_runaway: Callable[[Exception], None]) -> None:
        self.on_due: Callable[[str], None] = lambda site: None
        self._ledger = ledger
        self._admission = admission
        self._run = run
        self._on_runaway = on_runaway
        self._depths: dict[str, int] = {}  # spares the ledger the links that every page repeats
        self._leased = WeakValueDictionary[int, Visit]()

    def seed(self) -> None:
        self._ledger.urls.clear_due()
        self._arrive([Arrival(url, site_of(url), None, 0, named=True) for url in self._admission.start_urls])

    def lease(self, site: str, limit: int) -> list[Visit]:
        visits = self._ledger.urls.lease(site, limit)
        self._leased.update((visit.id, visit) for visit in visits)
        return visits

    def follow(self, visit: Visit, links: Iterable[str]) -> None:
        self._arrive(self._by_links(visit, links))

    def follow_redirect(self, visit: Visit, target: str) -> None:
        self._arrive([_by_redirect(visit, target)])

    def revisit_if_behind(self, visit: Visit, target: str) -> None:
        """A site that sets a cookie on a detour sends the crawler back, and answers the second time."""
        earlier: Visit | None = visit
        for _ in range(visit.redirects):
            if (earlier := earlier and self._ledger.urls.get(earlier.parent)) and earlier.url == target:
                self._ledger.urls.make_due(earlier.id)
                self.on_due(earlier.site)

    def reach_orphans(self) -> bool:
        """Reaches known URLs that nothing links to any more. Returns whether there were any."""
        limit = self._admission.depth_limit
        found = False
        for batch in self._ledger.urls.orphans(self._run):
            arrivals = []
            for visit, parent_depth in batch:
                # The way to a URL that only the index knew is unknown: it may stay, but leads no further than that.
                unknown = limit.links if limit else 1
                depth = unknown if parent_depth is None else parent_depth + (not visit.redirects)
                arrivals.append(Arrival(visit.url, visit.site, visit.parent, depth, visit.redirects, orphan=True))
            self._arrive(arrivals)
            found = True
        return found

    def look_again(self, since: int) -> bool:
        sites = self._ledger.urls.make_due_for_second_look(since, self._run)
        for site in sites:
            self.on_due(site)
        return bool(sites)

    def _by_links(self, visit: Visit, links: Iterable[str]) -> list[Arrival]:
        depth, known = visit.depth + 1, self._depths.get
        return [
            Arrival(url[: MAX_URL_LENGTH + 1], site_of(url), visit.id, depth)
            for url in links
            if known(url, _UNKNOWN_DEPTH) > depth
        ]

    def _arrive(self, arrivals: Sequence[Arrival]) -> None:
        while arrivals:
            if len(self._depths) > _REMEMBERED_URLS:
                self._depths.clear()
            reached = self._ledger.urls.reached([arrival.url for arrival in arrivals], self._run)
            better, onward = {}, []
            for arrival in sorted(arrivals, key=lambda arrival: arrival.depth):
                earlier = reached.get(arrival.url)
                if arrival.url in better or (earlier and not _improves(arrival, earlier)):
                    if earlier and not earlier.orphan:
                        self._depths[arrival.url] = min(earlier.depth, arrival.depth)
                    continue
                if not arrival.orphan:
                    self._depths[arrival.url] = arrival.depth
                if earlier and not earlier.skip:
                    better[arrival.url] = arrival
                    onward += self._shorten(earlier, arrival.depth)
                else:
                    better[arrival.url] = arrival._replace(skip=self._skip(arrival))
            self._ledger.urls.arrive(better.values(), self._run)
            for site in {arrival.site for arrival in better.values() if not arrival.skip}:
                self.on_due(site)
            arrivals = onward

    def _shorten(self, visit: Visit, depth: int) -> list[Arrival]:
        """A shorter way to a page is a shorter way to all that it leads to."""
        visit = self._leased.get(visit.id, visit)
        visit.depth = depth
        if not self._admission.depth_limit:
            return []
        if visit.outcome == Outcome.REDIRECT and visit.note:
            return [_by_redirect(visit, visit.note)]
        stored = self._ledger.responses.get(visit.id)
        return self._by_links(visit, stored_links(stored)) if stored else []

    def _skip(self, arrival: Arrival) -> str | None:
        try:
            skip = None if arrival.named else self._admission.skip(arrival.url, arrival.depth, arrival.redirects)
        except RunawayPatternError as error:
            self._on_runaway(error)
            return f"{UNDECIDED}: {error.line} was stopped"
        return str(skip) if skip else None


def _by_redirect(visit: Visit, target: str) -> Arrival:
    named = bool(visit.named) and same_place(visit.url, target)
    return Arrival(target[: MAX_URL_LENGTH + 1], site_of(target), visit.id, visit.depth, visit.redirects + 1, named)


def _improves(arrival: Arrival, earlier: Visit) -> bool:
    exempts = arrival.named and not earlier.named
    links_an_orphan = earlier.orphan and not arrival.orphan and arrival.depth == earlier.depth
    return bool(arrival.depth < earlier.depth or exempts or links_an_orphan)
