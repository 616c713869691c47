"""Gives each page its turn in the browser, and another if the browser dies under it."""

import asyncio
import logging

from playwright.async_api import Error as PlaywrightError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from searchbot.crawl.problems import Problems
from searchbot.fetch.rendering.chromium import Chromium, NoBrowserError
from searchbot.fetch.rendering.contexts import Purpose
from searchbot.fetch.rendering.downloads import Downloads
from searchbot.fetch.rendering.tab import Tab, View
from searchbot.fetch.rendering.traffic import Traffic
from searchbot.fetch.responses import FetchError
from searchbot.profile.loader import Profile
from searchbot.rules.urls.addresses import origin_of

logger = logging.getLogger(__name__)

ATTEMPTS = 3


class Renderer:
    """Shows pages in a few tabs of one Chromium, and starts it again if it dies."""

    def __init__(self, crawler: Crawler, profile: Profile, problems: Problems) -> None:
        self._crawler = crawler
        self._problems = problems
        self._options = profile.options
        self._chromium = Chromium(crawler)
        self._downloads = Downloads(crawler, profile)
        self._pages = self._options.browser.pages or self._chromium.usual_pages
        self._free_tabs = asyncio.Semaphore(self._pages)

    async def render(self, request: Request, document: Response) -> View:
        """`document` is shown at its URL, which may end in a route."""
        async with self._free_tabs:
            for attempt in range(ATTEMPTS):
                if not self._crawler.engine.running:
                    raise FetchError("the crawl was interrupted")
                try:
                    return await self._attempt(request, document, is_retry=attempt > 0)
                except NoBrowserError as error:
                    self._problems.report(str(error))
                    raise FetchError("there is no browser to render it") from None
                except FetchError:
                    raise
                except Exception as error:  # when Playwright's driver dies, it raises plain Exceptions
                    logger.info("%s: the browser failed: %s", request.url, error, exc_info=not _is_expected(error))
        raise FetchError("the browser failed on it")

    async def close(self) -> None:
        await self._chromium.close()

    async def _attempt(self, request: Request, document: Response, *, is_retry: bool) -> View:
        purpose = Purpose(origin_of(document.url), (request.headers.get("User-Agent") or b"").decode("latin-1"))
        async with self._chromium.empty_context(purpose, new=is_retry) as context:
            self._fit_tabs_to_browser()
            deadline = asyncio.get_running_loop().time() + self._options.browser.timeout
            traffic = Traffic(context.page, document, self._downloads, deadline)
            context.start_page(document, traffic)
            try:
                return await Tab(context.page, traffic, self._options, deadline).show(document.url)
            finally:
                traffic.stop()

    def _fit_tabs_to_browser(self) -> None:
        """Which browser it is shows only once it runs."""
        while self._pages < (self._options.browser.pages or self._chromium.usual_pages):
            self._pages += 1
            self._free_tabs.release()


def _is_expected(error: Exception) -> bool:
    return isinstance(error, (PlaywrightError, TimeoutError))
