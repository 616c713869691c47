"""The wall time, CPU time and peak memory of a command."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PROJECT = Path(__file__).parents[1]
SEARCHBOT = Path(sys.executable).with_name("searchbot")
SAMPLE_SECONDS = 0.25
# A command that passes one of these is killed, before it can take the machine down.
MAX_MEGABYTES = 4000
MIN_FREE_DISK_MEGABYTES = 1000


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_megabytes: float
    output: str
    own_cpu_seconds: float
    children_cpu_seconds: float


def measure(*command: str | Path, max_megabytes: int = MAX_MEGABYTES) -> Measurement:
    """From process start to exit. A command that fails ends the benchmark."""
    # The user's cluster, state folder and proxy must play no part.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SEARCHBOT_", "SCRAPY_"))}
    environment["no_proxy"] = "*"
    samples = [0]
    excesses = []
    finished = threading.Event()

    def sample(root: psutil.Process) -> None:
        while not finished.wait(SAMPLE_SECONDS):
            samples.append(_tree_pss(root))
            if samples[-1] > max_megabytes * 1e6:
                excesses.append(f"it took more than {max_megabytes:,} MB of memory")
            if free_disk_megabytes() < MIN_FREE_DISK_MEGABYTES:
                excesses.append(f"less than {MIN_FREE_DISK_MEGABYTES:,} MB of disk were left")
            if excesses:
                with suppress(psutil.Error):
                    for process in (*root.children(recursive=True), root):
                        process.kill()

    started = time.perf_counter()
    with (
        subprocess.Popen(
            command, cwd=PROJECT, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as process,
        ThreadPoolExecutor() as readers,
    ):
        root = psutil.Process(process.pid)
        threading.Thread(target=sample, args=(root,), daemon=True).start()
        try:
            output, log = readers.map(lambda pipe: pipe.read(), (process.stdout, process.stderr))
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # its CPU times stay readable
            cpu = root.cpu_times()
        finally:
            finished.set()
    seconds = time.perf_counter() - started
    if excesses:
        raise SystemExit(f"{shlex.join(map(str, command))} was stopped: {excesses[0]}.")
    if process.returncode:
        raise SystemExit(f"{shlex.join(map(str, command))} exited with {process.returncode}:\n{log[-4000:]}")
    return Measurement(
        seconds, max(samples) / 1e6, output, cpu.user + cpu.system, cpu.children_user + cpu.children_system
    )


def free_disk_megabytes() -> float:
    return shutil.disk_usage(tempfile.gettempdir()).free / 1e6


def _tree_pss(root: psutil.Process) -> int:
    """PSS divides a shared page among the processes that map it, so workers do not count their libraries twice."""
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total
