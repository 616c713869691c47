"""A copy of what a page shows, which grows as its tabs and accordions are opened."""

import asyncio
from pathlib import Path
from typing import Any

from playwright.async_api import JSHandle, Page

from searchbot.fetch.rendering.traffic import Traffic
from searchbot.rules.pages.shells import is_blank

MAX_CLICKS = 100
POLL_SECONDS = 0.05
LEAST_QUIET_SECONDS = 0.5  # for a panel that shows nothing new yet

_SNAPSHOT, _PANELS = (Path(__file__).with_name(name).read_text("utf-8") for name in ("snapshot.js", "panels.js"))
_START = f"(maxLength) => {{ const page = ({_SNAPSHOT})(maxLength); return {{...page, ...({_PANELS})(page)}} }}"


class Snapshot:
    """Drives snapshot.js and panels.js. The copy is made before any click, so that no click can take text away."""

    _script: JSHandle

    def __init__(self, page: Page, max_length: int) -> None:
        self.has_controls = False
        self._page = page
        self._max_length = max_length

    async def take(self) -> object:
        """The HTML, or None if it is too long."""
        self._script = await self._page.evaluate_handle(_START, self._max_length)
        html, self.has_controls = await self._script.evaluate("script => [script.html(), script.hasControls()]")
        return html

    async def html(self) -> object:
        return await self._call("html")

    async def add_panels(self, traffic: Traffic, quiet: float, deadline: float) -> bool:
        """Returns False if the deadline came first."""
        for _ in range(MAX_CLICKS):
            failures = traffic.failures
            if not await self._call("openNext"):
                break
            if not await self._wait_for_panel(traffic, max(quiet, LEAST_QUIET_SECONDS), deadline):
                return False
            if traffic.failures == failures:  # or the panel shows an error message
                await self._call("keepPanel")
        return True

    async def _wait_for_panel(self, traffic: Traffic, quiet: float, deadline: float) -> bool:
        now = asyncio.get_running_loop().time
        state, changed = None, now()
        while now() < deadline:
            text = str(await self._call("newText"))
            if traffic.waiting or state != (len(text), traffic.requests):
                state, changed = (len(text), traffic.requests), now()
            elif not is_blank(text.encode(errors="replace")) or now() - changed >= quiet:
                return True
            await asyncio.sleep(POLL_SECONDS)
        return False

    async def _call(self, function: str) -> Any:
        return await self._script.evaluate(f"script => script.{function}()")
