"""Every use of a name that Scrapy or scrapy-playwright keeps private or does not document.

Look here first after an upgrade of either. aiohttp and Playwright are slow to import, so only the functions that need
them import them.
"""

import ssl
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.commands import BaseRunSpiderCommand
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

# Only these find and read scrapy.cfg exactly as the scrapy command does.
from scrapy.utils.conf import closest_scrapy_cfg as closest_scrapy_cfg
from scrapy.utils.conf import get_config as get_config
from scrapy.utils.conf import init_env as init_env
from twisted.internet.defer import Deferred

from searchbot.rules.pages.header_text import header_text

if TYPE_CHECKING:
    import aiohttp


def wake_engine(crawler: Crawler) -> None:
    """Tells the engine that the scheduler has work again. There is no public way, and it looks only every 5 s."""
    if crawler.engine.running and (slot := crawler.engine._slot):
        slot.nextcall.schedule()


class ReplacementDownloader(Downloader):
    """Shows a subclass each request that a middleware returns, with the one that it replaces.

    No middleware sees such a request on its way out, and the scheduler is not told what it replaces.
    """

    def fetch(self, request: Request, *args: Any, **kwargs: Any) -> Deferred[Response | Request]:
        def hand_on(result: Response | Request) -> Response | Request:
            return self.adapt_replacement(result, request) if isinstance(result, Request) else result

        return super().fetch(request, *args, **kwargs).addCallback(hand_on)

    def adapt_replacement(self, request: Request, replaced: Request) -> Request:
        return request


def requests_in_scraper(crawler: Crawler) -> Collection[Request]:
    """The requests whose responses are in callbacks or pipelines. No signal says when a request leaves those."""
    slot = crawler.engine.scraper.slot
    return slot.active if slot else ()


async def send_through_pipelines(crawler: Crawler, item: object) -> None:
    """Returns when the pipelines are done with the item. Items from `Spider.start` give no such notice."""
    await crawler.engine.scraper.start_itemproc_async(item, response=None)


def set_request_url(request: Request, url: str) -> None:
    """Changes the URL in place. A new request would go back to the scheduler, and through all middlewares again."""
    request._set_url(url)


def create_crawler(command: BaseRunSpiderCommand, spider_name: str) -> Crawler:
    """Unlike the public `create_crawler`, it warns if `-o` is given while the feed exporter is switched off."""
    return command._create_crawler(spider_name)


def browser_provider(settings: BaseSettings) -> tuple[Any, dict[str, Any]]:
    """scrapy-playwright's launcher of a local browser, and its launch options, which may still be changed.

    The public way is its download handler, but with that the browser fetches pages past the crawl's rules and logins.
    """
    from scrapy_playwright.handler import Config  # type: ignore[import-untyped]
    from scrapy_playwright.provider import PlaywrightBrowserProvider  # type: ignore[import-untyped]

    config = Config.from_settings(settings)
    config.cdp_url = config.connect_url = None  # a remote browser would have a network of its own
    return PlaywrightBrowserProvider(config), config.launch_options


def aiohttp_connector_class() -> type["aiohttp.TCPConnector"]:
    """Unlike aiohttp's own connector, Scrapy's counts idle connections toward the limit, so sockets never run out."""
    from scrapy.core.downloader.handlers._aiohttp import _TCPConnector

    return _TCPConnector


def aiohttp_handler_class() -> type:
    """Scrapy's aiohttp download handler, as a base class whose subclass sets up the connections.

    Scrapy's default handler, on Twisted, is slower. Neither has a public way to check an address before connecting.
    """
    import aiohttp
    from scrapy.core.downloader.handlers import _aiohttp
    from scrapy.core.downloader.handlers._base_streaming import BaseStreamingDownloadHandler

    class AiohttpHandler(_aiohttp.AiohttpDownloadHandler):
        experimental = False  # or Scrapy warns at each start

        def __init__(self, crawler: Crawler) -> None:
            # The parent's constructor builds a session that takes neither a socket factory nor a resolver.
            BaseStreamingDownloadHandler.__init__(self, crawler)
            self._resolver = None

        def connector_options(self) -> dict[str, Any]:
            """The arguments for a connector that follow from Scrapy's settings."""
            return {
                "local_addr": self._bind_address,
                "limit": self._pool_size_total,
                "keepalive_timeout": self._keepalive_timeout or None,
                "force_close": not self._keepalive_timeout,
            }

        def open_session(self, **options: Any) -> None:
            """Scrapy's middlewares see to cookies, compression and headers, so the session must not."""
            self._session = aiohttp.ClientSession(
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                response_class=_aiohttp._ClientResponse,
                skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
                **options,
            )

        def use_tls_context(self, context: ssl.SSLContext) -> None:
            """No setting names a certificate authority."""
            self._ssl_context = context

        def _extract_proxy_url_with_creds(self, request: Request) -> str | None:
            """Leaves the login out, since in the URL it would show in errors, and break on a slash."""
            return self._extract_proxy(request)[0]

        def _utf8_request_headers(self, request: Request) -> list[tuple[str, str]]:
            """Scrapy replaces bytes that are not UTF-8, but an ETag or a cookie must go back as it came."""
            headers = self._request_headers(request)
            return [(name.decode(), header_text(value)) for name, values in headers.items() for value in values]

    return AiohttpHandler
