"""The exclude and require keys, and the file patterns of folders."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import unquote

from searchbot.rules.patterns.pattern import Line, Pattern
from searchbot.rules.urls.addresses import origin_of


class UrlText(NamedTuple):
    """Plain text in a URL, whether or not either of them is percent-encoded."""

    text: str
    line: Line
    at_start: bool
    ignore_case: bool

    def search_url(self, url: str) -> bool:
        if self.at_start:
            url = _from_path(url) if self.text.startswith("/") else _without_scheme(url)
        url, text = unquote(url), unquote(_without_scheme(self.text) if self.at_start else self.text)
        if self.ignore_case:
            url, text = url.lower(), text.lower()
        return url.startswith(text) if self.at_start else text in url


def _from_path(url: str) -> str:
    return url.removeprefix(origin_of(url))


def _without_scheme(url: str) -> str:
    """http, https and a leading www. are the same site, and a host has no letter case."""
    return re.sub(r"(?i)^https?://(?:www\.)?([^/]*)", lambda found: found[1].lower(), url)


UrlTest = UrlText | Pattern


@dataclass(frozen=True)
class UrlConditions:
    """Rejects the URLs that the keys exclude and require leave out."""

    excluded: Sequence[UrlTest] = ()
    required: Sequence[UrlTest] = ()

    def rejection(self, url: str) -> str | None:
        if test := next((test for test in self.excluded if test.search_url(url)), None):
            return f"matches {test.line}"
        if self.required and not any(test.search_url(url) for test in self.required):
            return f"matches nothing of require in {self.required[0].line.place}"
        return None


@dataclass(frozen=True)
class FilePatterns:
    """Shell patterns in any letter case. One without a slash is about a name, one with about the path in the folder."""

    include: Sequence[str]
    exclude: Sequence[str]
    own_folders: tuple[str, ...]
    place: str

    def rejection(self, url: str, root: str) -> str | None:
        if url.startswith(self.own_folders):
            return "the profile's own folder"
        path = unquote(url.removeprefix(root)).lower()
        names = path.rstrip("/").split("/")
        if pattern := next((p for p in self.exclude if _matches(p, path, names)), None):
            return f"matches {pattern} of files.exclude{self.place}"
        if not path.endswith("/") and not any(_matches(pattern, path, names[-1:]) for pattern in self.include):
            return f"matches nothing of files.include{self.place}"
        return None


def _matches(pattern: str, path: str, names: Sequence[str]) -> bool:
    pattern = pattern.lower().replace("\\", "/")
    if "/" not in pattern:
        return any(fnmatchcase(name, pattern) for name in names)
    pattern = pattern.removeprefix("/") + "*" * pattern.endswith("/")
    return fnmatchcase(path, pattern) or fnmatchcase(f"/{path}", pattern)
