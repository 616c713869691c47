"""The sites that a profile may visit."""

import re
from collections.abc import Iterable

from searchbot.rules.urls import resolve, site_of


def parse_host(entry: str) -> str:
    """The site that an entry of `hosts` names, with a leading *. if it covers subdomains."""
    parts = re.fullmatch(r"(https?://)?(\*\.)?([^/*@?#\s]+)/?", entry, re.IGNORECASE)
    url = parts and resolve((parts[1] or ("https://" if parts[3].endswith(":443") else "http://")) + parts[3])
    if not parts or not url:
        raise ValueError('this is not a host. Write blog.abc.com, abc.com:8080 or "*.abc.com"')
    return f"*.{url.split('/')[2]}" if parts[2] else site_of(url)


class Scope:
    def __init__(self, sites: Iterable[str]) -> None:
        self._sites = frozenset(sites)
        self._suffixes = tuple(site[1:] for site in self._sites if site.startswith("*."))

    def __contains__(self, url: str) -> bool:
        site = site_of(url)
        # The dot lets *.abc.com cover www.abc.com, which is the same site as abc.com.
        return site in self._sites or f".{site}".endswith(self._suffixes)
