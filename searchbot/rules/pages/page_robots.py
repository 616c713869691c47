"""What a page asks of crawlers, in meta tags and the X-Robots-Tag header."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

AGENT = "searchbot"

_AGENT_PREFIX = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:")


class RobotsDirectives(NamedTuple):
    """Whether a page forbids indexing it, and following its links."""

    noindex: bool
    nofollow: bool


def page_wishes(meta: Mapping[str, Sequence[str]], header: str) -> RobotsDirectives:
    """`header` holds one X-Robots-Tag a line."""
    values = [*meta.get("robots", ()), *meta.get(AGENT, ())]
    for line in header.lower().splitlines():
        agent = AGENT
        for part in line.split(","):
            if prefix := _AGENT_PREFIX.match(part):
                agent, part = prefix[1], part[prefix.end() :]
            if agent == AGENT:
                values.append(part)
    # The none of max-image-preview:none is no directive.
    words = set(re.split(r"[\s,;]+", re.sub(r"\s*:\s*", ":", " ".join(values).lower())))
    if "spyignore" in words:
        return RobotsDirectives(noindex=False, nofollow=False)
    return RobotsDirectives(noindex=bool(words & {"noindex", "none"}), nofollow=bool(words & {"nofollow", "none"}))
