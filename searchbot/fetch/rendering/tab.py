"""One page in the browser: loaded, watched until it is ready or its time is up, and read."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from searchbot.fetch.rendering.snapshot import Snapshot
from searchbot.fetch.rendering.traffic import Traffic
from searchbot.fetch.responses import FetchError
from searchbot.profile.options.model import Options
from searchbot.rules.pages.rendering import Troubles
from searchbot.rules.pages.shells import LITTLE_TEXT, is_blank, main_text

POLL_SECONDS = 0.05
READING_SECONDS = 3  # after the deadline
BLANK_QUIET_SECONDS = 3  # a page that shows nothing yet may be waiting for a timer

_LATE = "it was not ready at browser.timeout"
_IS_PARSED = "document.readyState !== 'loading'"
_QUIET_SECONDS = Path(__file__).with_name("quiet.js").read_text("utf-8")


@dataclass(frozen=True)
class View:
    """The result of rendering a page: its HTML or the URL that it went to, and what failed."""

    troubles: Troubles
    html: bytes = b""
    moved_to: str | None = None


class Tab:
    """Loads one page in the browser, waits until it is ready, and reads its HTML."""

    def __init__(self, page: Page, traffic: Traffic, options: Options, deadline: float) -> None:
        self._page = page
        self._traffic = traffic
        self._browser = options.browser
        self._max_bytes = int(options.max_bytes)
        self._deadline = deadline
        self._now = asyncio.get_running_loop().time
        self._requests: int | None = None  # how many the page had finished at the last look
        self._last_request = self._next_look = self._now()
        self._snapshot: Snapshot | None = None

    async def show(self, url: str) -> View:
        try:
            async with asyncio.timeout_at(self._deadline + READING_SECONDS):
                await self._page.goto(url, wait_until="commit", timeout=0)
                while not (self._traffic.moved_to or (view := await self._look())):
                    await asyncio.sleep(POLL_SECONDS)
        except TimeoutError:
            if not self._traffic.moved_to:
                raise FetchError("its scripts were still busy at browser.timeout") from None
        if self._traffic.moved_to:
            return View(self._traffic.troubles, moved_to=self._traffic.moved_to)
        assert view
        return view if view.troubles.unfinished else await self._with_panels(view)

    async def _with_panels(self, view: View) -> View:
        """Adds what tabs and accordions show when they are opened."""
        if not (self._snapshot and self._snapshot.has_controls):
            return view
        self._traffic.is_read_only = True
        try:
            async with asyncio.timeout_at(self._deadline + READING_SECONDS):
                is_whole = await self._snapshot.add_panels(self._traffic, self._browser.quiet, self._deadline)
                html = self._checked(await self._snapshot.html())
        except TimeoutError:
            is_whole, html = False, view.html
        return View(replace(self._traffic.troubles, unfinished=None if is_whole else _LATE), html)

    async def _look(self) -> View | None:
        """What the page shows, once it is ready or late."""
        traffic = self._traffic
        try:
            if self._now() >= self._deadline:
                troubles = replace(traffic.troubles, unfinished=_LATE)
                return View(troubles, await self._html())
            if self._browser.wait_for:
                found = await self._page.locator(f"css={self._browser.wait_for}").count()
                is_ready = found and await self._page.evaluate(_IS_PARSED)
                return View(traffic.troubles, await self._html()) if is_ready else None
            if (quiet := await self._quiet_seconds()) < self._browser.quiet:
                return None
            html = await self._html()
        except PlaywrightError as error:
            if "context was destroyed" not in error.message:  # which only says that the page reloaded
                raise
            return None
        is_hopeful = not traffic.troubles.broken and quiet < BLANK_QUIET_SECONDS
        if is_hopeful and is_blank(main_text(html, LITTLE_TEXT)):
            self._next_look = self._now() + min(self._browser.quiet, BLANK_QUIET_SECONDS - quiet)
            return None
        return View(traffic.troubles, html)

    async def _quiet_seconds(self) -> float:
        """Each call to the browser is costly, so it is asked only after requests, and when the page may be ready."""
        traffic = self._traffic
        if traffic.waiting or (traffic.requests == self._requests and self._now() < self._next_look):
            return 0
        same_size = float(await self._page.evaluate(_QUIET_SECONDS))
        if traffic.waiting or traffic.requests != self._requests:
            self._requests = None if traffic.waiting else traffic.requests
            self._last_request = self._now()
        quiet = min(same_size, self._now() - self._last_request)
        self._next_look = self._now() + self._browser.quiet - quiet
        return quiet

    async def _html(self) -> bytes:
        self._snapshot = Snapshot(self._page, self._max_bytes)
        return self._checked(await self._snapshot.take())

    def _checked(self, text: object) -> bytes:
        if not self._page.url.startswith(("http:", "https:")):
            raise FetchError("its script leads to no web address")
        if not isinstance(text, str) or len(html := text.encode(errors="replace")) > self._max_bytes:
            raise FetchError("larger than max_bytes")
        return html
