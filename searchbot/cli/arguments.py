"""Arguments that several commands take."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import TYPE_CHECKING

from searchbot.errors import UsageError

if TYPE_CHECKING:
    from searchbot.profile.loader import Setup


def add_profile(parser: ArgumentParser) -> None:
    parser.add_argument("profile", metavar="PROFILE", help="a name under config/, or the path of a profile's folder")


def add_profiles(parser: ArgumentParser) -> None:
    parser.add_argument("profiles", metavar="PROFILE", nargs="+", help="names under config/, or paths")


def load_setups(lists: Iterable[str]) -> dict[str, "Setup"]:
    """By name. Each argument may name several profiles, with commas."""
    from searchbot.profile.loader import load_setup

    setups: dict[str, Setup] = {}
    for setup in (load_setup(name.strip()) for names in lists for name in names.split(",")):
        known = setups.setdefault(setup.name, setup)
        if not known.location.folder.samefile(setup.location.folder):
            raise UsageError(f"{known.reference} and {setup.reference} are both named {setup.name}. Rename one folder.")
    return setups


def add_groups(parser: ArgumentParser, meaning: str) -> None:
    parser.add_argument("--as", dest="groups", metavar="GROUP", action="append", help=meaning)


def groups_of(arguments: Namespace) -> frozenset[str] | None:
    from searchbot.rules.pages.readers import group_names

    return None if arguments.groups is None else group_names(",".join(arguments.groups))
