"""Runs a command in a fork of a process that has imported its modules, since imports are most of a tiny crawl."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

ENTRY_POINTS = {"scrapy": ("scrapy.cmdline", "execute"), "searchbot": ("searchbot.cli.main", "main")}
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(
    [
        __name__,
        "pytest",
        *(module for module, _ in ENTRY_POINTS.values()),
        "searchbot.backends.elastic",
        "searchbot.backends.embedded",
        "searchbot.cli.commands.crawl",
        "searchbot.fetch.access.handler",
        "searchbot.spiders.site",
    ]
)


def can_fork(program, environment):
    """Python and OpenSSL read their variables when they are loaded."""
    changed = {name for name, _ in environment.items() ^ os.environ.items()}
    return program in ENTRY_POINTS and not any(name.startswith(("PYTHON", "SSL_", "LC_", "LANG")) for name in changed)


def run_forked(program, arguments, folder, environment, timeout):
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, "stdout"), Path(scratch, "stderr")]
        process = CONTEXT.Process(target=_run, args=([program, *map(str, arguments)], folder, environment, outputs))
        process.start()
        try:
            process.join(timeout)
            if process.is_alive():
                raise subprocess.TimeoutExpired([program, *arguments], timeout)
        finally:
            process.kill()
        return subprocess.CompletedProcess(arguments, process.exitcode, *(file.read_text() for file in outputs))


def _run(command, folder, environment, outputs):
    for descriptor, file in enumerate(outputs, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = command
    module, function = ENTRY_POINTS[command[0]]
    sys.exit(getattr(import_module(module), function)())
