"""scrapy crawl, with exit codes that say whether the job was done."""

import argparse
import asyncio

from scrapy.commands import crawl

from searchbot.exit_codes import EXPECTED_ERRORS, INCOMPLETE, UsageError, exit_code_of
from searchbot.spiders.site import SiteSpider
from searchbot.terminal import tell


class Command(crawl.Command):
    def _run_crawler(self, spidercls: object, opts: argparse.Namespace) -> None:
        try:
            self.exitcode = self._crawl(str(spidercls), opts.spargs)
        except EXPECTED_ERRORS as error:
            tell(str(error))
            self.exitcode = exit_code_of(error)

    def _crawl(self, name: str, arguments: dict[str, str]) -> int:
        process = self.crawler_process
        assert process is not None
        if name not in process.spider_loader.list():
            raise UsageError(f"There is no spider {name!r}. Run: scrapy crawl site -a profile={name}")
        crawler = self._create_crawler(name)
        task = process.crawl(crawler, **arguments)
        process.start()
        if not (isinstance(task, asyncio.Task) and task.done()):
            return INCOMPLETE  # forced to stop
        task.result()
        failed = INCOMPLETE if crawler.stats.get_value("finish_reason_error") else 0
        return max(failed, crawler.spider.run.exit_code) if isinstance(crawler.spider, SiteSpider) else failed
