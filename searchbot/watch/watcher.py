"""When one profile runs."""

import math
import threading
import time
import traceback
from collections import Counter

from searchbot.errors import DONE, WRONG, ExpectedError
from searchbot.ledger.live import MAX_SECONDS_BETWEEN_BEATS, WorkerStatus
from searchbot.profile.loader import Profile
from searchbot.profile.revisits import read_revisits
from searchbot.rules.schedule.cron import next_time
from searchbot.rules.schedule.revisit import DEFAULT_BOUNDS
from searchbot.watch.child_run import ChildRun
from searchbot.watch.last_good import LastGood, LoadProfile, Version
from searchbot.watch.log import local_time, log
from searchbot.watch.overview import read_overview

# Seconds.
TICK = 0.2
FIRST_RETRY, LAST_RETRY = 2, 900
LOOK_WHILE_WAITING, LOOK_AT_SHARED_LEDGER, LOOK_AT_OWN_LEDGER = 1, 5, 60


class Watcher:
    """Starts one profile's crawls when they are due, and retries those that fail."""

    def __init__(self, reference: str, load: LoadProfile) -> None:
        self.versions = LastGood(reference, load)
        self.name = self.profile.name
        self.runs = Counter(done=0, failed=0)
        self.last_success: float | None = None
        self.child: ChildRun | None = None
        self._stopping = threading.Event()
        self._starting = threading.Lock()
        self._planned = self.versions.current  # it changes only between runs
        self._owed_at: float | None = None  # a run is owed then, whether or not a visit is due
        self._look_at = self._rest_until = 0.0  # by the monotonic clock
        self._ended_at = 0.0
        self._retry = 0
        self._last_failure = ""
        self._waits_for_other = False

    @property
    def profile(self) -> Profile:
        return self.versions.current.profile

    def watch(self) -> None:
        self._follow_schedule()
        while not self._stopping.is_set():
            try:
                self._step()
            except Exception as error:  # other profiles go on, and this one may recover
                expected = isinstance(error, (ExpectedError, OSError))
                self._note_failure("no run can start", str(error) if expected else traceback.format_exc())
            self._stopping.wait(TICK)

    def stop(self) -> None:
        """No run starts after this."""
        with self._starting:
            self._stopping.set()
            if self.child:
                self.child.stop()

    def _step(self) -> None:
        self.versions.follow_edits()
        if self.child:
            if self.child.exit_code is not None and not self._stopping.is_set():
                child, self.child, self._ended_at = self.child, None, time.time()
                self._note_end(child, self._planned)
        elif self.versions.current is not self._planned:
            self._plan(self.versions.current)
        elif self._run_is_due():
            self._start_run()

    def _plan(self, edited: Version) -> None:
        before, self._planned, self._rest_until = self._planned, edited, 0
        if edited.profile.options.schedule != before.profile.options.schedule:
            self._follow_schedule()
        elif not edited.profile.options.schedule:
            self._owed_at = 0  # the crawl itself knows whether the edit calls for a whole one

    def _follow_schedule(self) -> None:
        schedule = self.profile.options.schedule
        self._owed_at = next_time(schedule, time.time()) if schedule else 0
        log(f"{self.name}: watching {f'at {schedule!r}' if schedule else 'continuously'}.{self._next_words()}")

    def _run_is_due(self) -> bool:
        started, options = time.monotonic(), self.profile.options
        is_owed = self._owed_at is not None and self._owed_at <= time.time()
        if started < self._rest_until or (not is_owed and started < self._look_at):
            return False
        status, next_run, _ = read_overview(self.profile)
        # A large ledger is slow to count, so looking may take only a small share of the time.
        least_pause = 50 * (time.monotonic() - started)
        if any(map(self._must_wait_for, status.workers)):
            if not self._waits_for_other:
                log(f"{self.name}: waiting for another run of the profile to end.")
            self._waits_for_other, self._rest_until = True, started + max(least_pause, LOOK_WHILE_WAITING)
            return False
        self._waits_for_other = False
        # On a schedule it looks just once for a crawl to join: a worker that came too late would start a new one.
        until_visit = math.inf if options.schedule else (next_run or 0) - time.time()
        pause = max(least_pause, LOOK_AT_SHARED_LEDGER if options.ledger else LOOK_AT_OWN_LEDGER)
        self._look_at = math.inf if options.schedule else started + min(pause, until_visit)
        return is_owed or until_visit <= 0 or (status.running and options.ledger is not None)

    def _must_wait_for(self, worker: WorkerStatus) -> bool:
        if self.profile.options.ledger:
            return worker.kind != "crawl"
        # A killed run stays listed until its lease ends. If this judges wrongly, the ledger's lock still holds.
        return worker.seen_at > max(self._ended_at, time.time() - 3 * MAX_SECONDS_BETWEEN_BEATS)

    def _start_run(self) -> None:
        if self.versions.fault:
            self.versions.read_again()  # the cause may have lain outside the profile's files
            if self.versions.current is not self._planned:
                return
        version = self.versions.current
        arguments = [version.profile.reference, *([] if version.profile.options.schedule else ["--due"])]
        with self._starting:
            if not self._stopping.is_set():
                self.child = ChildRun(self.name, arguments, version.files)

    def _note_end(self, child: ChildRun, version: Version) -> None:
        output, schedule = child.output(), version.profile.options.schedule
        # A shared crawl also refuses a good edit while other workers have the old files, and then all must move on.
        refused = child.exit_code == WRONG and not version.profile.options.ledger
        falls_back = self.versions.note_run(version, refused=refused)
        if falls_back or (child.exit_code != DONE and not schedule):
            self._owed_at = 0
        elif schedule:
            self._owed_at = next_time(schedule, time.time())  # the times that passed during the run are skipped
        else:
            self._owed_at, self._look_at = None, 0
        if child.exit_code != DONE:
            self._note_failure(f"the run failed ({child.ending()})", output, backs_off=not schedule)
            return
        self.runs["done"] += 1
        self.last_success, self._retry, self._last_failure = time.time(), 0, ""
        self._rest_until = time.monotonic() + (0 if schedule else _rest(version.profile))
        log(f"{self.name}: {child.headline or 'Nothing was due'}.{self._next_words()}")

    def _note_failure(self, what: str, details: str, *, backs_off: bool = True) -> None:
        self.runs["failed"] += 1
        self._retry = min(2 * self._retry or FIRST_RETRY, LAST_RETRY) if backs_off else 0
        self._rest_until = time.monotonic() + self._retry
        failure = "".join(character for character in details if not character.isdigit())  # times always differ
        repeats, self._last_failure = failure == self._last_failure, failure
        retry = f" Next try: {local_time(max(self._owed_at or 0, time.time() + self._retry))}."
        log(f"{self.name}: {what}{' as before' if repeats and details else ''}.{retry}", "" if repeats else details)

    def _next_words(self) -> str:
        return f" Next run: {local_time(self._owed_at)}." if self._owed_at else ""


def _rest(profile: Profile) -> float:
    """Visits come due one by one. A pause gathers them into runs, and makes none late by more than a tenth."""
    return min([DEFAULT_BOUNDS.shortest, *(bounds.shortest for _, bounds in read_revisits(profile).rules)]) / 10
