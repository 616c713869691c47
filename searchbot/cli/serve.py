"""Serve the search page and its JSON API."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from searchbot.cli.arguments import add_profiles, load_setups
from searchbot.errors import DONE, UsageError

SECRET_VARIABLE = "SEARCHBOT_OWNER_SECRET"
MIN_SECRET_LENGTH = 16


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = f"The owner's view opens with the link that is printed, or with the secret in {SECRET_VARIABLE}."
    add_profiles(parser)
    add = parser.add_argument
    add("--port", metavar="N", type=_port, default=8080, help="default: 8080; 0 takes a free one")
    add("--host", metavar="ADDRESS", default="127.0.0.1", help="default: 127.0.0.1, for this machine only")
    add("--title", metavar="TEXT", help="the page's name (default: the profile's)")
    add("--css", metavar="FILE", type=Path, help="a style sheet of your own, loaded after the page's")
    add(
        "--allow-host",
        metavar="NAME",
        type=_host_name,
        action="append",
        default=[],
        help="a host name that your reverse proxy passes on",
    )
    add(
        "--allow-origin",
        metavar="URL",
        type=_origin,
        action="append",
        default=[],
        help="a site whose scripts may read the API",
    )
    add(
        "--groups-header",
        metavar="NAME",
        type=_header_name,
        help="trust this header, which your login proxy sets, for the reader's groups",
    )
    add("--no-search-log", action="store_true", help="do not record what visitors search for and open")
    add("--no-owner", action="store_true", help="leave out the owner's view")


def run(arguments: Namespace) -> int:
    import secrets

    from searchbot.web.server import serve
    from searchbot.web.settings import Settings

    setups = load_setups(arguments.profiles)
    if arguments.css and not arguments.css.is_file():
        raise UsageError(f"There is no style sheet {arguments.css}.")
    secret = None if arguments.no_owner else _chosen_secret()
    serve(
        Settings(
            setups=setups,
            host=arguments.host,
            port=arguments.port,
            title=arguments.title or (next(iter(setups)) if len(setups) == 1 else "searchbot"),
            css=arguments.css,
            allowed_hosts=frozenset(arguments.allow_host),
            allowed_origins=frozenset(arguments.allow_origin),
            groups_header=arguments.groups_header,
            logs_searches=not arguments.no_search_log,
            owner_secret=None if arguments.no_owner else secret or secrets.token_hex(16),
            prints_secret=not secret,
        )
    )
    return DONE


def _chosen_secret() -> str:
    secret = os.environ.get(SECRET_VARIABLE, "").strip()
    if 0 < len(secret) < MIN_SECRET_LENGTH:
        raise UsageError(
            f"{SECRET_VARIABLE} is short enough to guess. Give it {MIN_SECRET_LENGTH} characters or more, "
            "or unset it to have a secret printed."
        )
    return secret


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise ArgumentTypeError("write a number from 0 to 65535")
    return int(text)


def _host_name(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+", text, re.ASCII):
        raise ArgumentTypeError("write a name with no scheme or port, as in search.abc.com")
    return text.lower()


def _header_name(text: str) -> str:
    if not re.fullmatch(r"[\w-]+", text, re.ASCII):
        raise ArgumentTypeError("write the header's name alone, as in X-Forwarded-Groups")
    return text


def _origin(text: str) -> str:
    from searchbot.rules.urls.addresses import normalize, origin_of

    if not (url := normalize(text)) or "*" in url:
        raise ArgumentTypeError("write one site's address, as in https://www.abc.com")
    return origin_of(url)
