"""Write out every document: as JSON Lines, CSV, words, text, links, e-mail addresses or a static search."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from searchbot.cli.arguments import add_profile
from searchbot.errors import DONE, INCOMPLETE, UsageError
from searchbot.terminal import counted, tell

if TYPE_CHECKING:
    from searchbot.export.source import Source
    from searchbot.ledger import Ledger
    from searchbot.profile.loader import Setup

_FORMATS = {
    "jsonl": "a document a line",
    "csv": "for a spreadsheet",
    "words": "each page's distinct words, to load into a database",
    "text": "a page a line, without stop words",
    "links": "what each page links to",
    "emails": "the addresses on each page",
    "static": "a folder with a search page that needs no server",
}
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".tsv")
_FORMAT_OF_OPTION = {"counts": "words", "addresses_first": "words", "relink": "static"}


def add_arguments(parser: ArgumentParser) -> None:
    add_profile(parser)
    formats = "; ".join(f"{name}: {meaning}" for name, meaning in _FORMATS.items())
    parser.add_argument(
        "--format", type=str.lower, choices=_FORMATS, help=f"{formats}. Default: csv for a .csv file, else jsonl"
    )
    parser.add_argument(
        "-o", "--output", metavar="PATH", type=Path, help="a file, or a folder for static; default: standard output"
    )
    words = parser.add_argument_group("with --format words")
    words.add_argument("--counts", action="store_true", help="add how often the page has each word")
    words.add_argument("--addresses-first", action="store_true", help="write all addresses before any word")
    parser.add_argument_group("with --format static").add_argument(
        "--relink",
        nargs=2,
        action="append",
        metavar=("OLD", "NEW"),
        help="link to a copy of the site, as in: --relink https://www.abc.com/ ../",
    )


def run(arguments: Namespace) -> int:
    from searchbot.cli.stored_state import read_ledger
    from searchbot.export.destination import opened
    from searchbot.export.edits import caveats
    from searchbot.export.source import Source
    from searchbot.profile.loader import load_setup

    path = None if arguments.output in (Path("-"), Path("/dev/stdout")) else arguments.output
    form = arguments.format or _format_of(path)
    for option, its_format in _FORMAT_OF_OPTION.items():
        if getattr(arguments, option) and form != its_format:
            raise UsageError(f"--{option.replace('_', '-')} goes only with --format {its_format}.")
    setup = load_setup(arguments.profile)
    # Lines that go through a pipe may end up on the same terminal, and a static export counts its parts.
    progress = sys.stderr.isatty() and form != "static" and (path is not None or Path("/dev/stdout").is_file())
    with closing(read_ledger(setup)) as ledger, closing(Source(ledger, shows_progress=progress)) as source:
        for caveat in caveats(setup, ledger):
            tell(caveat)
        if form == "static":
            _refuse_undecided_readers(setup, ledger)
            return _build_static(source, setup, path, arguments.relink or [])
        with opened(path) as file:
            return _write(form, source, setup, arguments, file)


def _format_of(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    if suffix in _SPREADSHEETS:
        raise UsageError(f"No format goes with {suffix}. Name a .csv file, which spreadsheets open, or give --format.")
    return "csv" if suffix == ".csv" else "jsonl"


def _write(form: str, source: "Source", setup: "Setup", arguments: Namespace, file: TextIO) -> int:
    if form == "jsonl":
        from searchbot.export.json_lines import json_line

        file.buffer.writelines(map(json_line, source.as_json()))
    elif form == "csv":
        from searchbot.export.spreadsheet import write_csv

        write_csv(source, file)
    elif form in ("words", "text"):
        from searchbot.backends.opening import vocabulary_of
        from searchbot.export.splitting import Splitter
        from searchbot.export.tab_separated import text_lines, word_lines

        splitter, key_tag = Splitter(vocabulary_of(setup)), setup.options.export_key
        file.writelines(
            word_lines(source, splitter, key_tag, counts=arguments.counts, addresses_first=arguments.addresses_first)
            if form == "words"
            else text_lines(source, splitter)
        )
    else:
        from searchbot.export.references import References

        references = References(source)
        file.writelines(references.link_lines() if form == "links" else references.email_lines())
        if references.outdated:
            tell(
                f"The mailto: and nofollow links of {counted(references.outdated, 'page')} are missing, because an "
                f"older searchbot read them. Run this, then export again: searchbot apply {setup.reference}"
            )
            return INCOMPLETE
    return DONE


def _refuse_undecided_readers(setup: "Setup", ledger: "Ledger") -> None:
    from searchbot.profile.loader import read_readers
    from searchbot.report.readers import missing_readers_file, unapplied_restriction

    rules = read_readers(setup)
    if reason := missing_readers_file(setup, rules) or unapplied_restriction(setup, rules, ledger):
        raise UsageError(f"Anyone can read a static search. {reason}")


def _build_static(source: "Source", setup: "Setup", folder: Path | None, relinks: list[list[str]]) -> int:
    from searchbot.export.static.build import PAGE, build

    if folder is None:
        raise UsageError("A static search is a folder. Name it, as in: --output site/search")
    pages = build(source, setup, folder, [(old, new) for old, new in relinks])
    tell(f"Open {folder / PAGE} to search {counted(pages, 'page')}.")
    return DONE
