"""Names the shape of URL that fills the queue, with the line that would keep it out."""

from collections import Counter
from collections.abc import Sequence
from posixpath import commonpath, dirname
from typing import NamedTuple

from searchbot.ledger import Ledger
from searchbot.ledger.yields import Yields
from searchbot.profile.files import FILTER_FILE
from searchbot.rules.urls.shapes import escaped, split

MANY_URLS = 300

_SAMPLE = 5000
_SMALLEST_SHARE = 0.4


class Explosion(NamedTuple):
    """A shape that most waiting URLs have."""

    shape: str
    percent: int
    filter_line: str

    @property
    def advice(self) -> str:
        return f"To leave them out, make this the first line of {FILTER_FILE}: {self.filter_line}"


def find_explosion(ledger: Ledger) -> Explosion | None:
    return explosion_among(Yields(ledger.database).newest_waiting(_SAMPLE))


def explosion_among(urls: Sequence[str]) -> Explosion | None:
    """Only queries multiply. Plain paths, and one path with one parameter, are most likely the site's pages."""
    parts = [split(url) for url in urls if "?" in url]
    enough = max(MANY_URLS, _SMALLEST_SHARE * len(urls))
    for address, count in Counter(origin + path for origin, path, query in parts if "&" in query).most_common(1):
        if count >= enough:
            return Explosion(f"{address}?*&*", 100 * count // len(urls), rf"-^{escaped(address)}\?.*&")
    paths: dict[tuple[str, str], list[str]] = {}
    for origin, path, query in parts:
        for name in {part.partition("=")[0] for part in query.split("&") if "=" in part}:
            paths.setdefault((origin, name), []).append(path)
    for (origin, name), found in sorted(paths.items(), key=lambda item: (-len(item[1]), item[0])):
        if len(found) >= enough and len(set(found)) > 1:
            folder = f"{origin}{commonpath(map(dirname, found)).rstrip('/')}/"
            line = f"-^{escaped(folder)}.*[?&]{escaped(name)}="
            return Explosion(f"{folder}*?{name}=*", 100 * len(found) // len(urls), line)
    return None
