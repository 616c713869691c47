"""When a stored page may stand in for a download."""

from searchbot.ledger import Ledger
from searchbot.ledger.encoding import digest_values, now
from searchbot.ledger.urls import Outcome, Visit
from searchbot.profile.loader import Profile
from searchbot.profile.render_options import RenderOptions

# Sitemaps are often stale, so their word holds only this long.
LASTMOD_DAYS = 7

_FETCHING = "way of fetching"


class Freshness:
    def __init__(self, ledger: Ledger, profile: Profile, run: int) -> None:
        self._ledger = ledger
        way = digest_values(profile.options.model_dump(mode="json", include=set(RenderOptions.model_fields)))
        known = ledger.runs.fact(_FETCHING)
        self._same_way_since: int = known[1] if known and known[0] == way else run
        ledger.runs.set_fact(_FETCHING, [way, self._same_way_since])
        self._lastmod_trusted_since = max(self._same_way_since, ledger.runs.first_since(now(LASTMOD_DAYS)))

    def conditions(self, visit: Visit) -> dict[str, str]:
        """The headers that ask for the page only if it changed."""
        head = self._ledger.responses.head(visit.id)
        # A 304 would not show that an X-Robots-Tag was taken away, or what a browser now makes of the page.
        if head is None or head.robots or visit.checked_run < self._same_way_since:
            return {}
        validators = {"If-None-Match": head.etag, "If-Modified-Since": head.last_modified}
        return {name: value for name, value in validators.items() if value}

    def is_vouched_for(self, visit: Visit) -> bool:
        """Whether a sitemap gives the same lastmod as when the page was fetched."""
        unchanged = visit.lastmod is not None and visit.lastmod == visit.checked_lastmod
        recent = visit.outcome == Outcome.PAGE and visit.checked_run >= self._lastmod_trusted_since
        return unchanged and recent and not visit.named and self._ledger.responses.head(visit.id) is not None


def settled_lastmod(lastmod: str | None) -> str | None:
    """None for a day that may not be over yet: the page could change again under the same date."""
    return lastmod if lastmod and (":" in lastmod or lastmod < now(days_ago=2)[: len(lastmod)]) else None
