"""The crawl's side of one extraction process."""

import asyncio
import os
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from searchbot.extract.pool.jobs import LENGTH

STALL_SECONDS = 1.0

_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}  # there is a worker for each core already


@dataclass
class Task:
    """A pickled job, and where its pickled reply goes."""

    request: bytes
    is_quick: bool
    reply: asyncio.Future[bytes]
    has_crashed: bool = False


class WorkerProcess(asyncio.Protocol):
    """Sends tasks without waiting for replies, which come in the same order. Only the first is being worked on."""

    def __init__(
        self,
        seconds: float,
        on_reply: Callable[[], None],
        on_stall: Callable[[list[Task]], None],
        on_failure: Callable[["WorkerProcess", bool], None],
    ) -> None:
        """`on_stall` gets back the tasks that wait behind a slow one.

        `on_failure` is told whether the time ran out. If not, the process has died.
        """
        self.tasks = deque[Task]()
        self._seconds = seconds
        self._on_reply = on_reply
        self._on_stall = on_stall
        self._on_failure = on_failure
        self._received = bytearray()
        self._connecting: asyncio.Task[object] | None = None
        self._transport: asyncio.WriteTransport | None = None
        self._deadline: asyncio.TimerHandle | None = None
        self._socket, theirs = socket.socketpair()
        command = (sys.executable, "-P", "-Wignore", "-m", "searchbot.extract.pool.worker")
        # In a group of its own, Ctrl-C does not reach it; it ends when its input does.
        with theirs:
            self._process = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=theirs.fileno(), env=os.environ | _ONE_THREAD, process_group=0
            )

    def send(self, task: Task) -> None:
        self.tasks.append(task)
        if len(self.tasks) == 1:
            self._restart_clock()
        if self._transport:
            self._write(task)
        elif not self._connecting:
            loop = asyncio.get_running_loop()
            self._connecting = loop.create_task(loop.create_connection(lambda: self, sock=self._socket))

    def kill(self) -> None:
        self.tasks.clear()
        self._restart_clock()
        self._process.kill()
        self._process.wait()
        if self._transport:
            self._transport.abort()
        elif not self._connecting:  # or else the connection finds the process gone, and closes
            self._socket.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.WriteTransport, transport)
        for task in self.tasks:
            self._write(task)

    def data_received(self, data: bytes) -> None:
        received = self._received
        received += data
        while self.tasks and len(received) >= LENGTH.size:
            if len(received) < (end := LENGTH.size + LENGTH.unpack_from(received)[0]):
                break
            if not (reply := self.tasks.popleft().reply).cancelled():
                reply.set_result(bytes(received[LENGTH.size : end]))
            del received[:end]
            self._restart_clock()
        self._on_reply()

    def connection_lost(self, exc: Exception | None) -> None:
        self._on_failure(self, False)

    def _write(self, task: Task) -> None:
        if self._transport and not self._transport.is_closing():
            self._transport.write(LENGTH.pack(len(task.request)) + task.request)

    def _restart_clock(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        if self.tasks:
            self._deadline = asyncio.get_running_loop().call_later(min(STALL_SECONDS, self._seconds), self._stall)

    def _stall(self) -> None:
        """The process has the waiting tasks already. Cancelled copies take their places, to discard its replies."""
        loop = asyncio.get_running_loop()
        self._deadline = loop.call_later(self._seconds - STALL_SECONDS, self._on_failure, self, True)
        (unwanted := loop.create_future()).cancel()
        for task in self.tasks:  # they may be slow too, and would then be read again and again
            task.is_quick = False
        slow, *waiting = self.tasks
        self.tasks = deque([slow, *(Task(task.request, False, unwanted) for task in waiting)])
        self._on_stall(waiting)
