"""The process of one run: a searchbot command, with the profile's files taken from standard input."""

import os
import pickle
import signal
import sys
import threading

from searchbot.cli.main import main


def _stop_with_watch() -> None:
    """The pipe closes however watch ends, even if it is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    with pickle.load(sys.stdin.buffer).in_use():
        threading.Thread(target=_stop_with_watch, daemon=True).start()
        sys.exit(main())
