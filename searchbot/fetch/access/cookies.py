"""Cookies that stay with the site that set them."""

from collections import defaultdict

from scrapy import Request
from scrapy.http import Response

from searchbot.fetch.access.cookie_jar import CookieJar
from searchbot.rules.urls.addresses import origin_of, site_of

SESSION = "session"  # the key in a request's meta
SCRIPT_COOKIES = "script_cookies"  # likewise: names and values that count for this request alone


class Session:
    """One login's cookies, kept by origin. Each login gets new jars, so a late response cannot overwrite them."""

    def __init__(self, origin: str, cookies: dict[str, str]) -> None:
        self.jars = defaultdict[str, CookieJar](CookieJar)
        for name, value in cookies.items():
            self.jars[origin].store(f"{name}={value}; Path=/".encode(), origin)


class SiteCookiesMiddleware:
    """Keeps cookies by site. Scrapy's middleware shares them between ports, and downloads the public suffix list."""

    def __init__(self) -> None:
        self._jars = defaultdict[str, CookieJar](CookieJar)

    def process_request(self, request: Request) -> None:
        pairs = self._jar(request).pairs_for(request.url)
        if own := request.meta.get(SCRIPT_COOKIES):
            pairs = [*(pair for pair in pairs if pair[0] not in own), *own.items()]
        if pairs:
            request.headers.setdefault("Cookie", b"; ".join(map(b"=".join, pairs)))

    def process_response(self, request: Request, response: Response) -> Response:
        for header in response.headers.getlist("Set-Cookie"):
            self._jar(request).store(header, request.url)
        return response

    def _jar(self, request: Request) -> CookieJar:
        session: Session | None = request.meta.get(SESSION)
        return session.jars[origin_of(request.url)] if session else self._jars[site_of(request.url)]
