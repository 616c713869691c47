"""What pages ask for, fetched by Scrapy's downloader so that the crawl's scope, logins and limits apply."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass, field, replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from searchbot.fetch.access.cookies import SCRIPT_COOKIES
from searchbot.fetch.responses import REDIRECTS, FetchError, header
from searchbot.profile.loader import Profile
from searchbot.rules.urls.addresses import origin_of, resolve, site_of
from searchbot.rules.urls.scope import Scope
from searchbot.rules.urls.traps import MAX_REDIRECTS

MAX_CACHED_BYTES = 64_000_000
MAX_CACHED_FILES = 2000

# The downloader sets these itself.
_NOT_SENT = ("accept-encoding", "accept-language", "connection", "content-length", "cookie", "host", "user-agent")
_SENT_TO_OTHER_ORIGINS = ("accept", "content-type", "origin")
_NOT_HANDED_ON = ("content-disposition", "content-encoding", "content-length", "link", "transfer-encoding")


class OutsideError(Exception):
    """The message is the site that may not be asked."""


@dataclass(frozen=True)
class Subrequest:
    """A request that a page makes in the browser, such as for a script or for data."""

    url: str
    method: str
    headers: dict[str, str]
    body: bytes | None
    cookies: dict[bytes, bytes] = field(default_factory=dict)  # those that the page's scripts set

    def redirected(self, url: str, status: int) -> "Subrequest":
        same_origin = origin_of(url) == origin_of(self.url)
        headers = {k: v for k, v in self.headers.items() if same_origin or k in _SENT_TO_OTHER_ORIGINS}
        onward = replace(self, url=url, headers=headers, cookies=self.cookies if same_origin else {})
        return onward if status in (307, 308) else replace(onward, method="GET", body=None)


@dataclass(frozen=True)
class Answer:
    """A response as the browser gets it. Scrapy's Response would count against its memory limit while cached."""

    status: int
    headers: dict[str, str]
    body: bytes

    @classmethod
    def of(cls, response: Response) -> "Answer":
        # Playwright would fill in a missing permission, and let any page read any of the profile's sites.
        headers = {"access-control-allow-origin": "none"}
        for raw_name, values in response.headers.items():
            if (name := raw_name.decode("latin-1").lower()) not in _NOT_HANDED_ON:
                headers[name] = (b"\n" if name == "set-cookie" else b", ").join(values).decode("latin-1")
        return cls(response.status, headers, response.body)


class Downloads:
    """Fetches subrequests through Scrapy, and caches the files that pages share."""

    def __init__(self, crawler: Crawler, profile: Profile) -> None:
        self._crawler = crawler
        self._scopes = profile.admission.scope, Scope(profile.options.browser.hosts)
        self._cache = OrderedDict[tuple[str, str | None], Answer]()
        self._cached_bytes = 0

    def check(self, url: str) -> None:
        if not any(url in scope for scope in self._scopes):
            raise OutsideError(site_of(url))

    async def get(self, subrequest: Subrequest, deadline: float, *, reusable: bool) -> Answer:
        key = subrequest.url, subrequest.headers.get("origin")
        if reusable and key in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        answer = await self._follow(subrequest, deadline)
        if reusable and answer.status == 200 and "no-store" not in answer.headers.get("cache-control", ""):
            self._remember(key, answer)
        return answer

    async def _follow(self, subrequest: Subrequest, deadline: float) -> Answer:
        """Playwright does not intercept the request after a redirect, so the browser never sees one."""
        for _ in range(MAX_REDIRECTS + 1):
            self.check(subrequest.url)
            response = await self._download(subrequest, deadline)
            target = resolve(header(response, "Location"), subrequest.url) if response.status in REDIRECTS else None
            if target is None:
                return Answer.of(response)
            subrequest = subrequest.redirected(target, response.status)
        raise FetchError("too many redirects")

    async def _download(self, subrequest: Subrequest, deadline: float) -> Response:
        # A little past the page's deadline, so that the page is read before it shows an error of our making.
        seconds = max(deadline - asyncio.get_running_loop().time(), 0) + 1
        timeout = min(seconds, self._crawler.settings.getfloat("DOWNLOAD_TIMEOUT"))
        meta = {"verbatim_url": True, "download_slot": site_of(subrequest.url), "download_timeout": timeout}
        meta[SCRIPT_COOKIES] = subrequest.cookies
        headers = {name: value for name, value in subrequest.headers.items() if name not in _NOT_SENT}
        request = Request(subrequest.url, method=subrequest.method, headers=headers, body=subrequest.body, meta=meta)
        return await self._crawler.engine.download_async(request)

    def _remember(self, key: tuple[str, str | None], answer: Answer) -> None:
        if key not in self._cache:
            self._cache[key] = answer
            self._cached_bytes += len(answer.body)
        while self._cached_bytes > MAX_CACHED_BYTES or len(self._cache) > MAX_CACHED_FILES:
            self._cached_bytes -= len(self._cache.popitem(last=False)[1].body)
