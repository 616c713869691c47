"""The profile's proxy, in place of those that the environment names."""

from typing import Self
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware

from searchbot.fetch.context import context_of


class ProxyMiddleware(HttpProxyMiddleware):
    """Sends requests through the profile's proxy, except to the hosts that no_proxy names."""

    _profiles_proxy: str | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        # Not by way of a setting, as Scrapy logs those.
        if proxy := context_of(crawler).profile.options.proxy:
            middleware._profiles_proxy = proxy.get_secret_value()
        return middleware

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        if self._profiles_proxy and (host := urlsplit(request.url).hostname) and not proxy_bypass(host):
            request.meta.setdefault("proxy", self._profiles_proxy)
        super().process_request(request)  # which moves the login from the URL to a header
