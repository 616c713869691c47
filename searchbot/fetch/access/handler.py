"""HTTP downloads: Scrapy's aiohttp handler with the profile's authorities and a guard on private addresses."""

import asyncio
import socket
import ssl
from contextvars import ContextVar
from typing import Any
from urllib.parse import urlsplit

import aiohttp
from aiohttp import http_writer
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadConnectionRefusedError, DownloadFailedError
from scrapy.http import Response

from searchbot.fetch.access.addresses import is_private, leads_to_private
from searchbot.fetch.access.credentials import read_credentials
from searchbot.fetch.access.failures import with_named_cause
from searchbot.fetch.access.tls import verifying_context
from searchbot.fetch.context import context_of
from searchbot.fetch.responses import FetchError
from searchbot.fetch.scheduling.site import SITE, Site, TooEarlyError
from searchbot.fetch.scrapy_compat import aiohttp_connector_class, aiohttp_handler_class
from searchbot.rules.pages.header_text import original_bytes
from searchbot.rules.urls.addresses import origin_of

MAX_HEADER_BYTES = 65_536  # real Content-Security-Policy headers outgrow aiohttp's 8 KB
MAX_HEADERS = 512
PRIVATE_ADDRESS = "a private address that the profile does not name (add the site to hosts to allow it)"

# The addresses that were denied to the current download; None if it may go anywhere.
_denied = ContextVar[list[str] | None]("denied", default=None)
_site = ContextVar[Site | None]("site", default=None)

# aiohttp writes headers as UTF-8 and has no hook for other bytes, but an ETag or a cookie must go back as it came.
_serialize_as_utf8 = http_writer._serialize_headers
http_writer._serialize_headers = lambda status_line, headers: original_bytes(_serialize_as_utf8(status_line, headers))


def _guarded_socket(target: aiohttp.AddrInfoType) -> socket.socket:
    """Sees the very address that is about to be connected to, so no later lookup can change it."""
    family, kind, protocol, _, (address, *_) = target
    if (denied := _denied.get()) is not None and is_private(str(address)):
        denied.append(str(address))
        raise PermissionError
    return socket.socket(family, kind, protocol)


class _Connector(aiohttp_connector_class()):  # type: ignore[misc]
    async def connect(self, *args: Any, **kwargs: Any) -> aiohttp.connector.Connection:
        """Nothing else runs between this and the request's first byte."""
        connection: aiohttp.connector.Connection = await super().connect(*args, **kwargs)
        if site := _site.get():
            _site.set(None)  # aiohttp connects again if the server had closed an idle connection
            try:
                site.let_request_out()
            except TooEarlyError:
                connection.release()
                raise
        return connection


class _ClientRequest(aiohttp.ClientRequest):
    def update_body_from_data(self, body: Any, *args: Any, **kwargs: Any) -> None:
        """Scrapy's empty body would give each GET a Content-Length, which some firewalls refuse."""
        super().update_body_from_data(body or None, *args, **kwargs)


class HttpHandler(aiohttp_handler_class()):  # type: ignore[misc]
    """Downloads http and https URLs. It verifies certificates, and refuses private addresses that are not named."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._profile = context_of(crawler).profile
        self._login_origins = {origin for entry in read_credentials(self._profile).values() for origin in entry.origins}
        # It trusts nobody until the first TLS request, since the authorities take a while to load.
        self.use_tls_context(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
        self._has_authorities = False
        connector = _Connector(
            resolver=aiohttp.ThreadedResolver(),  # c-ares would miss names that only a VPN or mDNS knows
            ttl_dns_cache=300,
            socket_factory=_guarded_socket,
            **self.connector_options(),
        )
        self.open_session(
            connector=connector,
            request_class=_ClientRequest,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
        )

    async def download_request(self, request: Request) -> Response:
        uses_tls = request.url.startswith("https:") or str(request.meta.get("proxy")).startswith("https:")
        if uses_tls and not self._has_authorities:
            self.use_tls_context(verifying_context(self._profile, self.crawler.settings))
            self._has_authorities = True
        denied: list[str] = []
        guarded = not (self._profile.names_host(request.url) or origin_of(request.url) in self._login_origins)
        if request.meta.get("proxy"):
            if guarded and await asyncio.to_thread(leads_to_private, urlsplit(request.url).hostname or ""):
                raise FetchError(PRIVATE_ADDRESS)
            guarded = False  # the socket leads to the proxy, which looks names up itself
            if login := request.headers.get("Proxy-Authorization"):
                request.meta["proxy_headers"] = {**request.meta.get("proxy_headers", {}), "Proxy-Authorization": login}
        before = _denied.set(denied if guarded else None)
        _site.set(site := request.meta.pop(SITE, None))
        try:
            response: Response = await super().download_request(request)
        except (DownloadConnectionRefusedError, DownloadFailedError) as error:
            raise (FetchError(PRIVATE_ADDRESS) if denied else with_named_cause(error)) from None
        finally:
            _denied.reset(before)
        if site:
            site.heed(response)  # before Scrapy sends the next request that waits in its slot
        return response
