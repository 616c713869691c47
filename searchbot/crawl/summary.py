"""What a run did, and whether that is all it should have done."""

import shlex
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from searchbot.crawl.change_reasons import ChangeReasons
from searchbot.crawl.explosions import find_explosion
from searchbot.crawl.freshness import rendering_was_edited
from searchbot.crawl.lifecycle import Lifecycle
from searchbot.crawl.link_hints import early_end_hints, noindex_hints
from searchbot.crawl.links import DATABASES
from searchbot.crawl.policy import PageBudget
from searchbot.indexing.duplicates import indexed_duplicates
from searchbot.indexing.guard.evidence import Evidence
from searchbot.indexing.guard.holds import REASONS, Hold, holds
from searchbot.indexing.text_edits import TextEdits
from searchbot.ledger.findings import Change, ChangeKind, Tally
from searchbot.ledger.history import MAX_CHANGES_OF_A_KIND
from searchbot.ledger.suspects import Cause
from searchbot.ledger.urls import Outcome
from searchbot.rules.reasons import Kind
from searchbot.terminal import counted, printable

EXAMPLES = 3
MAX_REASONS = 12
MANY_FAILURES = 10
MAX_HIDDEN_CHECKED = 1000

_FAILURES = (Outcome.FAILED, Outcome.BROKEN)
_VERBS = {ChangeKind.ADDED: "added to", ChangeKind.CHANGED: "changed in", ChangeKind.REMOVED: "removed from"}
_NO_PROBLEM = (Kind.INDEXED, Kind.LISTING, Kind.HELD)


class Summary(ABC):
    """The counts and complaints that a crawl and an apply have in common."""

    def __init__(self, run: Lifecycle, login_for: Callable[[str], str | None]) -> None:
        """`login_for` gives the place in the profile of a URL's login."""
        self._plan, self._resources, self._milestones = run.plan, run.resources, run.milestones
        self._ledger = ledger = run.resources.ledger
        self._login_for = login_for
        self._is_dry_run = run.resources.options.is_dry_run
        self._profile = shlex.quote(run.resources.profile.reference)
        self._holds = holds(ledger) if run.milestones.is_settled else []
        plan = run.plan
        self.tallies = ledger.findings.tallies(plan.full_run, checked_since=plan.run if plan.is_incremental else 0)
        self.documents = ledger.outbox.count_by_index(delivered=not self._is_dry_run)
        self.changes = Counter[Change]()
        self._examples: dict[Change, list[str]] = {}
        self._newly_hidden: list[str] = []
        self._for_history: dict[ChangeKind, list[Change]] = {kind: [] for kind in ChangeKind}
        for change in ledger.findings.changes(plan.full_run):
            if len(kept := self._for_history[change.kind]) < MAX_CHANGES_OF_A_KIND:
                kept.append(change)
            if Kind.HIDDEN.is_kind_of(change.why) and len(self._newly_hidden) < MAX_HIDDEN_CHECKED:
                self._newly_hidden.append(change.url)
            self.changes[kind := change._replace(url="")] += 1
            if len(examples := self._examples.setdefault(kind, [])) < EXAMPLES:
                examples.append(change.url)

    @abstractmethod
    def lines(self) -> Iterator[str]: ...

    def record(self, problems: Iterable[str]) -> None:
        """Writes the run's figures, problems and changed pages into the history."""
        ledger, plan = self._ledger, self._plan
        ledger.runs.describe(plan.run, self.headline, self._document_counts() | self._url_counts(), problems)
        if not self._is_dry_run:
            changes = [change for changes in self._for_history.values() for change in changes]
            reasons = ChangeReasons(self._resources.profile, ledger, plan.run, plan.full_run)
            ledger.history.record(plan.run, reasons.of(changes))

    def leave_out_removals(self) -> None:
        """For a run that sends no deletions. The run that does will list them."""
        self._for_history[ChangeKind.REMOVED].clear()
        self.changes = Counter({one: n for one, n in self.changes.items() if one.kind is not ChangeKind.REMOVED})

    def _document_counts(self) -> dict[str, int]:
        counts: dict[str, int] = dict.fromkeys(ChangeKind, 0) | {"documents": sum(self.documents.values())}
        for change, count in self.changes.items():
            counts[change.kind] += count
        return counts

    def _url_counts(self) -> dict[str, int]:
        """Problems count while they stand, even if an incremental crawl did not ask for those URLs."""
        plan, tallies = self._plan, self.tallies
        standing = self._ledger.findings.standing_failures(plan.full_run) if plan.is_incremental else tallies
        return {kind: sum(tally.urls for tally in standing if tally.kind == kind) for kind in _FAILURES} | {
            "held": sum(hold.pages for hold in self._holds) or self._ledger.suspects.count_held(),
            "skipped": sum(tally.urls for tally in tallies if tally.kind not in (*_NO_PROBLEM, *_FAILURES)),
        }

    @property
    def headline(self) -> str:
        counts = self._document_counts()
        changes = ", ".join(f"{counts[kind]:,} {kind}" for kind in ChangeKind if counts[kind]) or "no change"
        return f"{counted(counts['documents'], 'document')} ({changes})"

    def shortfalls(self) -> Iterator[str]:
        """Each reason to call the job incomplete."""
        if faults := [hold for hold in self._holds if hold.examples[0].evidence is not Evidence.PARTIAL_RUN]:
            lines = [line for hold in faults[:MAX_REASONS] for line in self._hold_lines(hold)]
            yield "\n".join([*lines, self._remedy(faults)])
        outbox = self._ledger.outbox
        if not self._is_dry_run and (undelivered := sum(1 for _ in outbox.undelivered())):
            yield "\n".join([
                f"{counted(undelivered, 'change')} did not reach the index. They wait in the ledger.",
                *_indented(f"{url}: {error}" for url, _, error in outbox.undelivered() if error),
                f"To send them again, run: searchbot apply {self._profile}",
            ])  # fmt: skip

    def _hold_lines(self, hold: Hold) -> Iterator[str]:
        page = hold.examples[0]
        site = counted(len(hold.sites), "site") if len(hold.sites) > 1 else page.site
        where = "by the rules" if page.cause is Cause.RULES else f"on {site}" if site else "in the folders"
        effects = " or ".join(effect for effect, _ in hold.effects.most_common())
        login = self._login_for(page.url) if page.evidence is Evidence.LOGIN else None
        yield (
            f"{counted(hold.pages, 'document')} would be {effects} {where}. The change is held, "
            f"because {REASONS[page.evidence]}.{f' Check the login at {login}.' if login else ''}"
        )
        yield from _indented(f"{one.url} ({printable(one.detail)})" for one in hold.examples)

    def _remedy(self, faults: Sequence[Hold]) -> str:
        by_site = [hold for hold in faults if hold.examples[0].cause is Cause.SITE]
        lifted = (
            "The next crawl lifts the hold once the site is well" if by_site else "Taking the edit back ends the hold"
        )
        # Only a crawl runs a query again.
        command = "crawl" if any(DATABASES in hold.sites for hold in by_site) else "apply"
        return (
            f"The old text stays searchable. {lifted}.\n"
            f"If the change is right, run: searchbot {command} {self._profile} --allow-deletions"
        )

    def _closing_lines(self) -> Iterator[str]:
        if duplicates := list(indexed_duplicates(self._resources.profile, self._ledger, self._newly_hidden)):
            hidden = counted(len(duplicates), "hidden page")
            yield f"The text of {hidden} stays indexed until you hide these duplicates too:"
            yield from _indented(f"{duplicate} (for {url})" for url, duplicate in duplicates)
        yield from self._resources.sinks.results


