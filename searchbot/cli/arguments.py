"""Arguments that several commands take."""

from argparse import ArgumentParser


def add_profile(parser: ArgumentParser) -> None:
    parser.add_argument("profile", metavar="PROFILE", help="a name under config/, or the path of a profile's folder")
