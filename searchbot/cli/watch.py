"""Keep indices fresh, on a schedule or continuously."""

import re
import signal
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from queue import SimpleQueue

from searchbot.errors import DONE


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("profiles", metavar="PROFILE", nargs="+", help="names under config/, or paths")
    parser.add_argument(
        "--metrics",
        metavar="[HOST:]PORT",
        type=_address,
        help="serve Prometheus metrics; HOST is 127.0.0.1 by default, and port 0 takes a free one",
    )


def run(arguments: Namespace) -> int:
    signals = SimpleQueue[int]()  # unlike an Event, it is safe to use in a signal handler
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, _: signals.put(number))

    from searchbot.cli.validation import load_valid_profile
    from searchbot.watch.supervisor import supervise

    references = [name.strip() for names in arguments.profiles for name in names.split(",")]
    supervise(references, load_valid_profile, arguments.metrics, signals)
    return DONE


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.strip().rpartition(":")
    if not (re.fullmatch(r"[\w.-]*|\[[\da-fA-F:.]+\]", host) and port.isdecimal() and int(port) <= 65535):
        raise ArgumentTypeError("write a port, or a host and a port, as in 9410 or 0.0.0.0:9410")
    return host.strip("[]") or "127.0.0.1", int(port)
