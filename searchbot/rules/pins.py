"""A line of pinned-results.txt: the searches, and the page that comes first for them."""

import re
from typing import NamedTuple

from searchbot.rules.patterns.pattern import Line, RuleError

_SIDES = re.compile(r"(?P<searches>(?:\\.|[^\\])*?)->(?P<page>.*)", re.DOTALL)
_SEARCH = re.compile(r"(?:\\.|[^,;\t\\])+", re.DOTALL)
_FORM = "Write the searches and then the page, as in: vpn, work from home->/it/vpn.html"


class Pin(NamedTuple):
    """A page that comes first for some searches."""

    searches: tuple[str, ...]
    url: str  # as a crawl knows the page, unless the line has the link that its result shows
    links: tuple[str, ...]  # what its result may link to, the likeliest first
    line: Line


def parse_pin(line: Line) -> tuple[tuple[str, ...], str]:
    """The searches, and the page as it is written."""
    if not (sides := _SIDES.fullmatch(line.text)):
        raise RuleError(line, f"the line has no ->. {_FORM}")
    written = (re.sub(r"\\(.)", r"\1", search).split() for search in _SEARCH.findall(sides["searches"]))
    searches, page = tuple(" ".join(words) for words in written if words), sides["page"].strip()
    if not (searches and page):
        raise RuleError(line, f"the line names no {'page' if searches else 'search'}. {_FORM}")
    if "->" in page or re.search(r"\s/|[,;\s]https?:", page, re.IGNORECASE):
        raise RuleError(line, "the line names several pages. Give each a line of its own.")
    for search in searches:
        if not any(map(str.isalnum, search)):
            raise RuleError(line, f"{search!r} has no letter or digit, so it cannot be searched for. Remove it.")
    return searches, page
