"""The part of a title that a site repeats on its pages."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

SEPARATOR = re.compile(r"\s+(?:[-–—·•»«>/~]|--|::)\s+|\s*[|｜]\s*|:\s+")

MIN_PAGES = 3
MIN_SHARE = 0.6

_BRACKETED_END = re.compile(r" (\[[^\[\]]+\]|\([^()]+\))$")


class SiteName(NamedTuple):
    """Each end includes its separator."""

    start: str = ""
    end: str = ""

    def strip(self, title: str) -> str:
        return title.removeprefix(self.start).removesuffix(self.end) or title

    def is_in(self, text: str) -> bool:
        return bool(name := self._bare()) and name in text

    def is_all_of(self, title: str) -> bool:
        return bool(title) and title in self.start + self.end and title == self._bare()

    def _bare(self) -> str:
        return SEPARATOR.sub("", self.start + self.end).strip(" []()")


def find_site_name(titles: Collection[str]) -> SiteName:
    """The longest start and end that most titles share."""
    starts, ends = Counter[str](), Counter[str]()
    for title in titles:
        for separator in SEPARATOR.finditer(title):
            starts[title[: separator.end()]] += 1
            ends[title[separator.start() :]] += 1
        if bracketed := _BRACKETED_END.search(title):
            ends[bracketed[0]] += 1
    enough = max(MIN_PAGES, MIN_SHARE * len(titles))
    start, end = (
        max((text for text in counts if counts[text] >= enough), key=len, default="") for counts in (starts, ends)
    )
    # A site that has its name at the end starts many titles with a section, which is worth keeping.
    return SiteName(end=end) if end else SiteName(start=start)
