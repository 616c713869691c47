"""One crawl in a process of its own, so that neither its memory nor its crash stays with watch."""

import pickle
import re
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress

from searchbot.profile.snapshot import Snapshot
from searchbot.watch.log import log

_LINES_KEPT = 40
_LOG_RECORD = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d (.*)")


class ChildRun:
    """Starts a crawl as a child process, collects its output, and stops it on request."""

    def __init__(self, name: str, arguments: list[str], files: Snapshot) -> None:
        self.headline: str | None = None  # a summary of many indices pushes it out of the lines that are kept
        self._name = name
        self._lines = deque[str](maxlen=_LINES_KEPT)
        # In a session of its own, Ctrl-C reaches it only through watch: a second signal would force it to stop.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "searchbot.cli.watched_crawl", "crawl", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._talking = threading.Thread(target=self._talk, args=(files,), daemon=True)
        self._talking.start()

    def _talk(self, files: Snapshot) -> None:
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError), self._process.stdin as to_child, self._process.stdout as from_child:
            pickle.dump(files, to_child)
            to_child.flush()
            for raw in from_child:
                line = raw.decode(errors="replace").rstrip()
                if record := _LOG_RECORD.match(line):
                    log(f"{self._name}: {record[1]}")
                else:
                    self._lines.append(line)
                    if line.startswith("Indexed"):
                        self.headline = self.headline or line

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def output(self) -> str:
        """Once it has ended: the last of what it said, apart from its log."""
        self._talking.join(timeout=5)  # its own children may hold the pipe for a moment more
        return "\n".join(self._lines.copy())

    def ending(self) -> str:
        code = self._process.wait()
        return f"exit code {code}" if code >= 0 else f"signal {-code}, {signal.strsignal(-code)}"

    def stop(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        """Its extraction processes and its browser end when their pipes close."""
        self._process.kill()
        self._process.wait()
