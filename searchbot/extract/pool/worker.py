"""One extraction process: jobs on standard input, replies on standard output."""

import gc
import logging
import os
import pickle
import resource
import signal
import sys
from contextlib import suppress

import msgspec

from searchbot.extract.page import extract
from searchbot.extract.pool.jobs import LENGTH, Job
from searchbot.extract.result import UnreadableError
from searchbot.rules.patterns.pattern import RunawayPatternError

MAX_MEMORY_BYTES = 2 << 30


def reply_to(job: Job) -> bytes | str | RunawayPatternError:
    try:
        return msgspec.msgpack.encode(extract(*job))
    except RunawayPatternError as error:
        return error
    except UnreadableError as error:
        return str(error)
    except MemoryError:
        return f"reading it needs more than {MAX_MEMORY_BYTES >> 30} GB of memory"
    except Exception as error:  # whatever a parser raises costs only this page
        return f"it cannot be read ({type(error).__name__}: {str(error)[:200]})"


def main() -> None:
    if sys.platform == "linux":  # or each job that wakes a worker takes the core from the crawl's event loop
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # to a terminal it is a background job, which a write may stop
    logging.disable()
    gc.freeze()
    gc.set_threshold(50_000)
    with suppress(ValueError, OSError):  # the system's own limit is lower already
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    jobs, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a library that prints must not garble a reply
    with suppress(ConnectionError, EOFError, pickle.UnpicklingError), replies:  # the crawl was killed
        while len(header := jobs.read(LENGTH.size)) == LENGTH.size:
            reply = pickle.dumps(reply_to(pickle.loads(jobs.read(*LENGTH.unpack(header)))))
            replies.write(LENGTH.pack(len(reply)) + reply)
            replies.flush()


if __name__ == "__main__":
    main()
