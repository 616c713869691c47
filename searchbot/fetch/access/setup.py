"""The Scrapy settings that this package needs."""

import ssl
from urllib.request import getproxies

from scrapy.settings import Settings

from searchbot.fetch.access.credentials import read_credentials
from searchbot.fetch.access.tls import context_without_authorities, trust_private_authority
from searchbot.profile.loader import Profile

# Credentials go by origin here, and never come from a URL.
_REPLACED_MIDDLEWARE = (
    "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware",
    "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware",
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware",
)
_SCRAPYS_DECODING = "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware"
MAX_ENCODINGS = 3  # a proxy may compress what the server has compressed already


def check_access(profile: Profile) -> None:
    """Raises ProfileError for what the model alone cannot judge."""
    read_credentials(profile)
    trust_private_authority(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), profile)


def configure_access(settings: Settings, profile: Profile) -> None:
    check_access(profile)
    context_without_authorities(settings)  # a wrong setting is refused before the first request
    options = profile.options
    middleware: dict[str, int | None] = dict.fromkeys((*_REPLACED_MIDDLEWARE, _SCRAPYS_DECODING))
    middleware["searchbot.fetch.access.decoding.DecodingMiddleware"] = 590
    middleware["searchbot.fetch.access.refresh.RefreshMiddleware"] = 588
    settings.set("COMPRESSION_MAX_ENCODINGS", MAX_ENCODINGS, priority="default")
    if options.auth or options.headers or options.cookies:
        middleware["searchbot.fetch.access.middleware.LoginMiddleware"] = (
            585  # sees answers as soon as they are unpacked
        )
    if options.proxy or getproxies().keys() & {"http", "https"}:
        middleware["searchbot.fetch.access.proxy.ProxyMiddleware"] = 750
        settings.set("HTTPPROXY_AUTH_ENCODING", "utf-8", priority="default")
    settings["DOWNLOADER_MIDDLEWARES_BASE"].update(middleware, priority="spider")
    handlers = dict.fromkeys(("http", "https"), "searchbot.fetch.access.handler.HttpHandler")
    settings["DOWNLOAD_HANDLERS_BASE"].update(handlers, priority="spider")
    if options.user_agent:
        settings.set("USER_AGENT", options.user_agent, priority="spider")
