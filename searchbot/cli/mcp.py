"""Let an assistant search and read the index, as an MCP server on standard input and output."""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from searchbot.cli.arguments import add_groups, add_profiles, groups_of, load_setups
from searchbot.errors import DONE, UsageError
from searchbot.terminal import tell


def add_arguments(parser: ArgumentParser) -> None:
    add_profiles(parser)
    add_groups(parser, "also show the pages that are restricted to this group")


def run(arguments: Namespace) -> int:
    if not find_spec("mcp"):
        raise UsageError(
            "This needs the MCP SDK. Install searchbot with the extra mcp, or run: pip install 'mcp>=2.4,<3'"
        )
    from searchbot.web.assistant.server import serve

    setups = load_setups(arguments.profiles)
    for setup in setups.values():
        if setup.lacks_embedded_index:
            tell(setup.advice_to_crawl)
    serve(setups, groups_of(arguments) or frozenset())
    return DONE
