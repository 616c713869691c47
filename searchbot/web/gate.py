"""Who may ask what, and what a browser may do with the answer."""

import re
from ipaddress import IPv6Address, ip_address

from aiohttp import HttpVersion11, web
from aiohttp.typedefs import Handler

from searchbot.web.problems import ProblemError
from searchbot.web.settings import Settings

_HOST = re.compile(r"(?:\[(?P<address>[\da-f:.]+)\]|(?P<name>[^:]+))(?::\d+)?")
_PROXY_HEADER = re.compile(r"forwarded|via|x-forwarded-.*|x-original-.*|.*-ip", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
        "font-src 'self' data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # the address holds the query
    "X-Content-Type-Options": "nosniff",
    "Server": "searchbot",
}


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return (address.ipv4_mapped or address if isinstance(address, IPv6Address) else address).is_loopback


class Gate:
    def __init__(self, settings: Settings, *, on_loopback: bool) -> None:
        self._settings = settings
        self._checks_host = on_loopback or bool(settings.allowed_hosts)

    @web.middleware
    async def admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        host = _host_name(request)
        # Else any site could point a name of its own at this machine, and read the index through a browser here.
        if self._checks_host and not (is_loopback(host) or host in self._settings.allowed_hosts):
            raise ProblemError(403, "This server does not answer to that name. Its owner can add it with --allow-host.")
        if request.path.startswith("/owner") and not self.is_owner(request):
            raise ProblemError(403, "The owner's view opens only on the server's own machine, and not through a proxy.")
        return await handler(request)

    def is_owner(self, request: web.Request) -> bool:
        # A proxy on this machine connects from loopback too. Many an nginx adds no header, but speaks HTTP/1.0.
        proxied = request.version < HttpVersion11 or any(map(_PROXY_HEADER.fullmatch, request.headers))
        local = is_loopback(request.remote or "") and is_loopback(_host_name(request))
        return self._settings.owner_view and local and not proxied

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        if self._settings.allowed_origins and request.path.startswith("/api/"):
            response.headers["Vary"] = "Origin"
            if (origin := request.headers.get("Origin", "")) in self._settings.allowed_origins:
                response.headers["Access-Control-Allow-Origin"] = origin


def _host_name(request: web.Request) -> str:
    host = _HOST.fullmatch(request.headers.get("Host", "").lower())
    return (host["address"] or host["name"]) if host else ""
