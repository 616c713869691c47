"""The part of a title that a site repeats on its pages."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

SEPARATOR = re.compile(r"\s+(?:[-–—·•»«>/~]|--|::)\s+|\s*[|｜]\s*|:\s+")

MIN_PAGES = 3
MIN_SHARE = 0.6
_COUNTED_ENDS = 1000


class SiteName(NamedTuple):
    """Each end includes its separator."""

    start: str = ""
    end: str = ""

    def strip(self, title: str) -> str:
        return title.removeprefix(self.start).removesuffix(self.end) or title


def find_site_name(titles: Iterable[str]) -> SiteName:
    """The longest start and end that most titles share."""
    starts, ends, total = Counter[str](), Counter[str](), 0
    for total, title in enumerate(titles, 1):  # noqa: B007
        for separator in SEPARATOR.finditer(title):
            starts[title[: separator.end()]] += 1
            ends[title[separator.start() :]] += 1
        if len(starts) + len(ends) > 20 * _COUNTED_ENDS:  # only an end that most pages have can matter
            starts, ends = (Counter(dict(counts.most_common(_COUNTED_ENDS))) for counts in (starts, ends))
    enough = max(MIN_PAGES, MIN_SHARE * total)
    start, end = (
        max((text for text in counts if counts[text] >= enough), key=len, default="") for counts in (starts, ends)
    )
    # A site that has its name at the end starts many titles with a section, which is worth keeping.
    return SiteName(end=end) if end else SiteName(start=start)
