"""Addresses that a site makes up without end."""

import re

from searchbot.rules.urls.addresses import path_of

MAX_URL_LENGTH = 2048
MAX_PATH_REPEATS = 3
MAX_PARAMETER_REPEATS = 10
MAX_REDIRECTS = 10

_ESCAPED_THRICE = re.compile(r"%252525|(?:&amp(?:;|%3B)(?:amp(?:;|%3B)){2})", re.IGNORECASE)


def find_trap(url: str) -> str | None:
    if len(url) > MAX_URL_LENGTH:
        return f"the URL is longer than {MAX_URL_LENGTH} characters"
    if _ESCAPED_THRICE.search(url):
        return "the URL is escaped again and again"
    # Numbers repeat in honest paths such as /2011/11/11/11/.
    segments = [segment for segment in path_of(url).split("/")[1:-1] if not segment.isdigit()]
    if _most_repeats(segments) > MAX_PATH_REPEATS:
        return "the path repeats itself"
    if _most_repeats([part.partition("=")[0] for part in re.split("[?&]", url)]) > MAX_PARAMETER_REPEATS:
        return "the query repeats itself"
    return None


def _most_repeats(parts: list[str]) -> int:
    return max(map(parts.count, parts), default=0)
