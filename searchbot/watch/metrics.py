"""Figures for Prometheus, read from the ledgers at each scrape."""

from collections.abc import Iterable, Iterator, Sequence

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from searchbot.errors import ExpectedError, UsageError
from searchbot.watch.overview import read_overview
from searchbot.watch.watcher import Watcher

GAUGES = {
    "profile_valid": "0 while an edit is invalid and the last good profile is in use.",
    "last_success_timestamp_seconds": "When a run of this watch last ended with exit code 0.",
    "ledger_up": "0 if the ledger cannot be read; the figures that come from it are then left out.",
    "running": "1 while the profile is being crawled.",
    "queued_urls": "URLs that are due.",
    "known_urls": "URLs in the ledger.",
    "documents": "Documents of the profile.",
    "undelivered_changes": "Changes that have not reached the index.",
    "rejected_changes": "Changes that the index refused.",
    "held_deletions": "Deletions that wait for --allow-deletions.",
    "workers": "Processes that are crawling.",
    "urls_per_second": "The recent rate of all workers together.",
    "next_run_timestamp_seconds": "The schedule's next time, or the earliest next visit.",
}


def serve_metrics(watchers: Sequence[Watcher], host: str, port: int) -> str:
    """Returns the address."""
    registry = CollectorRegistry()
    registry.register(_Profiles(watchers))
    try:
        server, _ = start_http_server(port, host, registry)
    except (OSError, UnicodeError) as error:
        raise UsageError(f"Metrics cannot be served at {host}:{port}: {error}. Choose another --metrics.") from None
    return f"http://{f'[{host}]' if ':' in host else host}:{server.server_port}/metrics"


class _Profiles(Collector):
    def __init__(self, watchers: Sequence[Watcher]) -> None:
        self._watchers = watchers

    def collect(self) -> Iterable[Metric]:
        gauges = {name: GaugeMetricFamily(f"searchbot_{name}", GAUGES[name], labels=["profile"]) for name in GAUGES}
        runs = CounterMetricFamily("searchbot_runs", "Runs since watch started.", labels=["profile", "result"])
        for watcher in self._watchers:
            for result, count in watcher.runs.items():
                runs.add_metric([watcher.name, result], count)
            for name, value in _figures(watcher):
                if value is not None:
                    gauges[name].add_metric([watcher.name], value)
        return [runs, *gauges.values()]


def _figures(watcher: Watcher) -> Iterator[tuple[str, float | None]]:
    yield "profile_valid", watcher.versions.fault is None
    yield "last_success_timestamp_seconds", watcher.last_success
    try:
        overview = read_overview(watcher.profile)
    except ExpectedError:
        yield "ledger_up", False
        return
    status = overview.status
    yield "ledger_up", True
    yield "running", status.running
    yield "queued_urls", status.queue
    yield "known_urls", status.known_urls
    yield "documents", status.documents
    yield "undelivered_changes", status.undelivered
    yield "rejected_changes", status.rejected
    yield "held_deletions", status.held
    yield "workers", len(status.workers)
    yield "urls_per_second", overview.rate
    yield "next_run_timestamp_seconds", overview.next_run
