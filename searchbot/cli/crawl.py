"""Crawl a profile's sites and bring the index up to date."""

from argparse import Namespace

from searchbot.cli.scrapy_run import add_run_arguments, run_spider

add_arguments = add_run_arguments


def run(arguments: Namespace) -> int:
    return run_spider("site", arguments)
