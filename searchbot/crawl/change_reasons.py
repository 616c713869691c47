"""Why a run added, changed, moved or removed a page, in words for the owner."""

from collections.abc import Sequence

from searchbot.crawl.obstacles import obstacle_on_last_path, robots_refusal
from searchbot.crawl.unreached import UNLINKED_DUPLICATE
from searchbot.indexing.documents import index_of
from searchbot.indexing.guard.deletions import CUT_OFF
from searchbot.ledger import Ledger
from searchbot.ledger.findings import Change, ChangeKind
from searchbot.ledger.history import Circumstances, PastChange
from searchbot.ledger.urls import Outcome
from searchbot.profile.loader import Profile
from searchbot.rules.reasons import Kind, Reason
from searchbot.rules.urls.roles import Role


class ChangeReasons:
    """Words the reasons at the end of a run, while the ledger still holds the evidence."""

    def __init__(self, profile: Profile, ledger: Ledger, run: int, full_run: int) -> None:
        self._profile = profile
        self._ledger = ledger
        self._run = run
        self._full_run = full_run

    def of(self, changes: Sequence[Change]) -> list[PastChange]:
        known = self._ledger.history.circumstances(self._run, (change.url for change in changes))
        return [
            PastChange(one.kind, one.url, self._reason(one, known.get(one.url, Circumstances()))) for one in changes
        ]

    def _reason(self, change: Change, page: Circumstances) -> str:
        match change.kind:
            case ChangeKind.ADDED:
                return self._why_added(change.url, page)
            case ChangeKind.CHANGED:
                # Readers are given before the run begins, so the page's own note may lack them.
                named = dict.fromkeys([*(page.changed_fields or "").split(", "), change.why])
                if fields := ", ".join(filter(None, named)):
                    return f"new {fields}"
                return "the index held another version, or a duplicate changed its categories"
            case ChangeKind.MOVED:
                index, line = index_of(self._profile, change.url, Role.PAGE)
                cause = f", by {line}" if line and index == change.target else ""
                return f"from {change.source} to {change.target}{cause}"
            case ChangeKind.REMOVED:
                return self._why_removed(change, page)

    def _why_added(self, url: str, page: Circumstances) -> str:
        if start := self._profile.admission.starts.get(url):
            return f"named by {start.line.place}"
        if page.is_orphan or not page.parent:
            return "known without a link, as from --url or an earlier crawl"
        return f"{'redirected from' if page.was_redirected else 'found on'} {page.parent}"

    def _why_removed(self, change: Change, page: Circumstances) -> str:
        if page.indexed_as and page.indexed_as != change.url:
            return str(Reason(Kind.DUPLICATE, f"indexed as {page.indexed_as}"))
        record = self._ledger.urls.find(change.url)
        if record is None or page.indexed_as:
            return "the index held a document that no page gives"
        if record.run < self._full_run:
            if record.parent is None and record.depth:
                return UNLINKED_DUPLICATE
            obstacle = obstacle_on_last_path(self._profile, self._ledger, record, self._full_run)
            return str(Reason(Kind.CUT_OFF, obstacle)) if obstacle else CUT_OFF
        if reason := record.skip or record.dropped:
            return reason
        if record.outcome == Outcome.REDIRECT:
            return f"redirects to {record.note}"
        if record.outcome == Outcome.DISALLOWED:
            return robots_refusal(self._profile, self._ledger, record.url) or "disallowed by robots.txt"
        return ": ".join(filter(None, [record.outcome, record.note]))
