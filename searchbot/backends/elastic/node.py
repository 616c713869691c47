"""The official client's HTTP connection, made to honour the proxy variables. Kibana is reached through it too."""

import ipaddress
import logging
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from elastic_transport import NodeConfig, Urllib3HttpNode

from searchbot.backends.connection import basic_token, split_credentials
from searchbot.errors import BackendSetupError


class HttpNode(Urllib3HttpNode):
    """Sends requests to one server, directly or through a proxy. It follows no redirect."""

    def __init__(self, config: NodeConfig) -> None:
        # The transport logs each request, and at DEBUG (Scrapy's default level) each document.
        if (logger := logging.getLogger("elastic_transport")).level == logging.NOTSET:
            logger.setLevel(logging.ERROR)
        super().__init__(config)
        self.pool = _Pool(self.base_url.removesuffix(self.path_prefix), config)  # type: ignore[assignment]


class _Pool:
    """Stands in for the node's own pool, which knows no proxies."""

    def __init__(self, origin: str, config: NodeConfig) -> None:
        self._origin = origin
        options: dict[str, Any] = {
            "ssl_context": config.ssl_context,
            "timeout": config.request_timeout,
            "maxsize": config.connections_per_node,
            "block": True,
        }
        proxy, login = proxy_for(origin) or (None, None)
        headers = {"Proxy-Authorization": f"Basic {basic_token(unquote(login))}"} if login else {}
        self._manager = (
            urllib3.ProxyManager(proxy, proxy_headers=headers, **options) if proxy else urllib3.PoolManager(**options)
        )

    def urlopen(self, method: str, target: str, headers: dict[str, str], **options: Any) -> urllib3.BaseHTTPResponse:
        # For a proxy, urllib3 adds a second Accept header unless it finds one spelled like its own.
        headers = {name.title(): value for name, value in headers.items()}
        return self._manager.urlopen(method, self._origin + target, redirect=False, headers=headers, **options)

    def close(self) -> None:
        self._manager.clear()


def proxy_for(url: str) -> tuple[str, str | None] | None:
    """The proxy's address and its login. To a proxy, loopback is its own machine, so that is reached directly."""
    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    if not proxy or _is_loopback(parts.hostname or "") or proxy_bypass(parts.netloc):
        return None
    address, login = split_credentials(proxy if "://" in proxy else f"http://{proxy}")
    try:
        parsed = urllib3.util.parse_url(address)
    except ValueError:
        parsed = None
    if not (parsed and parsed.host and parsed.scheme in ("http", "https")):
        raise BackendSetupError(
            f"{parts.scheme}_proxy names {address!r}, which is no HTTP proxy. Write it like http://proxy.abc.com:3128, "
            f"or add {parts.hostname} to no_proxy."
        )
    return address, login


def proxy_note(url: str) -> str:
    """For the end of an error message, since the fault may be the proxy's."""
    if not (proxy := proxy_for(url)):
        return ""
    return f" The request went through the proxy {proxy[0]}; to go directly, add {urlsplit(url).hostname} to no_proxy."


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
