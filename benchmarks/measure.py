"""The wall time and peak memory of a command."""

import os
import shlex
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PROJECT = Path(__file__).parents[1]
SEARCHBOT = Path(sys.executable).with_name("searchbot")
SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_megabytes: float
    output: str


def measure(*command: str | Path) -> Measurement:
    """From process start to exit. A command that fails ends the benchmark."""
    # The user's cluster, state folder and proxy must play no part.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SEARCHBOT_", "SCRAPY_"))}
    environment["no_proxy"] = "*"
    samples = [0]
    finished = threading.Event()

    def sample(root: psutil.Process) -> None:
        while not finished.wait(SAMPLE_SECONDS):
            samples.append(_tree_pss(root))

    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=PROJECT, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        threading.Thread(target=sample, args=(psutil.Process(process.pid),), daemon=True).start()
        try:
            output, log = process.communicate()
        finally:
            finished.set()
    seconds = time.perf_counter() - started
    if process.returncode:
        raise SystemExit(f"{shlex.join(map(str, command))} exited with {process.returncode}:\n{log[-4000:]}")
    return Measurement(seconds, max(samples) / 1e6, output)


def _tree_pss(root: psutil.Process) -> int:
    """PSS divides a shared page among the processes that map it, so workers do not count their libraries twice."""
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total
