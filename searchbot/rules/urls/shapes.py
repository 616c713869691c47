"""The shapes of a URL: what it has in common with others that a site makes from one pattern.

A URL has several. Those of /w?title=Tides&action=history are its path, each parameter's name, and each name with its
value. Any of them may be the one that tells useless addresses from pages, so a crawl keeps count of all.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

from searchbot.rules.urls.addresses import origin_of, path_of
from searchbot.rules.urls.endless_series import differ_only_in_numbers

_PAGER = re.compile(
    r"[?&](?:p|pg|paged?|page_?(?:no|num|number)|seite|pagina|offset|start|from|skip)=\d+(?=&|$)", re.IGNORECASE
)

_MAX_PARAMETERS = 12
_VARIANT = re.compile(r"[?&](?:l|hl|lng|lang|language|locale|sprache|version|tab|section|part)=", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_SPECIAL = re.compile(r"[\\.^$*+?()\[\]{}|]")


class Shape(NamedTuple):
    """The URLs of one origin that have this many parameters, and one trait in common."""

    origin: str
    parameters: int
    name: str  # of a parameter, or one of the three below
    value: str | None = None  # None is any

    @property
    def is_value(self) -> bool:
        return self.value is not None and self.name not in (PATH, FOLDER, LAST_SEGMENT)

    def __str__(self) -> str:
        if self.name == FOLDER:
            return f"{self.origin}{self.value}/*"
        if self.name == LAST_SEGMENT:
            return f"{self.origin}/*/{self.value}"
        if self.name == PATH:
            return f"{self.origin}{self.value}?{'&'.join('*' * self.parameters)}"
        return f"{self.origin}/*?{self.name}={'*' if self.value is None else self.value}{'&*' * (self.parameters - 1)}"


PATH, FOLDER, LAST_SEGMENT = "&path", "&folder", "&last"  # no parameter has such a name


def shapes_of(url: str) -> list[Shape]:
    """The widest come first."""
    origin, path, query = split(url)
    if not query:
        folder, _, last = path.rstrip("/").rpartition("/")
        return [Shape(origin, 0, FOLDER, folder), Shape(origin, 0, LAST_SEGMENT, last)] if folder else []
    pairs = [part.partition("=")[::2] for part in query.split("&")[:_MAX_PARAMETERS]]
    count = len(pairs)
    names = [Shape(origin, count, name) for name in dict(pairs)]
    return [Shape(origin, count, PATH, path), *names, *(Shape(origin, count, *pair) for pair in dict.fromkeys(pairs))]


def split(url: str) -> tuple[str, str, str]:
    """Origin, path and query."""
    return origin_of(url), path_of(url), url.partition("?")[2]


def is_judged_by(shape: Shape, url: str, parent: str) -> bool:
    """Whether a link has the form of those that a site adds to each page, and may be judged by this shape of it.

    The next page of a pager never has it, since all later ones depend on it. A plain path, or one with a single
    parameter, is how real pages look. It must repeat the page's own address, as /tides/edit or /edit?page=tides do.
    """
    if not shape.parameters:
        folder, _, last = url.rstrip("/").rpartition("/")
        parent = parent.rstrip("/")
        return folder == parent if shape.name == LAST_SEGMENT else last == parent.rpartition("/")[2]
    if _PAGER.search(url) and _without_pager(url) == _without_pager(parent):
        return False
    if shape.parameters > 1:
        return True
    if differ_only_in_numbers(url, parent):
        return False
    words = _words(url.partition("=")[2])
    return shape.is_value or path_of(url) == path_of(parent) or bool(words and words <= _words(parent))


def may_be_variant(url: str) -> bool:
    """Whether it may be one of a set of mirrors, translations or versions, of which any one may have its own text."""
    return "?" not in url or bool(_VARIANT.search(url))


def _without_pager(url: str) -> set[str]:
    return set(re.split("[?&]", _PAGER.sub("", url)))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(unquote(text).lower()))


def escaped(text: str) -> str:
    """As a pattern of the URL filter."""
    return _SPECIAL.sub(r"\\\g<0>", text)
