"""What went wrong in a run, and the tasks whose errors end it."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

from searchbot.errors import DONE, INCOMPLETE, ExpectedError
from searchbot.ledger.database import LedgerLostError

logger = logging.getLogger(__name__)

MAX_RUNAWAYS = 10


class Problems:
    """Collects the messages that a run ends with, and gives its exit code."""

    def __init__(self, abort: Callable[[], None], *, survives_lost_ledger: bool) -> None:
        self.exit_codes: dict[str, int] = {}  # by message
        self.runaways = 0  # patterns that took too long
        self.has_failed = False
        self._abort = abort
        self._survives_lost_ledger = survives_lost_ledger
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def exit_code(self) -> int:
        return max(self.exit_codes.values(), default=DONE)

    def report(self, message: str, exit_code: int = INCOMPLETE) -> None:
        self.exit_codes[message] = exit_code

    def report_error(self, error: ExpectedError) -> None:
        self.report(str(error), error.exit_code)

    def report_runaway(self, error: ExpectedError) -> None:
        self.report_error(error)
        self.runaways += 1
        if self.runaways >= MAX_RUNAWAYS:
            self.fail(error)

    def fail(self, error: BaseException) -> None:
        """Ends the run. Its picture of the site can no longer be trusted, so it deletes nothing."""
        if self._survives_lost_ledger and isinstance(error, LedgerLostError):
            return  # the worker's next commit meets it too, and the worker joins the crawl again
        if isinstance(error, ExpectedError):
            self.report_error(error)
        else:
            logger.error("The run failed", exc_info=error)
            self.report(f"The run stopped on an unexpected {type(error).__name__}; the log has the details.")
        self.has_failed = True
        self._abort()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Runs it in the background. If it raises, the run fails."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_done)
        return task

    def cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.fail(error)
