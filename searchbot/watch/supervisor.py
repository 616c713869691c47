"""All watched profiles, from the start to a clean stop."""

import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from queue import SimpleQueue

from searchbot.errors import UsageError
from searchbot.watch.claim import claim
from searchbot.watch.last_good import LoadProfile
from searchbot.watch.log import log
from searchbot.watch.watcher import Watcher

GRACE_SECONDS = 60


def supervise(
    references: Sequence[str], load: LoadProfile, metrics: tuple[str, int] | None, signals: SimpleQueue[int]
) -> None:
    """Returns after the first signal, once every run has ended."""
    watchers = _one_for_each(references, load)
    with ExitStack() as locks:
        for watcher in watchers:
            claim(watcher.profile, locks)
        if metrics:
            from searchbot.watch.metrics import serve_metrics

            log(f"Metrics are at {serve_metrics(watchers, *metrics)}")
        for watcher in watchers:
            # A daemon, so that a database that does not answer cannot hold up the end.
            threading.Thread(target=watcher.watch, daemon=True).start()
        signals.get()
        _stop(watchers, signals)


def _one_for_each(references: Sequence[str], load: LoadProfile) -> list[Watcher]:
    by_name: dict[str, Watcher] = {}
    for reference in references:
        watcher = Watcher(reference, load)
        known, profile = by_name.setdefault(watcher.name, watcher).profile, watcher.profile
        if not known.location.folder.samefile(profile.location.folder):
            raise UsageError(f"{known.reference} and {profile.reference} are both named {known.name}. Rename one.")
    return list(by_name.values())


def _stop(watchers: Sequence[Watcher], signals: SimpleQueue[int]) -> None:
    for watcher in watchers:
        watcher.stop()
    children = {w.name: child for w in watchers if (child := w.child) and child.exit_code is None}
    if children:
        log(f"Stopping the runs of {', '.join(children)}. They go on from here next time.")
    deadline = time.monotonic() + GRACE_SECONDS
    while signals.empty() and time.monotonic() < deadline and any(c.exit_code is None for c in children.values()):
        time.sleep(0.05)
    for child in children.values():
        child.kill()
    log("Stopped.")
