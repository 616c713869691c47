"""The link that a search result shows. It is never a document's identity."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from searchbot.rules.pages.categories import fill_groups
from searchbot.rules.patterns.pattern import Line, Pattern
from searchbot.rules.urls.addresses import resolve

REBASE_TAG = "phd-spy-rebase"


class Rewrite(NamedTuple):
    """A rule of url_rewrites, which replaces a part of the link that a result shows."""

    old: str | Pattern  # a prefix, or a pattern
    new: str
    line: Line


def rewrite_steps(rewrites: Sequence[Rewrite], url: str) -> Iterator[tuple[str, Line]]:
    """Each rewrite works on the result of those before it."""
    for old, new, line in rewrites:
        if isinstance(old, str):
            if url.startswith(old):
                yield (url := new + url.removeprefix(old)), line
        elif match := old.search(url):
            yield (url := url[: match.start()] + fill_groups(new, match) + url[match.end() :]), line


def rebase(tag: str, url: str, root: str, is_allowed: Callable[[str], bool]) -> str | None:
    """The link that "base,filename,target" asks for. The file name is the page's path below `root`."""
    base, filename, *_ = (part.strip() for part in f"{tag},".split(","))
    path, mark, query = url.removeprefix(root).partition("?")
    if filename in ("", "+", "-"):
        filename = (path.rpartition("/")[2] if filename == "-" else path) + mark + query
    folder = resolve(base.rstrip("/") + "/", url) if base else root
    link = folder and resolve(f"./{filename}", folder)
    return link if link and is_allowed(link) else None
