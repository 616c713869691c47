"""Commands that are a Scrapy crawl."""

import gc
from argparse import ArgumentParser, Namespace

from searchbot.cli.arguments import add_profile


def add_run_arguments(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.add_argument(
        "--allow-deletions",
        action="store_true",
        help="let every held change through: deletions, and lost or replaced text",
    )
    parser.epilog = "Scrapy's own options work too, such as -L INFO, --logfile FILE, -s NAME=VALUE and -o FILE."
    parser.set_defaults(scrapy_options=[])


def run_spider(name: str, arguments: Namespace, **switches: bool) -> int:
    gc.disable()  # until the spider has opened
    from scrapy.cmdline import execute

    from searchbot.cli.project_settings import load_settings

    settings = load_settings(arguments.profile)
    switches["allow_deletions"] = arguments.allow_deletions
    options = [f"-a{switch}=yes" for switch, on in switches.items() if on]
    command = ["scrapy", "crawl", name, "-a", f"profile={arguments.profile}", *options, *arguments.scrapy_options]
    try:
        execute(command, settings)
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0
