"""Extraction in processes that can be timed out and replaced."""

import asyncio
import os
import pickle
import struct
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import NamedTuple

from searchbot.rules.pattern import RunawayPatternError
from searchbot.rules.regions import TextRules

LENGTH = struct.Struct("!Q")
DEFAULT_SECONDS = 60.0
MAX_DEFAULT_WORKERS = 8

_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}  # there is a worker for each core already


class Job(NamedTuple):
    body: bytes
    content_type: str
    url: str
    rules: TextRules
    role: str


class ExtractionError(Exception):
    """This page cannot be read; others can."""


class Workers:
    def __init__(self, size: int | None = None, seconds: float = DEFAULT_SECONDS) -> None:
        self.size = size or min(os.cpu_count() or 1, MAX_DEFAULT_WORKERS)
        self._seconds = seconds
        self._processes: set[Process] = set()
        # None is room for a process. Last in, first out, so that a small job starts few.
        self._idle = asyncio.LifoQueue[Process | None]()
        for _ in range(self.size):
            self._idle.put_nowait(None)

    async def extract(self, job: Job) -> bytes:
        """The page's Extracted, as MessagePack."""
        request = pickle.dumps(job)
        process = await self._idle.get()
        try:
            # A worker may have been killed through no fault of this page, so it gets a second one.
            for _ in range(2):
                process = process or await self._start()
                try:
                    async with asyncio.timeout(self._seconds):
                        reply = await _exchange(process, request)
                    break
                except (OSError, asyncio.IncompleteReadError, asyncio.CancelledError) as error:
                    self._kill(process)
                    process = None
                    if isinstance(error, TimeoutError):
                        raise ExtractionError(f"reading it took more than {self._seconds:g} s") from None
                    if isinstance(error, asyncio.CancelledError):
                        raise
            else:
                raise ExtractionError("reading it crashed the parser")
        finally:
            self._idle.put_nowait(process)
        if isinstance(reply, bytes):
            return reply
        raise reply if isinstance(reply, RunawayPatternError) else ExtractionError(reply)

    async def close(self) -> None:
        processes = list(self._processes)
        for process in processes:
            self._kill(process)
        await asyncio.gather(*(process.wait() for process in processes))

    async def _start(self) -> Process:
        # In a session of its own, Ctrl-C does not reach it; it ends when its input does.
        command = (sys.executable, "-P", "-Wignore", "-m", "searchbot.crawl.worker")
        process = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, env=os.environ | _ONE_THREAD, start_new_session=True
        )
        self._processes.add(process)
        return process

    def _kill(self, process: Process) -> None:
        self._processes.discard(process)
        with suppress(ProcessLookupError):
            process.kill()


async def _exchange(process: Process, request: bytes) -> object:
    assert process.stdin
    assert process.stdout
    process.stdin.write(LENGTH.pack(len(request)) + request)
    await process.stdin.drain()
    (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
    return pickle.loads(await process.stdout.readexactly(length))
