"""Cookies that stay with the site that set them."""

from collections import defaultdict

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from searchbot.rules.urls import site_of


class SiteCookiesMiddleware:
    """Scrapy's own shares cookies between ports, and downloads the public suffix list from the Internet."""

    def __init__(self) -> None:
        self._jars = defaultdict[str, CookieJar](CookieJar)

    def process_request(self, request: Request) -> None:
        if jar := self._jars.get(site_of(request.url)):
            jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            self._jars[site_of(request.url)].extract_cookies(response, request)
        return response
