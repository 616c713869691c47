"""Cookies that stay with the site that set them."""

from collections import defaultdict

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from searchbot.rules.urls import origin_of, site_of

SESSION = "session"  # the key in a request's meta


class Session:
    """One login's cookies, by origin as they are secrets. A late answer to an earlier login cannot spoil them."""

    def __init__(self, origin: str, cookies: dict[str, str]) -> None:
        self.jars = defaultdict[str, CookieJar](CookieJar)
        given = Response(origin, headers={"Set-Cookie": [f"{name}={value}; Path=/" for name, value in cookies.items()]})
        self.jars[origin].extract_cookies(given, Request(f"{origin}/"))


class SiteCookiesMiddleware:
    """Scrapy's own shares cookies between ports, and downloads the public suffix list from the Internet."""

    def __init__(self) -> None:
        self._jars = defaultdict[str, CookieJar](CookieJar)

    def process_request(self, request: Request) -> None:
        if jar := self._jar(request):
            jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            self._jar(request).extract_cookies(response, request)
        return response

    def _jar(self, request: Request) -> CookieJar:
        session: Session | None = request.meta.get(SESSION)
        return session.jars[origin_of(request.url)] if session else self._jars[site_of(request.url)]
