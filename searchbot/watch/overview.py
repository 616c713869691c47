"""How a profile stands now, for status and for the metrics."""

import time
from contextlib import closing
from typing import NamedTuple

from searchbot.crawl.revisits import next_due
from searchbot.indexing.sinks import failed_sinks
from searchbot.ledger.opening import open_ledger
from searchbot.ledger.status import Status, read_status
from searchbot.profile.loader import Setup
from searchbot.rules.schedule.cron import next_time


class Overview(NamedTuple):
    """A profile's queue, runs and sinks at one moment."""

    status: Status
    next_run: float | None  # the schedule's next time, or else the earliest next visit
    failed_sinks: list[str]

    @property
    def rate(self) -> float:
        return sum(worker.rate for worker in self.status.workers)


def read_overview(setup: Setup) -> Overview:
    schedule = setup.options.schedule
    with closing(open_ledger(setup)) as ledger:
        next_run = next_time(schedule, time.time()) if schedule else next_due(ledger)
        return Overview(read_status(ledger), next_run, failed_sinks(setup, ledger))
