"""One worker's share of the sites. All of this happens during a sync."""

import math
import time

from searchbot.crawl.distributed.partition import SharedHostPartition
from searchbot.crawl.links import DATABASES
from searchbot.fetch.scheduling.dispatcher import Dispatcher
from searchbot.ledger.sharing import Leftovers, Sharing, SiteState
from searchbot.ledger.urls import Urls

MAX_SITES = 1000  # at once, for one worker


class HostLeases:
    """Claims sites until the worker has its share, and gives them back with what a successor must know."""

    def __init__(self, urls: Urls, dispatcher: Dispatcher, sharing: Sharing, partition: SharedHostPartition) -> None:
        self.all_are_idle = False  # of every worker
        self._urls = urls
        self._dispatcher = dispatcher
        self._sites = dispatcher.sites
        self._sharing = sharing
        self._held = partition.sites
        self._noted: dict[str, SiteState] = {}

    def release(self, *, everything: bool) -> None:
        """Notes what a successor would need of each site, and gives up those that are finished or wound down."""
        sites, in_progress = self._sites, self._dispatcher.in_progress()
        states = {name: self._state_of(name, in_progress.get(name, [])) for name in self._held}
        quiet = [name for name in self._held if name not in in_progress]
        finished = [name for name in quiet if not (sites[name].retries or sites.may_have_work(name))]
        unwanted = list(self._held) if everything else [n for n in quiet if sites[n].is_winding_down]
        now = time.monotonic()
        for name in (*finished, *unwanted):
            states[name] = states[name]._replace(pause=max(0, sites[name].throttle.seconds_to_wait(now)))
        self._sharing.note({name: state for name, state in states.items() if state != self._noted.get(name)})
        self._noted = states
        released = self._sharing.release_finished(finished)
        self._sharing.release_unfinished(unwanted)
        for name in {*released, *unwanted}:
            del self._held[name]
            sites.give_up(name)

    def take_fair_share(self, workers: int) -> None:
        with_work = self._sharing.count_sites_with_work(MAX_SITES * workers)
        self.all_are_idle = not with_work
        share, sites = math.ceil(with_work / workers), self._sites
        if len(self._held) < share:
            for name, state in self._sharing.claim(share - len(self._held)).items():
                self._take_over(name, state)
        for name in [name for name in self._held if not sites[name].is_winding_down][share:]:
            sites[name].is_winding_down = name != DATABASES  # a query cannot be handed on

    def _state_of(self, name: str, in_progress: list[int]) -> SiteState:
        site = self._sites[name]
        waiting = [fetch.record for fetch in (*site.queue, *site.retries)]
        requested = [record.url for record in waiting if record.is_requested]
        leased = [*in_progress, *(record.id for record in waiting if not record.is_requested)]
        pause = site.throttle.seconds_paused(time.monotonic())
        return SiteState(Leftovers(leased, requested, site.abandoned), site.throttle.gap, pause)

    def _take_over(self, name: str, state: SiteState) -> None:
        left = state.leftovers
        self._held[name] = None
        self._noted[name] = state
        self._urls.make_due(left.leased)
        if name == DATABASES and left.leased:
            self._urls.unreach_due_rows(name)
        self._sites.wake(name)
        site = self._sites[name]
        site.abandoned = left.abandoned
        site.throttle.pause(time.monotonic(), state.pause)
        for url in left.requested:
            self._dispatcher.frontier.request(url)
