"""A thread for blocking calls. Python waits at exit for those of concurrent.futures, even if a call hangs."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class DaemonThread:
    """Runs blocking calls in one thread, which does not keep the process alive."""

    def __init__(self) -> None:
        self._calls = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]()
        threading.Thread(target=self._work, daemon=True).start()

    def call(self, function: Callable[[], T]) -> asyncio.Future[T]:
        self._calls.put((function, future := Future[T]()))
        return asyncio.wrap_future(future)

    def end_with(self, function: Callable[[], object]) -> None:
        self._calls.put((function, Future()))
        self._calls.put(None)

    def _work(self) -> None:
        for function, future in iter(self._calls.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except Exception as error:
                    future.set_exception(error)
