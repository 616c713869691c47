"""Which of the URLs that were skipped for their shape are fetched after all.

It is asked whenever the queue is empty and reads all its evidence from the ledger, so it covers every worker's sites.
"""

import math
import zlib
from bisect import insort
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import islice

from searchbot.ledger import Ledger
from searchbot.ledger.yields import Yield, Yields
from searchbot.rules.urls.shapes import Shape, shapes_of

MIN_TRIALS = 10  # URLs of a shape that must have given nothing
TRIALS_FOR_EACH_LEAD = 30  # a shape that gave no document, but led to one, gets this many more
MIN_CHECKS, MAX_CHECKS = 8, 50
FEW_PARAMETERS = 2  # with more, shapes are many and overlap, and their URLs may have no end

_FIRST_BATCH = 32  # it doubles, so that a shape which is barren in part is found out before all of it is fetched
_MAX_BATCH = 100_000
_MAX_SHAPES = 50_000


@dataclass(slots=True)
class _Evidence:
    """What is known of one shape."""

    skipped: int = 0
    barren: int = 0
    leads: int = 0
    has_document: bool = False
    has_duplicate: bool = False

    @property
    def is_barren(self) -> bool:
        return not self.has_document and self.barren >= MIN_TRIALS + TRIALS_FOR_EACH_LEAD * self.leads

    def count_checks(self, shape: Shape) -> int:
        if shape.parameters > FEW_PARAMETERS:
            return 1 if shape.is_value else MIN_CHECKS
        return min(max(MIN_CHECKS, math.isqrt(self.skipped)), MAX_CHECKS)


class SpotChecks:
    """Samples each skipped shape once in a run, and takes up the URLs whose shapes have proved to be of use."""

    def __init__(self, ledger: Ledger, run: int, *, crawls: bool) -> None:
        self._yields = Yields(ledger.database)
        self._run = run
        self._crawls = crawls
        self._sampled: set[Shape] = set()
        self._rounds = Counter[str]()

    def next_urls(self) -> list[int]:
        return [url_id for site in self._yields.sites_with_skipped(self._run) for url_id in self._of_site(site)]

    def _of_site(self, site: str) -> set[int]:
        leading = self._yields.leading_to_documents(site)
        evidence = self._gather(site, leading)
        if cleared := self._cleared(site, evidence, leading):
            self._rounds[site] += 1
            return cleared
        return self._sample(site, evidence) if self._crawls else set()

    def _gather(self, site: str, leading: set[int]) -> dict[Shape, _Evidence]:
        evidence = defaultdict[Shape, _Evidence](_Evidence)
        for _, url, _ in self._yields.skipped(site, self._run):
            for shape in shapes_of(url):
                # A shape that is left out counts as not barren. Values are many, and must leave room.
                if shape in evidence or len(evidence) < (_MAX_SHAPES if shape.is_value else 2 * _MAX_SHAPES):
                    evidence[shape].skipped += 1
        for url_id, url, given in self._yields.of_site(site, self._run):
            for one in filter(None, map(evidence.get, shapes_of(url))):
                one.has_document |= given is Yield.DOCUMENT
                one.has_duplicate |= given is Yield.DUPLICATE
                one.leads += url_id in leading
                one.barren += given.is_barren(url)
        return evidence

    def _cleared(self, site: str, evidence: dict[Shape, _Evidence], leading: set[int]) -> set[int]:
        """A URL that led to a document in an earlier crawl is one of them, or that document would be cut off."""
        barren = {shape for shape, one in evidence.items() if one.is_barren}
        skipped = self._yields.skipped(site, self._run)
        cleared = (url_id for url_id, url, _ in skipped if url_id in leading or barren.isdisjoint(shapes_of(url)))
        return set(islice(cleared, min(_MAX_BATCH, _FIRST_BATCH << self._rounds[site])))

    def _sample(self, site: str, evidence: dict[Shape, _Evidence]) -> set[int]:
        """Each run checks other URLs, and those of recent runs last, so that a rare page is found in time.

        Not where that would make later crawls grow: duplicates are fetched again, and combinations have no end.
        """
        samples: dict[Shape, list[tuple[bool, int, int]]] = {
            shape: [] for shape, one in evidence.items() if one.skipped >= MIN_TRIALS and shape not in self._sampled
        }
        self._sampled.update(samples)
        for url_id, url, checked_run in self._yields.skipped(site, self._run) if samples else ():
            shapes = [shape for shape in shapes_of(url) if shape in samples]
            is_fixed = any(one.parameters > FEW_PARAMETERS or evidence[one].has_duplicate for one in shapes)
            rank = _rank(url, 0 if is_fixed else self._run)
            for shape in shapes:
                checks = evidence[shape].count_checks(shape)
                runs_for_all = math.ceil(evidence[shape].skipped / checks)
                is_recent = not is_fixed and checked_run > max(0, self._run - runs_for_all)
                insort(samples[shape], (is_recent, rank, url_id))
                del samples[shape][checks:]
        return {url_id for sample in samples.values() for *_, url_id in sample}


def _rank(url: str, seed: int) -> int:
    """The multiplication mixes the bits, so that URLs which are alike do not stand together."""
    return zlib.crc32(url.split("/", 3)[-1].encode(errors="replace"), seed) * 2654435761 % 2**32
