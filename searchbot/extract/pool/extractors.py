"""Extraction in processes that can be timed out and replaced."""

import asyncio
import os
import pickle
import socket
import subprocess
import sys

from searchbot.extract.pool.jobs import LENGTH, Job
from searchbot.rules.patterns.pattern import RunawayPatternError

DEFAULT_SECONDS = 60.0
MAX_DEFAULT_WORKERS = 8
EARLY_WORKERS = 2

_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}  # there is a worker for each core already


class ExtractionError(Exception):
    """This page cannot be read; others can."""


class _Worker:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        command = (sys.executable, "-P", "-Wignore", "-m", "searchbot.extract.pool.worker")
        # In a session of its own, Ctrl-C does not reach it; it ends when its input does.
        with theirs:
            self._process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                env=os.environ | _ONE_THREAD,
                start_new_session=True,
            )

    async def exchange(self, request: bytes) -> object:
        self._streams = self._streams or await asyncio.open_connection(sock=self._socket, limit=1 << 22)
        reader, writer = self._streams
        writer.write(LENGTH.pack(len(request)) + request)
        (length,) = LENGTH.unpack(await reader.readexactly(LENGTH.size))
        return pickle.loads(await reader.readexactly(length))

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        if self._streams:
            self._streams[1].transport.abort()
        else:
            self._socket.close()


class ExtractorPool:
    """Runs extraction in other processes, and replaces one that crashes or takes too long."""

    def __init__(self, size: int | None = None, seconds: float = DEFAULT_SECONDS) -> None:
        self._seconds = seconds
        self._running: set[_Worker] = set()
        # None is room for a worker. Last in, first out, so that a small job starts few.
        self._idle = asyncio.LifoQueue[_Worker | None]()
        for _ in range(size or min(os.cpu_count() or 1, MAX_DEFAULT_WORKERS)):
            self._idle.put_nowait(None)

    def warm_up(self) -> None:
        """Starts the first workers now, so that they load their libraries while the crawl loads its own."""
        for worker in [self._idle.get_nowait() for _ in range(min(EARLY_WORKERS, self._idle.qsize()))]:
            self._idle.put_nowait(worker or self._start())

    async def extract(self, job: Job) -> bytes:
        """The page's Extracted, as MessagePack."""
        worker = await self._idle.get()
        try:
            # A worker may have been killed through no fault of this page, so it gets a second one.
            for _ in range(2):
                worker = worker or self._start()
                try:
                    async with asyncio.timeout(self._seconds):
                        reply = await worker.exchange(pickle.dumps(job))
                    break
                except (OSError, asyncio.IncompleteReadError, asyncio.CancelledError) as error:
                    self._kill(worker)
                    worker = None
                    if isinstance(error, TimeoutError):
                        raise ExtractionError(f"reading it took more than {self._seconds:g} s") from None
                    if isinstance(error, asyncio.CancelledError):
                        raise
            else:
                raise ExtractionError("reading it crashed the parser")
        finally:
            self._idle.put_nowait(worker)
        if isinstance(reply, bytes):
            return reply
        raise reply if isinstance(reply, RunawayPatternError) else ExtractionError(reply)

    def close(self) -> None:
        for worker in list(self._running):
            self._kill(worker)

    def _start(self) -> _Worker:
        self._running.add(worker := _Worker())
        return worker

    def _kill(self, worker: _Worker) -> None:
        self._running.discard(worker)
        worker.kill()
