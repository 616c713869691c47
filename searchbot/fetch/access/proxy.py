"""The profile's proxy, in place of those that the environment names."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware


class ProxyMiddleware(HttpProxyMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        # Not by way of a setting, as Scrapy logs those.
        if proxy := crawler.spider.run.profile.options.proxy:  # type: ignore[union-attr]
            middleware.proxies = dict.fromkeys(("http", "https"), middleware._get_proxy(proxy.get_secret_value(), ""))
        return middleware
