"""Whether a URL belongs in the crawl, as far as the URL alone can tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from searchbot.rules.file_types import FileRules
from searchbot.rules.pattern import Line
from searchbot.rules.scope import Scope
from searchbot.rules.traps import MAX_REDIRECTS, find_trap
from searchbot.rules.url_filter import UrlFilter

TRAP = "trap"
OTHER_SITE = "other site"
FILTERED = "filtered"


class Skip(NamedTuple):
    kind: str
    why: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.why}"


class DepthLimit(NamedTuple):
    links: int
    line: Line


@dataclass(frozen=True)
class Admission:
    start_urls: Sequence[str]
    scope: Scope
    url_filter: UrlFilter
    files: FileRules
    depth_limit: DepthLimit | None

    def skip(self, url: str, depth: int, redirects: int = 0) -> Skip | None:
        """Why a URL that the user did not name is left out, if it is."""
        if url not in self.scope:
            return Skip(OTHER_SITE, "not a site of start_urls or hosts in profile.yml")
        if trap := find_trap(url):
            return Skip(TRAP, trap)
        if redirects > MAX_REDIRECTS:
            return Skip(TRAP, f"more than {MAX_REDIRECTS} redirects in a row")
        if rejection := self.url_filter.rejection(url):
            return Skip(FILTERED, rejection)
        if refusal := self.files.refusal_by_url(url):
            return Skip("file type", refusal)
        if self.depth_limit and depth > self.depth_limit.links:
            return Skip("too deep", str(self.depth_limit.line))
        return None
