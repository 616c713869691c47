"""Scrapy's lines about single requests and items."""

import logging
from traceback import walk_tb
from typing import Any

from scrapy.crawler import Crawler
from scrapy.logformatter import LogFormatter, LogFormatterResult

from searchbot.errors import ExpectedError


class QuietLogFormatter(LogFormatter):
    """Builds debug lines only when they are shown, and leaves errors that the summary explains without a traceback."""

    def __init__(self) -> None:
        self.debugging = False
        self._item_errors: set[object] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "QuietLogFormatter":
        formatter = cls()
        formatter.debugging = crawler.settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG)
        return formatter

    def crawled(self, *args: Any, **kwargs: Any) -> Any:
        return super().crawled(*args, **kwargs) if self.debugging else None

    def scraped(self, item: Any, *args: Any, **kwargs: Any) -> Any:
        # A log is no place for an intranet's text.
        return super().scraped(_url_of(item), *args, **kwargs) if self.debugging else None

    def dropped(self, item: Any, *args: Any, **kwargs: Any) -> Any:
        return {**super().dropped(_url_of(item), *args, **kwargs), "level": logging.DEBUG} if self.debugging else None

    def item_error(self, item: Any, exception: BaseException, *args: Any, **kwargs: Any) -> LogFormatterResult:
        """One traceback for each fault in a pipeline, not one for each page. The report lists the pages."""
        line = super().item_error(_url_of(item), exception, *args, **kwargs)
        fault = (type(exception), *((frame.f_code, number) for frame, number in walk_tb(exception.__traceback__)))
        if fault in self._item_errors:
            return {**line, "level": logging.DEBUG}
        self._item_errors.add(fault)
        return _hushed(line, exception)

    def spider_error(self, failure: Any, *args: Any, **kwargs: Any) -> LogFormatterResult:
        return _hushed(super().spider_error(failure, *args, **kwargs), failure.value)


def _url_of(item: Any) -> object:
    return item.get("url") if isinstance(item, dict) else getattr(getattr(item, "record", None), "url", item)


def _hushed(line: LogFormatterResult, error: BaseException) -> LogFormatterResult:
    return {**line, "level": logging.DEBUG} if isinstance(error, ExpectedError) else line
