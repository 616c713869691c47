"""The sites and folders that a profile may visit."""

import re
from collections.abc import Iterable

from searchbot.rules.urls.addresses import is_file, origin_of, resolve, site_of


def parse_host(entry: str) -> str:
    """The site that an entry of `hosts` names, with a leading *. if it covers subdomains."""
    parts = re.fullmatch(r"(https?://)?(\*\.)?([^/*@?#\s]+)/?", entry, re.IGNORECASE)
    url = parts and resolve((parts[1] or ("https://" if parts[3].endswith(":443") else "http://")) + parts[3])
    if not parts or not url:
        raise ValueError('this is not a host. Write blog.abc.com, abc.com:8080 or "*.abc.com"')
    return f"*.{url.split('/')[2]}" if parts[2] else site_of(url)


class Scope:
    """It grows while lists on the web are read."""

    def __init__(self, hosts: Iterable[str]) -> None:
        self._sites = set(hosts)
        self._suffixes = tuple(site[1:] for site in self._sites if site.startswith("*."))
        self._single_page_sites: set[str] = set()
        self._folders: dict[str, bool] = {}  # whether every file in it is wanted, or only linked ones

    def add(self, start_url: str, *, single: bool = False) -> None:
        if not is_file(start_url):
            (self._single_page_sites if single else self._sites).add(site_of(start_url))
        elif not single:
            folder = start_url[: start_url.rindex("/") + 1]
            self._folders[folder] = self._folders.get(folder) or folder == start_url

    def __contains__(self, url: str) -> bool:
        if is_file(url):
            return any(map(url.startswith, self._folders))
        site = site_of(url)
        # The dot lets *.abc.com cover www.abc.com, which is the same site as abc.com.
        return site in self._sites or f".{site}".endswith(self._suffixes)

    def has_single_pages(self, url: str) -> bool:
        return site_of(url) in self._single_page_sites

    def lists(self, folder_url: str) -> bool:
        return any(whole and folder_url.startswith(folder) for folder, whole in self._folders.items())

    def root_of(self, url: str) -> str:
        """The site's root, or the nearest start folder."""
        if not is_file(url):
            return f"{origin_of(url)}/"
        return max(filter(url.startswith, self._folders), key=len, default=url[: url.rindex("/") + 1])
