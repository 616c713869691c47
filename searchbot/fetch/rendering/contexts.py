"""A browser context that shows one page after another. A new one costs more than most pages do."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from playwright.async_api import Browser, CDPSession, Page, Route
from scrapy.http import Response

from searchbot.fetch.rendering.downloads import Answer
from searchbot.fetch.rendering.traffic import Traffic

MAX_PAGES = 20  # the browser and Playwright keep some memory for each page until its context is closed

# WebRTC can connect without the resolver.
_WITHOUT_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;"
_BLANK_PATH = "/.searchbot-blank"  # answered here, never by the site
_CLEAR_TAB = "sessionStorage.clear(); localStorage.clear(); window.name = ''"
_RUN_SCRIPTS = [{"type": kind} for kind in ("page", "worker", "shared_worker", "service_worker")]


@dataclass(frozen=True)
class Purpose:
    """What the pages of one context have in common. No process of the browser serves two origins."""

    origin: str
    user_agent: str


class BrowserContext:
    """One tab with a storage of its own, which is emptied between pages."""

    def __init__(self, purpose: Purpose, page: Page, devtools: CDPSession, context_id: str) -> None:
        self.purpose = purpose
        self.page = page
        self._devtools = devtools
        self._id = context_id
        self._blank_url = purpose.origin + _BLANK_PATH
        self._traffic: Traffic | None = None
        self._policies: dict[str, str] = {}
        self._pages = 0

    @classmethod
    async def open(cls, browser: Browser, purpose: Purpose) -> Self:
        context = await browser.new_context(
            user_agent=purpose.user_agent, service_workers="block", accept_downloads=False
        )
        await context.add_init_script(_WITHOUT_WEBRTC)
        page = await context.new_page()
        devtools = await context.new_cdp_session(page)
        target = (await devtools.send("Target.getTargetInfo"))["targetInfo"]
        self = cls(purpose, page, devtools, target["browserContextId"])
        await context.route("**", self._answer)
        return self

    def start_page(self, document: Response, traffic: Traffic) -> None:
        self._pages += 1
        self._traffic = traffic
        # Under other policies the blank page would get a new process, and not wait for this page's unload handlers.
        headers = Answer.of(document).headers
        self._policies = {name: value for name, value in headers.items() if name.endswith("-policy")}

    async def clear(self) -> bool:
        """Ends the page and removes all that it stored. Returns whether another page may follow."""
        self._traffic = None
        if self._pages >= MAX_PAGES:
            return False
        # Only a page of the same origin can reach the session storage. No other origin has any, as frames stay empty.
        await self.page.goto(self._blank_url, wait_until="commit")
        if not await self._is_alone():
            return False
        if "exceptionDetails" in await self._devtools.send("Runtime.evaluate", {"expression": _CLEAR_TAB}):
            return False
        await self._devtools.send("Storage.clearDataForOrigin", {"origin": self.purpose.origin, "storageTypes": "all"})
        await self._devtools.send("Page.resetNavigationHistory")
        await self.page.context.clear_cookies()
        return True

    async def close(self) -> None:
        await self.page.context.close()

    async def _is_alone(self) -> bool:
        """A popup or a worker may outlive its page, and Playwright does not list them all."""
        targets = (await self._devtools.send("Target.getTargets", {"filter": _RUN_SCRIPTS}))["targetInfos"]
        return sum(target.get("browserContextId") == self._id for target in targets) == 1

    async def _answer(self, route: Route) -> None:
        is_blank = route.request.url == self._blank_url
        if self._traffic and not is_blank:
            await self._traffic.answer(route)
            return
        with suppress(Exception):  # the page or the whole browser may be gone by now
            await (route.fulfill(content_type="text/html", headers=self._policies) if is_blank else route.abort())
