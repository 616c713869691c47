"""Crawlee's ParselCrawler with trafilatura. It indexes nothing, and prints the URL of each page that it has read."""

import argparse
import asyncio
import re
from urllib.parse import urldefrag, urljoin

import trafilatura
from crawlee import ConcurrencySettings, RequestOptions
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.http_clients import ImpitHttpClient
from crawlee.storage_clients import MemoryStorageClient


async def crawl(site: str, follow: str, concurrency: int) -> None:
    wanted = re.compile(f"(?={re.escape(site)}).*{follow}")
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(),
        # The client would follow a redirect to any host.
        http_client=ImpitHttpClient(follow_redirects=False),
        concurrency_settings=ConcurrencySettings(
            min_concurrency=concurrency, desired_concurrency=concurrency, max_concurrency=concurrency
        ),
        respect_robots_txt_file=True,
        configure_logging=False,
    )

    @crawler.router.default_handler
    async def read_page(context: ParselCrawlingContext) -> None:
        response = context.http_response
        url = urldefrag(context.request.url).url
        if location := response.headers.get("location"):
            if (target := urljoin(url, location)).startswith(site):
                await context.add_requests([target])
        elif "html" in response.headers.get("content-type", ""):
            title = context.selector.css("title::text").get()
            await context.push_data({"url": url, "title": title, "content": trafilatura.extract(await response.read())})
            # "same-domain" would download the public suffix list, and "same-hostname" admits other ports.
            await context.enqueue_links(strategy="same-origin", include=[wanted], transform_request_function=_keyed)
            print(url)

    await crawler.run([site])


def _keyed(request: RequestOptions) -> RequestOptions:
    """Crawlee's own key is in lower case, so it would fetch only one of `Page.html` and `page.html`."""
    return {**request, "unique_key": urldefrag(request["url"]).url}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", help="http://host:port/")
    parser.add_argument("--follow", default="", help="a pattern that links must match")
    parser.add_argument("--concurrency", type=int, default=16)
    arguments = parser.parse_args()
    asyncio.run(crawl(arguments.site.removesuffix("/") + "/", arguments.follow, arguments.concurrency))


if __name__ == "__main__":
    main()
