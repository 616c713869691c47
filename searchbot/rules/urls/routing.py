"""index-name-mapping.txt: which index a URL goes to."""

import re
from typing import NamedTuple

from searchbot.rules.patterns.pattern import Line, Pattern, RuleError
from searchbot.rules.patterns.pattern_index import IndexedRules
from searchbot.rules.urls.addresses import host_of

# Elasticsearch allows 255 bytes, and the versioned index behind a name needs room for its suffix.
MAX_NAME_BYTES = 200


class Route(NamedTuple):
    """A rule that sends the URLs that match its pattern to an index."""

    pattern: Pattern
    index_name: str


def index_name_fault(name: str) -> str | None:
    if forbidden := re.search(r'[\s\\/*?"<>|,#:$\x00-\x1f]', name):
        return f"cannot hold {forbidden[0]!r}"
    if name.startswith(("-", "_", "+", ".")):
        return f"cannot start with {name[0]!r}"
    if not 0 < len(name.encode()) <= MAX_NAME_BYTES:
        return f"must have 1 to {MAX_NAME_BYTES} bytes"
    return None


def parse_route(line: Line, *, ignore_case: bool = False) -> Route:
    source, arrow, name = (part.strip() for part in line.text.partition("->"))
    if not arrow:
        raise RuleError(line, "the line has no ->. Write pattern->index_name.")
    name = name.lower()
    if fault := index_name_fault(name):
        raise RuleError(line, f"an index name {fault}. Use letters, digits and _, as in abc_news.")
    if name.startswith("searchbot-"):
        raise RuleError(line, "names that start with searchbot- are kept for profiles' aliases. Choose another.")
    return Route(Pattern.java(source, line, ignore_case=ignore_case), name)


def route(routes: IndexedRules[Route], url: str, default: str | None = None) -> tuple[str, Line | None]:
    """The index, and the line that chose it unless it is the default."""
    for pattern, index in routes.candidates(url):
        if pattern.search_url(url):
            return index, pattern.line
    return default or re.sub(r"[^a-z0-9-]", "_", host_of(url)).strip("_-")[:MAX_NAME_BYTES] or "site", None