class ApplySummary(Summary):
    """Lists each kind of change with examples, for `apply` and its dry run."""

    def __init__(self, run: Lifecycle, login_for: Callable[[str], str | None], text_edits: TextEdits) -> None:
        super().__init__(run, login_for)
        self._text_edits = text_edits

    def lines(self) -> Iterator[str]:
        yield f"{'Plan' if self._is_dry_run else 'Applied'}: {self.headline}"
        for index in self._resources.backend.outdated() if self._is_dry_run else ():
            yield f"  {index} is rebuilt with today's mappings"
        for change, count in self.changes.most_common():
            if change.kind is ChangeKind.MOVED:
                what = f"{'moves' if count == 1 else 'move'} from {change.source} to {change.target}"
            else:
                what = f"{'is' if count == 1 else 'are'} {_VERBS[change.kind]} {change.target or change.source}"
            yield f"  {counted(count, 'page')} {what}{f' ({change.why})' if change.why else ''}"
            yield from _indented(self._examples[change])
        yield from map(printable, self._text_edits.lines())
        if waiting := sum(tally.urls for tally in self.tallies if tally.kind == Kind.NOT_FETCHED):
            yield f"  {counted(waiting, 'allowed URL')} {'waits' if waiting == 1 else 'wait'} for the next crawl"
            yield from _indented(fate.url for fate in self._ledger.findings.fates(self._plan.run, Kind.NOT_FETCHED))
        if rendering_was_edited(self._ledger, self._resources.digests.rendering):
            yield "  The edit to render or browser waits for the next crawl"
        yield from self._closing_lines()
        if self._is_dry_run:
            yield f"Nothing was changed. To do it: searchbot apply {self._profile}"


