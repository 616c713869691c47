"""Past runs as the owner reads them: how each ended, and what it changed."""

from collections.abc import Iterator
from typing import NamedTuple

from searchbot.ledger import Ledger
from searchbot.ledger.findings import ChangeKind
from searchbot.ledger.history import PastChange
from searchbot.ledger.runs import REFRESH, PastRun

# What an owner is most likely to look for comes first.
KINDS = (ChangeKind.REMOVED, ChangeKind.MOVED, ChangeKind.CHANGED, ChangeKind.ADDED)


class Ending(NamedTuple):
    """How a run ended: a word or two, and a line for each cause."""

    state: str
    causes: list[str]
    is_trouble: bool


def ending_of(ledger: Ledger, run: PastRun) -> Ending:
    causes = [_first_line(problem) for problem in run.problems]
    if run.finished_at:
        if run.exit_code:
            return Ending("incomplete", causes, True)
        return Ending("done" if run.complete or run.kind == REFRESH else "stopped at a limit", [], False)
    if run.id == ledger.runs.recent(1)[0].id and ledger.live.workers():
        return Ending("running", [], False)
    return Ending("incomplete" if causes else "killed", causes, True)


def changes_of(ledger: Ledger, run: PastRun) -> Iterator[PastChange]:
    for kind in KINDS:
        if run.counts.get(kind):
            yield from ledger.history.changes(run.id, kind)


def _first_line(problem: str) -> str:
    """With its first example, if the line only introduces examples."""
    first, *examples = map(str.strip, problem.split("\n"))
    return f"{first} {examples[0]}" if first.endswith(":") and examples else first
