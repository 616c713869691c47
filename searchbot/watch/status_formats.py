"""What searchbot status prints."""

import json
import shlex
import time
from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import asdict

from searchbot.ledger.encoding import utc_time
from searchbot.ledger.status import Status
from searchbot.profile.loader import Setup
from searchbot.terminal import counted
from searchbot.watch.claim import is_watched
from searchbot.watch.log import local_time
from searchbot.watch.overview import Overview


def as_json(setup: Setup, overview: Overview) -> str:
    status, next_run, failed_sinks = overview
    workers = [
        {**asdict(w), "started_at": utc_time(w.started_at), "seen_at": utc_time(w.seen_at)} for w in status.workers
    ]
    values = {
        "profile": setup.name,
        **asdict(status),
        "workers": workers,
        "rate": overview.rate,
        "last_run": status.last_run and status.last_run._asdict() | {"complete": bool(status.last_run.complete)},
        "failed_sinks": failed_sinks,
        "watched": is_watched(setup),
        "schedule": setup.options.schedule or "continuous",
        "next_run": None if next_run is None else utc_time(next_run),
    }
    return json.dumps(values, indent=2)


def as_lines(setup: Setup, overview: Overview) -> Iterator[str]:
    status, reference = overview.status, shlex.quote(setup.reference)
    if status.running:
        yield f"{setup.name} is running: {counted(len(status.workers), 'worker')}, {overview.rate:,.1f} URLs a second"
    elif status.last_run:
        yield f"{setup.name} is idle"
    else:
        yield f"{setup.name} has not been crawled yet. Run: searchbot crawl {reference}"
    for worker in status.workers:
        yield (
            f"Worker       {worker.name}: {counted(worker.sites, 'site')}, {counted(worker.visited, 'URL')} done, "
            f"{worker.rate:,.1f} a second, seen {max(time.time() - worker.seen_at, 0):,.0f} s ago"
        )
    yield f"Queue        {status.queue:,} of {counted(status.known_urls, 'known URL')}"
    yield from (f"{count:>20,}  {site}" for site, count in status.queue_by_site.items())
    yield f"Documents    {status.documents:,}"
    yield f"Undelivered  {status.undelivered:,}{f', {status.rejected:,} rejected' if status.rejected else ''}"
    if status.held:
        yield f"Held         {counted(status.held, 'change')}. See: searchbot report {reference}"
    for name in overview.failed_sinks:
        yield f"Sink         {name} failed and is behind. To feed it again, run: searchbot apply {reference}"
    yield from _last_run(status)
    yield from _next_run(setup, overview.next_run)
    if overview.next_run is not None and is_watched(setup) is False:
        yield f"No watch is running, so only a timer of yours starts that. Or run: searchbot watch {reference}"


def _last_run(status: Status) -> Iterator[str]:
    if run := status.last_run:
        result = f"{run.result}{f', exit code {run.exit_code}' if run.exit_code else ''}"
        yield f"Last run     {local_time(datetime.fromisoformat(run.started_at).timestamp())}, {run.kind}: {result}"


def _next_run(setup: Setup, moment: float | None) -> Iterator[str]:
    if moment is None:
        return
    if setup.options.schedule:
        yield f"Next run     {local_time(moment)}, by the schedule {setup.options.schedule!r}"
    else:
        yield f"Next visit   {local_time(moment) if moment > time.time() else 'now'}"
