"""When a stored page may stand in for a download."""

import re
import time
from collections.abc import Mapping

from searchbot.extract.dates import timestamp
from searchbot.ledger import Ledger
from searchbot.ledger.encoding import now
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.rules.pages.rendering import was_rendered
from searchbot.rules.schedule.revisit import is_in_future

# Sitemaps are often stale, and a server answers 304 for a file that was rolled back. Their word holds only this long.
TRUST_SECONDS = 7 * 86400

_RENDERING = "way of rendering"


class Freshness:
    """Decides what a request may take for granted."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def conditions(self, record: UrlRecord) -> dict[str, str]:
        """The headers that ask for the page only if it changed."""
        stored = None if record.is_requested else self._ledger.responses.validators(record.id)
        # A 304 would not show that an X-Robots-Tag was taken away.
        if stored is None or stored.robots or not _is_recent(stored.downloaded_at):
            return {}
        # Every change would be older than a date in the future.
        is_past = (timestamp(stored.last_modified or "") or "") <= now(days_ago=-1)
        validators = {"If-None-Match": stored.etag, "If-Modified-Since": is_past and stored.last_modified}
        return {name: value for name, value in validators.items() if value}

    def is_vouched_for(self, record: UrlRecord) -> bool:
        """Whether a sitemap gives the same lastmod as when the page was fetched."""
        unchanged = record.lastmod is not None and record.lastmod == record.checked_lastmod
        recent = record.outcome == Outcome.PAGE and _is_recent(record.checked_at or 0)
        head = self._ledger.responses.head(record.id) if unchanged and recent and not record.named else None
        return head is not None and not was_rendered(head.content_type)


def _is_recent(moment: float) -> bool:
    return time.time() - TRUST_SECONDS <= moment and not is_in_future(moment)


def names_other_version(asked: Mapping[str, str], etag: str, last_modified: str) -> bool:
    """Whether a 304 has validators that are not those of the request's conditions."""
    if (tag := asked.get("If-None-Match")) and etag:
        return _opaque(tag) != _opaque(etag)
    date = asked.get("If-Modified-Since")
    return bool(date and last_modified and timestamp(date) != timestamp(last_modified))


def _opaque(etag: str) -> str:
    """Apache adds the content coding to the tag of a body, but not to that of a 304."""
    return re.sub("-(gzip|br|deflate|zstd)$", "", etag.strip().removeprefix("W/").strip('"'))


def rendering_was_edited(ledger: Ledger, digest: str) -> bool:
    return ledger.runs.fact(_RENDERING) not in (None, digest)


def note_rendering(ledger: Ledger, digest: str) -> None:
    """After an edit, a 304 would not show what a browser now makes of a page."""
    if rendering_was_edited(ledger, digest):
        ledger.responses.forget_validators()
    ledger.runs.set_fact(_RENDERING, digest)


def settled_lastmod(lastmod: str | None) -> str | None:
    """None for a day that may not be over yet: the page could change again under the same date."""
    return lastmod if lastmod and (":" in lastmod or lastmod < now(days_ago=2)[: len(lastmod)]) else None
