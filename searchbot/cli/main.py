"""The searchbot command's entry point."""

import argparse
import gc
import io
import os
import sys

from searchbot.cli import (
    apply,
    check,
    crawl,
    drop,
    explain,
    export,
    init,
    kibana,
    mcp,
    migrate,
    report,
    search,
    serve,
    status,
    watch,
    words,
)
from searchbot.errors import DONE, INCOMPLETE, WRONG, ExpectedError
from searchbot.terminal import show, tell

_COMMANDS = (
    init,
    check,
    crawl,
    watch,
    status,
    search,
    serve,
    mcp,
    apply,
    explain,
    report,
    kibana,
    export,
    words,
    migrate,
    drop,
)


def main() -> int:
    gc.set_threshold(50_000)  # as settings.py does for scrapy crawl
    parser = argparse.ArgumentParser(
        prog="searchbot",
        description="Crawl your own sites into a search index, by rules in a few text files.",
        epilog="Exit codes: 0 done, 1 the job is incomplete, 2 the profile or command is wrong.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run, parser=command)
    arguments, extra = parser.parse_known_args(_with_exclusions_as_words(sys.argv[1:]))
    if arguments.version:
        from importlib.metadata import version

        show(f"searchbot {version('searchbot')}")
        return DONE
    if "run" not in arguments:
        parser.print_help(sys.stderr)
        return WRONG
    if "scrapy_options" in arguments:
        arguments.scrapy_options = extra
    elif arguments.run is search.run and not any(word.startswith("--") for word in extra):
        arguments.query = [*arguments.query, *extra]  # words after an option
    elif extra:
        arguments.parser.error(f"unrecognized arguments: {' '.join(extra)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    return _run(arguments)


def _with_exclusions_as_words(words: list[str]) -> list[str]:
    """A space before a search's `-word` keeps argparse from reading it as an option."""
    if words[:1] != ["search"]:
        return words
    return [f" {word}" if word.startswith("-") and word[:2] != "--" and word != "-h" else word for word in words]


def _run(arguments: argparse.Namespace) -> int:
    try:
        exit_code: int = arguments.run(arguments)
        sys.stdout.flush()
    except ExpectedError as error:
        tell(str(error))
        return error.exit_code
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # as with | head
            tell(f"{error.filename or 'The output'} cannot be used: {error.strerror}.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return INCOMPLETE
    except KeyboardInterrupt:
        return INCOMPLETE
    return exit_code
