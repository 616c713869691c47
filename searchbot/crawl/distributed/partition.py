"""The sites whose URLs this process may write: all of them, unless it shares the crawl."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from searchbot.ledger.sharing import Sharing
from searchbot.ledger.urls import DiscoveredLink

_LINKS_IN_MEMORY = 10_000


class Handover(msgspec.Struct, array_like=True):
    """What one worker passes to the worker of another site."""

    links: list[DiscoveredLink] = []
    revisits: list[int] = []
    requests: list[str] = []


class HostPartition:
    """The sites of a process that has the crawl to itself: all of them."""

    def __init__(self) -> None:
        self._outgoing = defaultdict[str, Handover](Handover)
        self._given_work: set[str] = set()

    def __contains__(self, site: str) -> bool:
        return True

    def keep_own(self, links: Sequence[DiscoveredLink]) -> Sequence[DiscoveredLink]:
        """Returns the links to this partition's sites, and queues the others for their workers."""
        return links

    def handover_for(self, site: str) -> Handover:
        """For the worker of a site that is not in the partition."""
        return self._outgoing[site]

    def note_work(self, site: str) -> None:
        """A site that is not in the partition has URLs due."""
        self._given_work.add(site)


class SharedHostPartition(HostPartition):
    """The sites that one of many workers has leased."""

    def __init__(self, sharing: Sharing) -> None:
        super().__init__()
        self.sites: dict[str, None] = {}  # in the order of claiming
        self._sharing = sharing
        self._waiting_links = 0

    def __contains__(self, site: str) -> bool:
        return site in self.sites

    def keep_own(self, links: Sequence[DiscoveredLink]) -> Sequence[DiscoveredLink]:
        own: list[DiscoveredLink] = []
        for link in links:
            (own if link.site in self else self._outgoing[link.site].links).append(link)
        self._waiting_links += len(links) - len(own)
        if self._waiting_links > _LINKS_IN_MEMORY:
            self.send()
        return own

    def send(self) -> None:
        self._sharing.hand_over({site: msgspec.msgpack.encode(one) for site, one in self._outgoing.items()})
        self._given_work.update(self._outgoing)
        self._outgoing.clear()
        self._waiting_links = 0

    def announce(self) -> None:
        """Tells the other workers which sites have new work. Called during a sync."""
        self._sharing.announce(self._given_work)
        self._given_work.clear()

    def receive(self) -> list[tuple[str, Handover]]:
        packed = self._sharing.take_handovers(self.sites) if self.sites else []
        return [(site, msgspec.msgpack.decode(handover, type=Handover)) for site, handover in packed]

    def clear(self) -> None:
        for collection in (self.sites, self._outgoing, self._given_work):
            collection.clear()
