"""Show a profile's queue, workers, undelivered changes, last run and next run."""

from argparse import ArgumentParser, Namespace

from searchbot.cli.arguments import add_profile
from searchbot.errors import DONE
from searchbot.terminal import show


def add_arguments(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    from searchbot.profile.loader import load_setup
    from searchbot.watch.overview import read_overview
    from searchbot.watch.status_formats import as_json, as_lines

    setup = load_setup(arguments.profile)
    overview = read_overview(setup)
    show(as_json(setup, overview) if arguments.json else "\n".join(as_lines(setup, overview)))
    return DONE
