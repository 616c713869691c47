"""Extraction in processes that can be timed out and replaced."""

import asyncio
import os
import pickle
from collections import deque
from collections.abc import Reversible
from itertools import chain

from searchbot.extract.pool.jobs import Job
from searchbot.extract.pool.process import Task, WorkerProcess
from searchbot.rules.patterns.pattern import RunawayPatternError

DEFAULT_SECONDS = 60.0
MAX_DEFAULT_WORKERS = 8
EARLY_WORKERS = 2

# A worker reads a small page faster than the busy event loop can hand it the next, so such pages queue at the worker.
_MAX_QUEUED = 16
_MAX_QUICK_BYTES = 500_000


class ExtractionError(Exception):
    """This page cannot be read; others can."""


class ExtractorPool:
    """Runs extraction in other processes, and replaces one that crashes or takes too long."""

    def __init__(self, size: int | None = None, seconds: float = DEFAULT_SECONDS) -> None:
        self._size = size or min(os.cpu_count() or 1, MAX_DEFAULT_WORKERS)
        self._seconds = seconds
        self._workers: list[WorkerProcess] = []
        self._waiting = deque[Task]()

    def warm_up(self) -> None:
        """Starts the first workers now, so that they load their libraries while the crawl loads its own."""
        while len(self._workers) < min(EARLY_WORKERS, self._size):
            self._start()

    async def extract(self, job: Job) -> bytes:
        """The page's Extracted, as MessagePack."""
        is_quick = "html" in job.content_type and len(job.body) <= _MAX_QUICK_BYTES
        task = Task(pickle.dumps(job), is_quick, asyncio.get_running_loop().create_future())
        self._waiting.append(task)
        self._hand_out()
        if isinstance(reply := pickle.loads(await task.reply), bytes):
            return reply
        raise reply if isinstance(reply, RunawayPatternError) else ExtractionError(reply)

    def close(self) -> None:
        for task in chain(self._waiting, *(worker.tasks for worker in self._workers)):
            task.reply.cancel()
        while self._workers:
            self._workers.pop().kill()

    def _hand_out(self) -> None:
        while self._waiting:
            try:
                if self._waiting[0].reply.cancelled():
                    self._waiting.popleft()
                elif worker := self._worker_with_room():
                    worker.send(self._waiting.popleft())
                else:
                    return
            except OSError as error:
                _fail(self._waiting.popleft(), error)

    def _worker_with_room(self) -> WorkerProcess | None:
        """An idle one goes before a new one, so that a small job starts few."""
        if len(self._workers) < self._size and all(worker.tasks for worker in self._workers):
            return self._start()
        free = (one for one in self._workers if not one.tasks or one.tasks[-1].is_quick)
        worker = min(free, key=lambda one: len(one.tasks), default=None)
        return worker if worker and len(worker.tasks) < _MAX_QUEUED else None

    def _start(self) -> WorkerProcess:
        self._workers.append(worker := WorkerProcess(self._seconds, self._hand_out, self._take_back, self._replace))
        return worker

    def _replace(self, worker: WorkerProcess, is_timed_out: bool) -> None:
        if worker not in self._workers:
            return
        self._workers.remove(worker)
        tasks = worker.tasks.copy()
        worker.kill()
        if tasks and is_timed_out:
            _fail(tasks.popleft(), ExtractionError(f"reading it took more than {self._seconds:g} s"))
        elif tasks and tasks[0].has_crashed:
            _fail(tasks.popleft(), ExtractionError("reading it crashed the parser"))
        elif tasks:
            # A worker may have been killed through no fault of this page, so it gets a second one.
            # Nothing queues behind it there, so that it cannot be blamed for another page's crash.
            tasks[0].has_crashed, tasks[0].is_quick = True, False
        self._take_back(tasks)

    def _take_back(self, tasks: Reversible[Task]) -> None:
        self._waiting.extendleft(reversed(tasks))
        self._hand_out()


def _fail(task: Task, error: Exception) -> None:
    if not task.reply.cancelled():
        task.reply.set_exception(error)
