"""Bring the index in line with today's rules, from stored pages. The site is not fetched."""

from argparse import ArgumentParser, Namespace

from searchbot.cli.scrapy_run import add_run_arguments, run_spider


def add_arguments(parser: ArgumentParser) -> None:
    add_run_arguments(parser)
    parser.add_argument("--dry-run", action="store_true", help="print the plan and change nothing")


def run(arguments: Namespace) -> int:
    return run_spider("stored", arguments, dry_run=arguments.dry_run)
