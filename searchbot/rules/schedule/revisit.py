"""How long a URL waits for its next visit. All times are seconds."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from searchbot.rules.patterns.pattern import Pattern


class Bounds(NamedTuple):
    """The shortest and the longest time between two visits to a URL."""

    shortest: float
    longest: float

    def clamp(self, interval: float) -> float:
        return min(max(interval, self.shortest), self.longest)


CLOCK_TOLERANCE = 300  # between the machines of one crawl
DEFAULT_BOUNDS = Bounds(3600, 7 * 24 * 3600)


@dataclass(frozen=True)
class Revisits:
    """Finds the bounds for a URL among the entries of the key revisit."""

    rules: Sequence[tuple[Pattern | None, Bounds]] = ()  # no pattern matches every URL

    def bounds(self, url: str) -> Bounds:
        return next(
            (bounds for pattern, bounds in self.rules if not pattern or pattern.search_url(url)), DEFAULT_BOUNDS
        )


def is_in_future(moment: float | None) -> bool:
    """Such a time was noted while a clock was wrong, and is not trusted."""
    return moment is not None and moment > time.time() + CLOCK_TOLERANCE


def next_interval(previous: float | None, *, changed: bool, dead: bool) -> float:
    """The wait that a URL's own history suggests, before its bounds. `previous` is the time since the visit before.

    Nothing is known of a new URL, so it gets 0, which its bounds raise to their shortest.
    """
    if previous is None:
        return 0
    # With these factors the wait settles where about one visit in three finds a change.
    return max(previous, 0) * (2 if dead else 0.5 if changed else 1.5)
