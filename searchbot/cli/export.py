"""Print every document of a profile."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing

from searchbot.cli.arguments import add_profile
from searchbot.exit_codes import DONE


def add_arguments(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.add_argument(
        "--format", type=str.lower, choices=["jsonl"], default="jsonl", help="JSON Lines, sorted by URL"
    )


def run(arguments: Namespace) -> int:
    from searchbot.cli.stored_state import read_ledger
    from searchbot.profile.loader import load_setup

    with closing(read_ledger(load_setup(arguments.profile))) as ledger:
        for document in ledger.outbox.documents():
            sys.stdout.buffer.write(document + b"\n")
    return DONE
