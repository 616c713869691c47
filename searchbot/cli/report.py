"""What the last crawl found and skipped: broken links, redirects, duplicates, traps and more."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, closing
from pathlib import Path

from searchbot.cli.arguments import add_profile
from searchbot.errors import DONE, LedgerError, UsageError
from searchbot.terminal import tell

_FORMATS = ("text", "csv", "json")
ROWS_ON_A_TERMINAL = 20


def add_arguments(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.add_argument("--format", type=str.lower, choices=_FORMATS, help="default: by the file's ending, else text")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="save the whole report")
    parser.add_argument(
        "--run", dest="run_number", metavar="N", help="only the pages that this run added, changed, moved and removed"
    )


def run(arguments: Namespace) -> int:
    from searchbot.cli.stored_state import read_ledger
    from searchbot.profile.loader import load_profile
    from searchbot.report import formats
    from searchbot.report.searches import search_sections
    from searchbot.report.sections import build_sections, runs_section

    profile, path = load_profile(arguments.profile), arguments.output
    form = arguments.format or (path.suffix.lower().removeprefix(".") if path else "text")
    if path and not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent} to save the report in.")
    # Excel needs the byte-order mark to read UTF-8.
    encoding = "utf-8-sig" if form == "csv" else "utf-8"
    with ExitStack() as stack:
        ledger = stack.enter_context(closing(read_ledger(profile)))
        if arguments.run_number is None:
            sections = build_sections(profile, ledger)
            try:
                sections += search_sections(profile)
            except LedgerError as error:
                tell(f"The report lacks visitors' searches. {error}")
        elif past := ledger.runs.find(arguments.run_number.strip()):
            sections = [runs_section(ledger, [past])]
        else:
            raise UsageError(f"There is no run {arguments.run_number}. The last is {ledger.runs.recent(1)[0].id}.")
        file = stack.enter_context(path.open("w", encoding=encoding, newline="")) if path else sys.stdout
        if form == "csv":
            formats.write_csv(sections, file)
        elif form == "json":
            formats.write_json(sections, file)
        else:
            formats.write_text(
                sections, file, ROWS_ON_A_TERMINAL if file.isatty() and not arguments.run_number else None
            )
    return DONE
