"""Answers every request of one page in the browser, and notes what the page did not get."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, Request, Route
from scrapy.http import Response

from searchbot.fetch.rendering.downloads import Answer, Downloads, OutsideError, Subrequest
from searchbot.fetch.responses import FetchError, describe_error, is_transient
from searchbot.rules.pages.rendering import Troubles
from searchbot.rules.pages.shells import is_tracker
from searchbot.rules.urls.addresses import normalize, origin_of, resolve, without_fragment
from searchbot.rules.urls.logout import changes_state, is_logout

MAX_REQUESTS = 500
MAX_AT_ONCE = 6
MAX_BYTES = 200_000_000
MAX_LOADS = 2  # some pages store a setting and reload; others reload for ever

_FILES = ("script", "stylesheet")
_DATA = ("fetch", "xhr")
_METHODS = ("GET", "HEAD", "POST")  # many APIs are queried by POST; the other methods only change things
_STAY = Answer(204, {}, b"")  # unlike a refusal, it leaves the page in place


class Traffic:
    """Intercepts one page's requests, answers them through Scrapy, and records those that failed."""

    def __init__(self, page: Page, document: Response, downloads: Downloads, deadline: float) -> None:
        self.troubles = Troubles()
        self.moved_to: str | None = None
        self.requests = 0
        self.waiting = 0
        self.failures = 0
        self.is_read_only = False  # once controls are clicked, which must neither change the site nor leave the page
        self._page = page
        self._document = document
        self._downloads = downloads
        self._deadline = deadline
        self._turns = asyncio.Semaphore(MAX_AT_ONCE)
        self._loads = 0
        self._bytes = 0
        self._stopped = False
        self._servers_cookies = set[tuple[str, ...]]()

    async def answer(self, route: Route) -> None:
        request = route.request
        answer = self._navigate(request) if request.is_navigation_request() else await self._load(request)
        with suppress(Exception):  # the page or the whole browser may be gone by now
            if answer and not self._stopped:  # a late answer could set a cookie for the next page
                lines = answer.headers.get("set-cookie", "").split("\n")
                self._servers_cookies.update(tuple(map(str.strip, line.split(";")[0].split("=", 1))) for line in lines)
                await route.fulfill(status=answer.status, headers=answer.headers, body=answer.body)
            else:
                await route.abort()

    def stop(self) -> None:
        self._stopped = True

    def _navigate(self, request: Request) -> Answer:
        # Frames are pages of their own, which the crawl reaches as links.
        if not self._is_of_main_frame(request) or request.method != "GET" or self.moved_to or self.is_read_only:
            return _STAY
        if self._loads and normalize(without_fragment(request.url)) != normalize(without_fragment(self._document.url)):
            self.moved_to = resolve(request.url)
            return _STAY
        self._loads += 1
        if self._loads > MAX_LOADS:
            return _STAY
        answer = Answer.of(self._document)
        answer.headers.setdefault("content-type", "text/html")
        return answer

    def _is_of_main_frame(self, request: Request) -> bool:
        try:
            return request.frame == self._page.main_frame
        except PlaywrightError:  # a popup has no frame yet
            return False

    async def _load(self, request: Request) -> Answer | None:
        kind, url = request.resource_type, resolve(request.url)
        if not self._loads:  # so it comes from the page that the tab showed before
            return None
        if url is None or kind not in (*_FILES, *_DATA) or request.method not in _METHODS:
            return None
        if self.is_read_only and (request.method == "POST" or is_logout(url) or changes_state(url)):
            self.failures += 1
            return None
        try:
            self._downloads.check(url)
            subrequest = Subrequest(url, request.method, request.headers, request.post_data_buffer)
            answer = await self._download(subrequest, kind)
        except OutsideError as site:
            if kind != "stylesheet" and not (self.troubles.outside or is_tracker(url)):
                self.troubles = replace(self.troubles, outside=f"it stays empty without {site}; see browser.hosts")
            return None
        except Exception as error:  # whatever went wrong, the page sees a network error
            self._note_failure(kind, describe_error(error))
            return None
        self.failures += answer.status >= 400
        if is_transient(answer.status) or (kind == "script" and answer.status in (404, 410)):
            self._note_failure(kind, f"HTTP {answer.status}")
        elif answer.status in (401, 403) and kind != "stylesheet":
            self.troubles = replace(self.troubles, denied=f"a request of the page was denied: HTTP {answer.status}")
        return answer

    async def _download(self, subrequest: Subrequest, kind: str) -> Answer:
        if self.requests >= MAX_REQUESTS:
            raise FetchError(f"more than {MAX_REQUESTS} requests")
        self.requests += 1
        self.waiting += 1
        try:
            async with self._turns:
                if self._stopped or self._bytes > MAX_BYTES:
                    raise FetchError(f"more than {MAX_BYTES // 1_000_000} MB in all")
                if kind in _DATA:
                    subrequest = replace(subrequest, cookies=await self._script_cookies(subrequest.url))
                answer = await self._downloads.get(subrequest, self._deadline, reusable=kind in _FILES)
        finally:
            self.waiting -= 1
        self._bytes += len(answer.body)
        return answer

    async def _script_cookies(self, url: str) -> dict[bytes, bytes]:
        """Those that servers set are left to the crawl, which may have newer ones. Browsers ignore a cookie's port."""
        if origin_of(url) != origin_of(self._document.url):
            return {}
        pairs = ((cookie["name"], cookie["value"]) for cookie in await self._page.context.cookies(url))
        return {name.encode(): value.encode() for name, value in pairs if (name, value) not in self._servers_cookies}

    def _note_failure(self, kind: str, cause: str) -> None:
        self.failures += 1
        if kind != "stylesheet" and not self.troubles.broken:
            what = "script" if kind == "script" else "data request"
            self.troubles = replace(self.troubles, broken=f"its {what} failed: {cause}")
