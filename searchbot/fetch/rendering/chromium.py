"""The browser's process: found, started without a network, replaced when it dies."""

import asyncio
import logging
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

from playwright.async_api import Browser, Page
from playwright.async_api import Error as PlaywrightError
from scrapy.crawler import Crawler

from searchbot.fetch.rendering.executables import installed_browser, is_headless_shell
from searchbot.fetch.scrapy_compat import browser_provider

logger = logging.getLogger(__name__)

START_SECONDS = 60
ANSWER_SECONDS = 20  # to open or close a page; a browser that takes longer counts as dead

# No name or address resolves, so whatever is not intercepted (web sockets, prefetch, updates) goes nowhere.
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
# WebRTC can connect without the resolver.
_WITHOUT_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;"
_REMEDY = (
    "Install chromium-headless-shell or Chromium with your package manager, "
    f"or run `{sys.executable} -m playwright install chromium`, or name a browser in browser.executable. "
    "With render: never, pages are indexed without their scripts."
)


class NoBrowserError(Exception):
    """The message includes the remedy."""


class Chromium:
    """Hands out blank browser pages. It starts the browser when first asked, and again after a crash."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._lock = asyncio.Lock()
        self._provider: Any = None
        self._browser: Browser | None = None
        self._unavailable: str | None = None
        self._has_run = False
        self._is_shell = False
        self._sandboxed = not (hasattr(os, "geteuid") and os.geteuid() == 0)  # Chromium refuses root a sandbox

    @asynccontextmanager
    async def blank_page(self, user_agent: str) -> AsyncIterator[Page]:
        """In a context of its own, so that no page depends on what an earlier one stored."""
        browser, context, is_sound = await self._running(), None, False
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                context = await browser.new_context(
                    user_agent=user_agent, service_workers="block", accept_downloads=False
                )
                await context.add_init_script(_WITHOUT_WEBRTC)
                page = await context.new_page()
            yield page
        finally:
            if context:
                with suppress(Exception):
                    await asyncio.wait_for(context.close(), ANSWER_SECONDS)
                    is_sound = True
            if not is_sound and self._browser is browser:
                self._browser = None

    @property
    def usual_pages(self) -> int:
        """How many at once. A page mostly waits to be quiet, and the headless shell needs little else."""
        return 8 if self._is_shell else 4

    async def close(self) -> None:
        async with self._lock:
            self._unavailable = "The crawl ended before all pages were rendered."
            await self._stop()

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
        options["args"] = [*options.get("args", ()), *_NO_NETWORK]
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
        if provider:
            with suppress(Exception):
                await asyncio.wait_for(provider.close(), START_SECONDS)
