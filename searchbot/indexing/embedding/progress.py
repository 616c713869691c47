"""Tell how far the embedding is, and how long it will take."""

import sys
import time

from searchbot.terminal import ERASE_LINE, counted, tell

_LOG_SECONDS = 30.0


class EmbeddingProgress:
    """On a terminal, the run's line of progress shows `line`. Elsewhere it is written now and then."""

    def __init__(self) -> None:
        self.line = ""

    def begin(self, pages: int, size: int) -> None:
        self._pages, self._size = pages, size
        self.pages_done = self._size_done = 0
        self._started = self._logged = time.monotonic()
        self.line = f"Embedding {counted(pages, 'page')}"

    def advance(self, size: int) -> None:
        """By one page."""
        self.pages_done, self._size_done, now = self.pages_done + 1, self._size_done + size, time.monotonic()
        seconds = (now - self._started) * max(0, self._size - self._size_done) / self._size_done
        left = counted(round(seconds / 60), "minute") if seconds > 90 else counted(round(seconds), "second")
        self.line = f"Embedded {self.pages_done:,} of {counted(self._pages, 'page')}, about {left} left"
        if now - self._logged >= _LOG_SECONDS and not sys.stderr.isatty():
            self._logged = now
            tell(f"{self.line}.")

    def say(self, text: str) -> None:
        if sys.stderr.isatty():
            sys.stderr.write(ERASE_LINE)
        tell(text)
