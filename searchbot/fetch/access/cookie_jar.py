"""Cookies by RFC 6265. Python's own jar follows older rules, and drops many that browsers keep."""

import calendar
import math
import re
import time
from contextlib import suppress
from email.utils import parsedate
from typing import NamedTuple
from urllib.parse import urlsplit

_MAX_AGE = re.compile(r"-?[0-9]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_BLANKS = " \t"


class _Key(NamedTuple):
    name: str
    domain: str
    path: str


class _Cookie(NamedTuple):
    value: str
    expiry: float
    is_host_only: bool
    is_secure: bool


class CookieJar:
    """The cookies of one site. As no other site sees them, it needs no list of public suffixes."""

    def __init__(self) -> None:
        self._cookies: dict[_Key, _Cookie] = {}  # the oldest first

    def store(self, header: bytes, url: str) -> None:
        """Takes one Set-Cookie header of the answer from `url`."""
        pair, *written = header.decode("latin-1").split(";")
        name, value = _split(pair)
        if not name or "=" not in pair or _CONTROL.search(pair):
            return
        attributes = [(key.lower(), text) for key, text in map(_split, written)]
        address, last = urlsplit(url), dict(attributes)
        host = address.hostname or ""
        domains = [text.removeprefix(".").strip("[]").lower() for key, text in attributes if key == "domain" and text]
        domain = domains[-1] if domains else ""
        if domain and not _is_in_domain(host, domain):
            return
        if not (path := last.get("path", "")).startswith("/"):
            path = address.path.rpartition("/")[0] or "/"
        key, cookie = (
            _Key(name, domain or host, path),
            _Cookie(value, _expiry(attributes), not domain, "secure" in last),
        )
        self._cookies[key] = cookie
        if cookie.expiry <= time.time():
            del self._cookies[key]

    def pairs_for(self, url: str) -> list[tuple[bytes, bytes]]:
        """Names and values, in the order of a Cookie header."""
        if not self._cookies:
            return []
        address, now = urlsplit(url), time.time()
        host = address.hostname or ""
        found = [
            (key, cookie.value)
            for key, cookie in self._cookies.items()
            if (host == key.domain if cookie.is_host_only else _is_in_domain(host, key.domain))
            and _is_below(address.path or "/", key.path)
            and (address.scheme == "https" or not cookie.is_secure)
            and cookie.expiry > now
        ]
        found.sort(key=lambda entry: -len(entry[0].path))
        return [(key.name.encode("latin-1"), value.encode("latin-1")) for key, value in found]


def _split(pair: str) -> tuple[str, str]:
    name, _, value = pair.partition("=")
    return name.strip(_BLANKS), value.strip(_BLANKS)


def _expiry(attributes: list[tuple[str, str]]) -> float:
    """An attribute that cannot be read is ignored, and its cookie kept."""
    for key, text in reversed(attributes):
        if key == "max-age" and _MAX_AGE.fullmatch(text):
            return time.time() + float(text) if float(text) > 0 else -math.inf
    for key, text in reversed(attributes):
        with suppress(ValueError, OverflowError):
            if key == "expires" and (date := parsedate(text.strip('"'))):
                return calendar.timegm(date)
    return math.inf


def _is_in_domain(host: str, domain: str) -> bool:
    is_address = ":" in host or host.rpartition(".")[2].isdigit()
    return host == domain or (host.endswith(f".{domain}") and not is_address)


def _is_below(path: str, cookie_path: str) -> bool:
    return path == cookie_path or path.startswith(cookie_path if cookie_path.endswith("/") else f"{cookie_path}/")
