"""Which host names the server answers to, and what a browser may do with the answer."""

import re
from ipaddress import IPv6Address, ip_address

from aiohttp import web
from aiohttp.typedefs import Handler

from searchbot.web.problems import ProblemError
from searchbot.web.settings import Settings

_HOST = re.compile(r"(?:\[(?P<address>[\da-f:.]+)\]|(?P<name>[^:]+))(?::\d+)?")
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


class SecurityPolicy:
    """Refuses foreign host names, and adds the security headers to every answer."""

    def __init__(self, settings: Settings, *, on_loopback: bool) -> None:
        self._settings = settings
        self._checks_host = on_loopback or bool(settings.allowed_hosts)

    @web.middleware
    async def check_host(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        host = _host_name(request)
        # Else any site could point a name of its own at this machine, and read the index through a browser here.
        if self._checks_host and not (is_loopback(host) or host in self._settings.allowed_hosts):
            raise ProblemError(403, "This server does not answer to that name. Its owner can add it with --allow-host.")
        return await handler(request)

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
