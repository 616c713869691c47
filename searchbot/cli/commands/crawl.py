"""scrapy crawl, with exit codes that say whether the job was done."""

import argparse
import asyncio
import gc
import logging
import os
import re
from pathlib import Path

from scrapy import exceptions, signals
from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess

from searchbot.cli.project_settings import check_own_components
from searchbot.errors import INCOMPLETE, ExpectedError, UsageError
from searchbot.fetch.scrapy_compat import create_crawler
from searchbot.spiders.site import SiteSpider
from searchbot.terminal import tell

_COUNTS = ("SEARCHBOT_WORKERS", "RETRY_TIMES")
_SECONDS = (
    "SEARCHBOT_EXTRACT_TIMEOUT",
    "SEARCHBOT_INDEX_PATIENCE",
    "SEARCHBOT_INDEX_AFTER",
    "SEARCHBOT_LEASE",
    "SEARCHBOT_LEDGER_PATIENCE",
)


class Command(crawl.Command):
    """Replaces Scrapy's crawl command, to turn mistakes into messages and the run's outcome into an exit code."""

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        """Scrapy itself meets these mistakes later, with a traceback."""
        opts.loglevel = opts.loglevel and opts.loglevel.upper()
        super().process_options(args, opts)
        assert self.settings is not None
        if len(args) > 1:
            raise exceptions.UsageError(f"unrecognized arguments: {' '.join(args[1:])}")
        if isinstance(level := self.settings["LOG_LEVEL"], str) and level not in logging.getLevelNamesMapping():
            raise exceptions.UsageError(f"{level} is no log level. Use DEBUG, INFO, WARNING, ERROR or CRITICAL.")
        for name in (*_COUNTS, *_SECONDS):
            if not re.fullmatch(r"\d+" if name in _COUNTS else r"\d+(\.\d+)?", str(self.settings[name])):
                raise exceptions.UsageError(f"{name} must be a number.")
        if self.settings.getfloat("SEARCHBOT_LEASE") < 1:
            raise exceptions.UsageError("SEARCHBOT_LEASE must be a second or more.")
        feeds = [Path(uri) for uri in self.settings.getdict("FEEDS") if ":" not in str(uri)]
        folders = [next(filter(Path.exists, feed.absolute().parents)) for feed in feeds]  # Scrapy makes the rest
        for folder in [*folders, *([Path(opts.logfile).parent] if opts.logfile else [])]:
            if not (folder.is_dir() and os.access(folder, os.W_OK)):
                raise exceptions.UsageError(f"{folder} is not a folder that can be written to.")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if not args:
            raise exceptions.UsageError
        try:
            self.exitcode = self._crawl(args[0], opts.spargs)
        except ExpectedError as error:
            tell(str(error))
            self.exitcode = error.exit_code

    def _crawl(self, name: str, arguments: dict[str, str]) -> int:
        process = self.crawler_process
        if not isinstance(process, AsyncCrawlerProcess):
            raise UsageError("searchbot runs on asyncio. Leave out TWISTED_REACTOR and FORCE_CRAWLER_PROCESS.")
        if name not in process.spider_loader.list():
            raise UsageError(f"There is no spider {name!r}. Run: scrapy crawl site -a profile={name}")
        if reference := arguments.get("profile"):
            check_own_components(process.settings, reference)
        crawler = create_crawler(self, name)
        task = process.crawl(crawler, **{key.replace("-", "_"): value for key, value in arguments.items()})
        gc.disable()  # start-up makes many objects and no garbage
        crawler.signals.connect(_collect_only_new_garbage, signals.spider_opened)
        process.start()
        _collect_only_new_garbage()
        if not (isinstance(task, asyncio.Task) and task.done()):
            return INCOMPLETE  # forced to stop
        task.result()
        stats = crawler.stats.get_stats()
        failed = int(
            bool(stats.get("finish_reason_error")) or any(key.startswith("feedexport/failed") for key in stats)
        )
        return max(failed, crawler.spider.problems.exit_code) if isinstance(crawler.spider, SiteSpider) else failed


def _collect_only_new_garbage() -> None:
    """What is loaded lives as long as the process: looking through it for garbage only costs time, also at exit."""
    gc.freeze()
    gc.enable()
