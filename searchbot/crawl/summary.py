"""What a run did, and whether that is all it should have done."""

import shlex
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from searchbot.crawl.links import DATABASES
from searchbot.crawl.options import Mode
from searchbot.crawl.run import Run
from searchbot.indexing.duplicates import indexed_duplicates
from searchbot.indexing.guard.evidence import Evidence
from searchbot.indexing.guard.holds import REASONS, Hold, holds
from searchbot.indexing.verdicts import HIDDEN, LISTING
from searchbot.ledger.findings import HELD, INDEXED, NOT_FETCHED, Change, Tally
from searchbot.ledger.suspects import Cause
from searchbot.ledger.urls import Outcome
from searchbot.rules.urls.admission import FILTERED, OTHER_SITE
from searchbot.terminal import counted, printable

EXAMPLES = 3
MAX_REASONS = 12
MANY_FAILURES = 10
MAX_HIDDEN_CHECKED = 1000

_FAILURES = (Outcome.FAILED, Outcome.BROKEN)
_CHANGES = ("added", "changed", "moved", "removed")
_VERBS = {"added": "added to", "changed": "changed in", "removed": "removed from"}


class Summary:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._profile = shlex.quote(run.profile.reference)
        self.tallies = run.ledger.findings.tallies(
            run.plan.full_run, checked_since=run.id if run.plan.is_incremental else 0
        )
        self.documents = run.ledger.outbox.count_by_index(delivered=run.mode is not Mode.DRY_RUN)
        self._holds = holds(run.ledger) if run.is_settled else []
        self.changes = Counter[Change]()
        self._examples: dict[Change, list[str]] = {}
        self._newly_hidden: list[str] = []
        for change in run.ledger.findings.changes(run.plan.full_run):
            if (change.why or "").startswith(HIDDEN) and len(self._newly_hidden) < MAX_HIDDEN_CHECKED:
                self._newly_hidden.append(change.url)
            self.changes[kind := change._replace(url="")] += 1
            if len(examples := self._examples.setdefault(kind, [])) < EXAMPLES:
                examples.append(change.url)

    @property
    def counts(self) -> dict[str, int]:
        counts = dict.fromkeys([*_CHANGES, *_FAILURES, "skipped"], 0) | {"documents": sum(self.documents.values())}
        for change, count in self.changes.items():
            counts[change.kind] += count
        for tally in self.tallies:
            if tally.kind not in (INDEXED, LISTING, HELD):
                counts[tally.kind if tally.kind in _FAILURES else "skipped"] += tally.urls
        return counts

    @property
    def headline(self) -> str:
        counts = self.counts
        changes = ", ".join(f"{counts[kind]:,} {kind}" for kind in _CHANGES if counts[kind]) or "no change"
        return f"{counted(counts['documents'], 'document')} ({changes})"

    def crawl_lines(self) -> Iterator[str]:
        yield f"Indexed {self.headline} in {time.monotonic() - self._run.started:.1f} s"
        yield from (f"{count:>9,}  {index}" for index, count in sorted(self.documents.items()))
        others = [tally for tally in self.tallies if tally.kind not in (INDEXED, LISTING, HELD)]
        yield from _section("Skipped", [tally for tally in others if tally.kind not in _FAILURES])
        yield from _section("Failed", [tally for tally in others if tally.kind in _FAILURES])
        if others:
            yield f"Details: searchbot report {self._profile}"
        yield from self._closing_lines()

    def plan_lines(self) -> Iterator[str]:
        run = self._run
        rehearsing = run.mode is Mode.DRY_RUN
        yield f"{'Plan' if rehearsing else 'Applied'}: {self.headline}"
        for index in run.backend.outdated() if rehearsing else ():
            yield f"  {index} is rebuilt with today's mappings"
        for change, count in self.changes.most_common():
            if change.kind == "moved":
                what = f"{'moves' if count == 1 else 'move'} from {change.source} to {change.target}"
            else:
                what = f"{'is' if count == 1 else 'are'} {_VERBS[change.kind]} {change.target or change.source}"
            yield f"  {counted(count, 'page')} {what}{f' ({change.why})' if change.why else ''}"
            yield from _indented(self._examples[change])
        yield from map(printable, run.text_edits.lines())
        if waiting := sum(tally.urls for tally in self.tallies if tally.kind == NOT_FETCHED):
            yield f"  {counted(waiting, 'allowed URL')} {'waits' if waiting == 1 else 'wait'} for the next crawl"
            yield from _indented(fate.url for fate in run.ledger.findings.fates(run.id, NOT_FETCHED))
        if run.freshness.rendering_was_edited:
            yield "  The edit to render or browser waits for the next crawl"
        yield from self._closing_lines()
        if rehearsing:
            yield f"Nothing was changed. To do it: searchbot apply {self._profile}"

    def _closing_lines(self) -> Iterator[str]:
        run = self._run
        if duplicates := list(indexed_duplicates(run.profile, run.ledger, self._newly_hidden)):
            hidden = counted(len(duplicates), "hidden page")
            yield f"The text of {hidden} stays indexed until you hide these duplicates too:"
            yield from _indented(f"{duplicate} (for {url})" for url, duplicate in duplicates)
        yield from run.sinks.results

    def shortfalls(self) -> Iterator[str]:
        """Each reason to call the job incomplete."""
        run = self._run
        faults = [hold for hold in self._holds if hold.examples[0].evidence is not Evidence.PARTIAL_RUN]
        if faults:
            yield "\n".join(
                [*(line for hold in faults[:MAX_REASONS] for line in self._hold_lines(hold)), self._remedy(faults)]
            )
        if run.mode is not Mode.DRY_RUN and (undelivered := sum(1 for _ in run.ledger.outbox.undelivered())):
            rejected = (f"{url}: {error}" for url, _, error in run.ledger.outbox.undelivered() if error)
            yield "\n".join([
                f"{counted(undelivered, 'change')} did not reach the index. They wait in the ledger.",
                *_indented(rejected),
                f"To send them again, run: searchbot apply {self._profile}",
            ])  # fmt: skip
        if run.mode is Mode.CRAWL and run.complete:
            yield from self._request_shortfalls() if run.plan.is_incremental else self._start_url_shortfalls()
            failed, good = (sum(t.urls for t in self.tallies if t.kind == kind) for kind in (Outcome.FAILED, INDEXED))
            if failed > max(good, MANY_FAILURES):
                yield f"Most pages failed: {failed:,}. Their documents stay as they are."

    def _hold_lines(self, hold: Hold) -> Iterator[str]:
        page = hold.examples[0]
        where = "by the rules" if page.cause is Cause.RULES else f"on {page.site}" if page.site else "in the folders"
        login = self._run.prober.login_for(page.url) if page.evidence is Evidence.LOGIN else None
        yield (
            f"{counted(hold.pages, 'document')} would be {' or '.join(hold.effects)} {where}. The change is held, "
            f"because {REASONS[page.evidence]}.{f' Check the login at {login}.' if login else ''}"
        )
        yield from _indented(f"{one.url} ({printable(one.detail)})" for one in hold.examples)

    def _remedy(self, faults: Sequence[Hold]) -> str:
        pages = [hold.examples[0] for hold in faults]
        by_site = any(page.cause is Cause.SITE for page in pages)
        lifted = (
            "The next crawl lifts the hold once the site is well" if by_site else "Taking the edit back ends the hold"
        )
        command = "crawl" if any(page.site == DATABASES and page.cause is Cause.SITE for page in pages) else "apply"
        return (
            f"The old text stays searchable. {lifted}.\n"
            f"If the change is right, run: searchbot {command} {self._profile} --allow-deletions"
        )

    def _request_shortfalls(self) -> Iterator[str]:
        for url in self._run.options.urls:
            if (record := self._run.ledger.urls.find(url)) and record.outcome == Outcome.FAILED:
                yield f"{url} could not be refreshed: {record.note}. Its document stays as it is."

    def _start_url_shortfalls(self) -> Iterator[str]:
        run = self._run
        starts = run.ledger.findings.fates_of_start_urls(run.id)
        # A gone page in a long list is only a broken link.
        in_profile = {url for url, start in run.profile.admission.starts.items() if start.line.text == "start_urls"}
        failed = [f for f in starts if f.kind == Outcome.FAILED or (f.kind == Outcome.BROKEN and f.url in in_profile)]
        if not failed and not any(fate.is_page for fate in starts):
            failed = starts
        if failed:
            lines = (f"{f.url} ({f'redirects to {f.note}' if f.kind == Outcome.REDIRECT else f.fate})" for f in failed)
            yield "\n".join(["Start URLs could not be crawled:", *_indented(lines, limit=10)])
        elif not run.ledger.outbox.count_by_index(delivered=False):
            reasons = (f"{counted(tally.urls, 'URL')}: {tally.fate}" for tally in self.tallies)
            yield "\n".join(["Nothing could be indexed:", *_indented(reasons, limit=MAX_REASONS)])

    def hints(self) -> Iterator[str]:
        """What the user should know, though the job was done."""
        if put_off := sum(hold.pages for hold in self._holds if hold.examples[0].evidence is Evidence.PARTIAL_RUN):
            yield f"The deletion of {counted(put_off, 'document')} waits for a crawl of every page."
        if self._run.budget.is_spent and any(tally.kind == NOT_FETCHED for tally in self.tallies):
            line = self._run.profile.file.line("max_pages")
            yield f"The crawl stopped at {line.place} ({line.text}). Raise the limit to fetch the rest."
        rejected = [tally for kind in (FILTERED, OTHER_SITE) for tally in self.tallies if tally.kind == kind]
        if rejected and self._run.complete and not self._run.ledger.findings.followed_any_link(self._run.plan.full_run):
            yield f"No link was followed. {counted(rejected[0].urls, 'link')}: {rejected[0].fate}"


def _section(title: str, tallies: Sequence[Tally]) -> Iterator[str]:
    if tallies:
        yield f"{title} {counted(sum(tally.urls for tally in tallies), 'URL')}"
    for tally in tallies[:MAX_REASONS]:
        yield f"{tally.urls:>9,}  {tally.fate}{f', such as {tally.example}' if title == 'Failed' else ''}"
    if rest := tallies[MAX_REASONS:]:
        yield f"{sum(tally.urls for tally in rest):>9,}  for {counted(len(rest), 'other reason')}"


def _indented(lines: Iterable[str], limit: int = EXAMPLES) -> Iterator[str]:
    return (f"      {line}" for line in islice(lines, limit))
