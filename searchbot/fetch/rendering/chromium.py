"""The browser's process: found, started without a network, replaced when it dies."""

import asyncio
import logging
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError
from scrapy.crawler import Crawler

from searchbot.fetch.rendering.contexts import BrowserContext, Purpose
from searchbot.fetch.rendering.executables import installed_browser, is_headless_shell
from searchbot.fetch.scrapy_compat import browser_provider

logger = logging.getLogger(__name__)

START_SECONDS = 60
ANSWER_SECONDS = 20  # to open or close a page; a browser that takes longer counts as dead
CLEAR_SECONDS = 5  # a context that takes longer is closed
MAX_SPARE_CONTEXTS = 4  # kept for other origins than those being rendered

# No name or address resolves, so whatever is not intercepted (web sockets, prefetch, updates) goes nowhere.
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
# A tab keeps its frame and compositor from page to page, instead of building them again.
_KEEP_FRAMES = "--enable-features=RenderDocument:level/crashed-frame"
_REMEDY = (
    "Install chromium-headless-shell or Chromium with your package manager, "
    f"or run `{sys.executable} -m playwright install chromium`, or name a browser in browser.executable. "
    "With render: never, pages are indexed without their scripts."
)


class NoBrowserError(Exception):
    """The message includes the remedy."""


class Chromium:
    """Hands out empty browser contexts. It starts the browser when first asked, and again after a crash."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._lock = asyncio.Lock()
        self._provider: Any = None
        self._browser: Browser | None = None
        self._idle: list[BrowserContext] = []
        self._unavailable: str | None = None
        self._has_run = False
        self._is_shell = False
        self._sandboxed = not (hasattr(os, "geteuid") and os.geteuid() == 0)  # Chromium refuses root a sandbox

    @asynccontextmanager
    async def empty_context(self, purpose: Purpose, *, new: bool) -> AsyncIterator[BrowserContext]:
        """It holds nothing of an earlier page. With `new`, it has not shown one either."""
        browser = await self._running()
        context = (None if new else self._take_idle(purpose)) or await self._open(browser, purpose)
        is_clear = False
        try:
            yield context
            with suppress(Exception):
                is_clear = await asyncio.wait_for(context.clear(), CLEAR_SECONDS)
        finally:
            if is_clear and self._browser is browser:
                self._idle.append(context)
            else:
                await self._close(browser, context)

    @property
    def usual_pages(self) -> int:
        """How many at once. A page mostly waits to be quiet, and the headless shell needs little else."""
        return 12 if self._is_shell else 4

    async def close(self) -> None:
        async with self._lock:
            self._unavailable = "The crawl ended before all pages were rendered."
            await self._stop()

    def _take_idle(self, purpose: Purpose) -> BrowserContext | None:
        if context := next((idle for idle in reversed(self._idle) if idle.purpose == purpose), None):
            self._idle.remove(context)
        return context

    async def _open(self, browser: Browser, purpose: Purpose) -> BrowserContext:
        if len(self._idle) >= MAX_SPARE_CONTEXTS:
            await self._close(browser, self._idle.pop(0))
        async with self._answering(browser):
            return await BrowserContext.open(browser, purpose)

    async def _close(self, browser: Browser, context: BrowserContext) -> None:
        with suppress(Exception):
            async with self._answering(browser):
                await context.close()

    @asynccontextmanager
    async def _answering(self, browser: Browser) -> AsyncIterator[None]:
        """A browser that fails at this is replaced."""
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                yield
        except Exception:
            if self._browser is browser:
                self._browser = None
            raise

    async def _running(self) -> Browser:
        async with self._lock:
            if self._unavailable:
                raise NoBrowserError(self._unavailable)
            if not (self._browser and self._browser.is_connected()):
                await self._stop()
                try:
                    self._browser = await asyncio.wait_for(self._start(), START_SECONDS)
                except Exception as error:
                    if self._has_run:  # so it may well start at the next attempt
                        raise
                    logger.info("Chromium did not start: %s", error)
                    cause = str(error).partition("\n")[0].rstrip(".") or "no answer in time"
                    self._unavailable = f"Some pages need a browser, and none could be started: {cause}. {_REMEDY}"
                    raise NoBrowserError(self._unavailable) from None
                self._has_run = True
                self._crawler.stats.inc_value("searchbot/fetch/rendering/browser_starts")
            return self._browser

    async def _start(self) -> Browser:
        provider, options = browser_provider(self._crawler.settings)
        self._provider = provider
        await provider.start()
        if not options.get("executable_path"):
            own = provider.browser_type.executable_path
            options["executable_path"] = installed_browser(own, headless=options.get("headless") is not False)
        self._is_shell = is_headless_shell(options["executable_path"])
        options["args"] = [_KEEP_FRAMES, *options.get("args", ()), *_NO_NETWORK]
        options["handle_sigint"] = False  # Ctrl-C is for Scrapy, which then closes the browser
        if self._sandboxed:
            options["chromium_sandbox"] = True
            try:
                return cast(Browser, await provider.launch_browser())
            except PlaywrightError as error:
                if "sandbox" not in error.message.lower():
                    raise
            logger.warning("Chromium's sandbox cannot run on this system, so pages are rendered without it.")
            options["chromium_sandbox"] = self._sandboxed = False
        return cast(Browser, await provider.launch_browser())

    async def _stop(self) -> None:
        """Playwright's driver takes its browser with it, as it does when this process is killed."""
        provider, self._provider, self._browser = self._provider, None, None
        self._idle.clear()
        if provider:
            with suppress(Exception):
                await asyncio.wait_for(provider.close(), START_SECONDS)