class CrawlSummary(Summary):
    """Counts documents, skipped URLs and failures, and says if the start URLs gave nothing."""

    def __init__(
        self, run: Lifecycle, login_for: Callable[[str], str | None], budget: PageBudget, started: float
    ) -> None:
        super().__init__(run, login_for)
        self._budget = budget
        self._started = started

    def lines(self) -> Iterator[str]:
        yield f"Indexed {self.headline} in {time.monotonic() - self._started:.1f} s"
        yield from (f"{count:>9,}  {index}" for index, count in sorted(self.documents.items()))
        others = [tally for tally in self.tallies if tally.kind not in _NO_PROBLEM]
        yield from _section("Skipped", [tally for tally in others if tally.kind not in _FAILURES])
        yield from _section("Failed", [tally for tally in others if tally.kind in _FAILURES], with_examples=True)
        if others:
            yield f"Details: searchbot report {self._profile}"
        yield from self._closing_lines()
        yield from self._hints()

    def shortfalls(self) -> Iterator[str]:
        yield from super().shortfalls()
        if self._milestones.is_complete:
            yield from self._request_shortfalls() if self._plan.is_incremental else self._start_url_shortfalls()
            failed, good = (
                sum(t.urls for t in self.tallies if t.kind == kind) for kind in (Outcome.FAILED, Kind.INDEXED)
            )
            if failed > max(good, MANY_FAILURES):
                yield f"Most pages failed: {failed:,}. Their documents stay as they are."

    def _request_shortfalls(self) -> Iterator[str]:
        for url in self._resources.options.urls:
            if (record := self._ledger.urls.find(url)) and record.outcome == Outcome.FAILED:
                yield f"{url} could not be refreshed: {record.note}. Its document stays as it is."

    def _start_url_shortfalls(self) -> Iterator[str]:
        starts = self._ledger.findings.fates_of_start_urls(self._plan.run)
        # A gone page in a long list is only a broken link.
        in_profile = {url for url, start in self._resources.profile.admission.starts.items() if start.is_start_url}
        failed = [f for f in starts if f.kind == Outcome.FAILED or (f.kind == Outcome.BROKEN and f.url in in_profile)]
        if not failed and not any(fate.is_page for fate in starts):
            failed = starts
        if failed:
            lines = (f"{f.url} ({f'redirects to {f.note}' if f.kind == Outcome.REDIRECT else f.fate})" for f in failed)
            yield "\n".join(["Start URLs could not be crawled:", *_indented(lines, limit=10)])
        elif not self._ledger.outbox.count_by_index(delivered=False):
            reasons = (f"{counted(tally.urls, 'URL')}: {tally.fate}" for tally in self.tallies)
            yield "\n".join(["Nothing could be indexed:", *_indented(reasons, limit=MAX_REASONS)])

    def _hints(self) -> Iterator[str]:
        """What the user should know, though the job was done."""
        if deferred := sum(hold.pages for hold in self._holds if hold.examples[0].evidence is Evidence.PARTIAL_RUN):
            yield f"The deletion of {counted(deferred, 'document')} waits for a crawl of every page."
        yield from self._hints_on_waiting_urls()
        if self._milestones.is_complete and not self._plan.is_incremental:
            hints = list(early_end_hints(self._resources.profile, self._ledger, self.tallies))
            yield from map(printable, hints or noindex_hints(self._ledger, self.tallies, self.changes))
        rejected = [tally for kind in (Kind.FILTERED, Kind.OTHER_SITE) for tally in self.tallies if tally.kind == kind]
        if (
            rejected
            and self._milestones.is_complete
            and not self._ledger.findings.followed_any_link(self._plan.full_run)
        ):
            yield f"No link was followed. {counted(rejected[0].urls, 'link')}: {rejected[0].fate}"

    def _hints_on_waiting_urls(self) -> Iterator[str]:
        if not any(tally.kind == Kind.NOT_FETCHED for tally in self.tallies):
            return
        explosion = find_explosion(self._ledger)
        if self._budget.is_spent:
            line = self._resources.profile.file.line("max_pages")
            advice = "" if explosion else " Raise the limit to fetch the rest."
            yield f"The crawl stopped at {line.place} ({line.text}).{advice}"
        if explosion:
            yield printable(f"{explosion.percent}% of the URLs that wait are like {explosion.shape}")
            yield printable(explosion.advice)


def _section(title: str, tallies: Sequence[Tally], *, with_examples: bool = False) -> Iterator[str]:
    if tallies:
        yield f"{title} {counted(sum(tally.urls for tally in tallies), 'URL')}"
    for tally in tallies[:MAX_REASONS]:
        yield f"{tally.urls:>9,}  {tally.fate}{f', such as {tally.example}' if with_examples else ''}"
    if rest := tallies[MAX_REASONS:]:
        yield f"{sum(tally.urls for tally in rest):>9,}  for {counted(len(rest), 'other reason')}"


def _indented(lines: Iterable[str], limit: int = EXAMPLES) -> Iterator[str]:
    return (f"      {line}" for line in islice(lines, limit))
