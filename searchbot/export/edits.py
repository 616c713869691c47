"""Whether an export is behind the profile's files."""

import shlex
from collections.abc import Iterator
from datetime import datetime

from searchbot.ledger import Ledger
from searchbot.profile.files import (
    Affects,
    files_that_affect,
)
from searchbot.profile.loader import Setup
from searchbot.profile.locations import Location
from searchbot.terminal import counted


def caveats(setup: Setup, ledger: Ledger) -> Iterator[str]:
    reference = shlex.quote(setup.reference)
    if edited := ", ".join(_saved_since_last_run(setup.location, ledger)):
        yield f"Saved since the last run: {edited}. For the export to follow, first run: searchbot apply {reference}"
    if held := ledger.suspects.count_held() + sum(1 for _ in ledger.outbox.held()):
        yield f"The export still has {counted(held, 'page')} whose change is held. See: searchbot report {reference}"


def _saved_since_last_run(location: Location, ledger: Ledger) -> list[str]:
    """An incremental or interrupted run brings an edit to only some of the pages."""
    run = ledger.runs.get(ledger.runs.last_complete() or ledger.runs.recent(1)[0].id)
    started = datetime.fromisoformat(run.started_at).timestamp()
    paths = filter(None, map(location.file, files_that_affect(Affects.PAGES, Affects.LABELS)))
    return [path.name for path in paths if int(path.stat().st_mtime) > started]
