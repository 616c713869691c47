"""The usual recipe: CrawlSpider, LinkExtractor, trafilatura and bulk requests, as their manuals show them."""

import argparse
import hashlib
import re
from collections.abc import Iterator
from typing import Any, Self

import trafilatura
from elasticsearch.helpers import bulk
from scrapy import Request
from scrapy.crawler import Crawler, CrawlerProcess
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor
from scrapy.settings import Settings
from scrapy.spiders import CrawlSpider, Rule

from searchbot.backends.connection import Connection
from searchbot.backends.elastic.client import open_client

BULK_DOCUMENTS = 500  # the bulk helper's default


class RecipeSpider(CrawlSpider):
    name = "recipe"

    def __init__(self, site: str, follow: str) -> None:
        self.start_urls = [site]
        links = LinkExtractor(allow=f"^(?={re.escape(site)}).*{follow}")
        self.rules = [Rule(links, callback="parse_page", follow=True)]
        super().__init__()

    def parse_start_url(self, response: Response, **_: Any) -> Iterator[dict[str, str | None]]:
        return self.parse_page(response)

    def parse_page(self, response: Response) -> Iterator[dict[str, str | None]]:
        if isinstance(response, HtmlResponse):
            title = response.css("title::text").get()
            yield {"url": response.url, "title": title, "content": trafilatura.extract(response.text)}


class OwnSiteOnly:
    """Sees every request, redirects included. allowed_domains would admit other ports of the host."""

    def __init__(self, site: str) -> None:
        self._site = site

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings["SITE"])

    def process_request(self, request: Request) -> None:
        if not request.url.startswith(self._site):
            raise IgnoreRequest(f"{request.url} is on another site")


class BulkPipeline:
    def __init__(self, settings: Settings) -> None:
        # searchbot's transport, because the plain official client refuses OpenSearch.
        self._client = open_client(Connection(settings["CLUSTER"]))
        self._index = settings["INDEX"]
        self._actions: list[dict[str, Any]] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings)

    def process_item(self, item: dict[str, str]) -> dict[str, str]:
        identity = hashlib.sha256(item["url"].encode()).hexdigest()
        self._actions.append({"_index": self._index, "_id": identity, "_source": item})
        if len(self._actions) >= BULK_DOCUMENTS:
            self._flush()
        return item

    def close_spider(self) -> None:
        self._flush()
        self._client.indices.refresh(index=self._index)
        self._client.close()

    def _flush(self) -> None:
        bulk(self._client, self._actions)
        self._actions.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", help="http://host:port/")
    parser.add_argument("cluster", help="the engine's URL")
    parser.add_argument("index")
    parser.add_argument("--follow", default="", help="a pattern that links must match")
    parser.add_argument("--concurrency", type=int, default=16)
    arguments = parser.parse_args()
    site = arguments.site.removesuffix("/") + "/"
    process = CrawlerProcess(
        {
            "SITE": site,
            "CLUSTER": arguments.cluster,
            "INDEX": arguments.index,
            "CONCURRENT_REQUESTS": arguments.concurrency,
            "CONCURRENT_REQUESTS_PER_DOMAIN": arguments.concurrency,
            "DOWNLOADER_MIDDLEWARES": {OwnSiteOnly: 0},
            "ITEM_PIPELINES": {BulkPipeline: 100},
            # A cookie with a domain makes Scrapy download the public suffix list.
            "COOKIES_ENABLED": False,
            "ROBOTSTXT_OBEY": True,
            "LOG_LEVEL": "WARNING",
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
        }
    )
    process.crawl(RecipeSpider, site=site, follow=arguments.follow)
    process.start()


if __name__ == "__main__":
    main()
