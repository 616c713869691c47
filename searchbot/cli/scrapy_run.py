"""Commands that are a Scrapy crawl."""

import os
from argparse import ArgumentParser, Namespace
from contextlib import chdir

from searchbot.cli.arguments import add_profile
from searchbot.profile.locations import locate


def add_run_arguments(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.add_argument("--allow-deletions", action="store_true", help="delete however many documents should go")
    parser.epilog = "Scrapy's own options work too, such as -L INFO, --logfile FILE, -s NAME=VALUE and -o FILE."
    parser.set_defaults(scrapy_options=[])


def run_spider(name: str, arguments: Namespace, **switches: bool) -> int:
    from scrapy.cmdline import execute
    from scrapy.utils.conf import init_env

    # The settings are those of the profile's project, wherever the command is run.
    project = locate(arguments.profile).project
    if (project / "scrapy.cfg").exists():
        with chdir(project):
            init_env()
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "searchbot.settings")
    switches["allow_deletions"] = arguments.allow_deletions
    options = [f"-a{switch}=yes" for switch, on in switches.items() if on]
    try:
        execute(["scrapy", "crawl", name, "-a", f"profile={arguments.profile}", *options, *arguments.scrapy_options])
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0
