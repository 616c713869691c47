"""Gives each request the secrets of its own origin, and keeps a login's refusals from counting as answers."""

from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from searchbot.fetch.access.cookies import SESSION
from searchbot.fetch.access.credentials import read_credentials
from searchbot.fetch.access.login import Login
from searchbot.fetch.access.login_request import LoginRequest
from searchbot.fetch.context import context_of
from searchbot.fetch.scheduling.site import FETCH
from searchbot.rules.urls.addresses import origin_of, path_of
from searchbot.rules.urls.logout import is_logout


class LoginMiddleware:
    """Adds credentials to requests, and passes each refusal to its origin's `Login`."""

    def __init__(self, crawler: Crawler) -> None:
        self._credentials = read_credentials(context_of(crawler).profile)
        self._logins = {
            origin: Login(crawler, credentials)
            for origin, credentials in self._credentials.items()
            if credentials.is_login
        }
        for login in self._logins.values():
            crawler.signals.connect(login.report_doubt, signals.spider_idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> Response | None:
        origin = _origin(request)
        if origin not in self._credentials or (isinstance(request, LoginRequest) and request.is_anonymous):
            return None
        if not isinstance(request, LoginRequest) and (login := self._logins.get(origin)):
            if FETCH not in request.meta and is_logout(request.url):  # the frontier has skipped the crawl's own
                return _not_to_be_indexed(request)
            request.meta[SESSION] = await login.session_for(request.url)
        request.headers.update(self._credentials[origin].headers)
        return None

    async def process_response(self, request: Request, response: Response) -> Response:
        login = self._logins.get(_origin(request))
        # Many sites refuse robots.txt to everyone, which means that there is none.
        if not login or isinstance(request, LoginRequest) or SESSION not in request.meta or _is_robots_txt(request):
            return response
        if login.signs.refusal(response):
            response = await login.handle_refusal(request, response)
            if login.signs.refusal(response):
                return _not_to_be_indexed(request) if login.signs.is_login_page(response) else response
        if response.status in (200, 304) and request.method == "GET" and "download_stopped" not in response.flags:
            await login.note_opened(request.url)
        return response


def _origin(request: Request) -> str:
    return origin_of(request.url) if request.url.startswith(("http://", "https://")) else ""


def _is_robots_txt(request: Request) -> bool:
    return path_of(request.url) == "/robots.txt"


def _not_to_be_indexed(request: Request) -> Response:
    headers = {"Content-Type": "text/html", "X-Robots-Tag": "none"}
    return HtmlResponse(request.url, headers=headers, body=b"<html></html>", request=request)
