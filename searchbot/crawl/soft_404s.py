"""Finds the page that a site shows with status 200 for any address, among pages that are new to the index.

When an indexed page turns into that page, the guard decides.
"""

import asyncio
import re
from dataclasses import replace
from urllib.parse import unquote

from searchbot.crawl.recorder import Recorder
from searchbot.extract.result import Extracted
from searchbot.indexing.guard.answers import SOFT_404
from searchbot.indexing.guard.probes import Prober, SiteProbes
from searchbot.ledger import Ledger
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.profile.loader import Profile
from searchbot.rules.pages.likeness import Sketch, Text
from searchbot.rules.urls.addresses import origin_of, path_of, route_of
from searchbot.rules.urls.roles import Role

SUSPICIOUS_PATHS = 3  # with one text

_MAX_LENGTH = 3000  # characters
_MAX_REMEMBERED = 10_000
_NOT_FOUND = re.compile(
    r"\b404\b|not found|nicht gefunden|introuvable|non trouvée|no encontrada|non trovata|niet gevonden|não encontrada",
    re.IGNORECASE,
)
_INDEX_FILE = re.compile(r"/(?:(?:index|default)\.\w+)?$", re.IGNORECASE)
_TOP_FOLDER = re.compile(r"^/[^/\d]+/(?=.)")
_LONG_NUMBER = re.compile(r"\b(?=[a-f-]*\d)[\da-f:-]{8,}\b")  # a request's id, or the time


class Soft404s:
    """Asks a site for an address that cannot exist, once a page says "not found" or several paths give one text."""

    def __init__(self, ledger: Ledger, profile: Profile, prober: Prober, recorder: Recorder) -> None:
        self._ledger = ledger
        self._profile = profile
        self._prober = prober
        self._recorder = recorder
        self._seen: dict[int, dict[str, int]] = {}  # for the hash of a text, the id of the URL at each path
        self._probes: dict[str, SiteProbes] = {}
        self._one_at_a_time = asyncio.Lock()

    async def drops(self, record: UrlRecord, page: Extracted) -> bool:
        """If so, the page is recorded as broken, and so are those that came before it with the same text."""
        if record.role != Role.PAGE or not record.depth or len(page.content) > _MAX_LENGTH:
            return False
        if not (page.content and record.url.startswith("http")) or _is_home(record.url):
            return False
        if len(self._seen) > _MAX_REMEMBERED:
            self._seen.clear()
        text = Text(page.title, page.content)
        paths = self._seen.setdefault(hash((record.site, _without_address(record.url, text))), {})
        if len(paths) < SUSPICIOUS_PATHS - 1 and not _NOT_FOUND.search(f"{page.title} {page.content[:40]}"):
            paths[path_of(record.url)] = record.id
            return False
        sketch = Sketch.of(record.url, text)
        if not await self._is_missing_page(record, sketch):
            return False
        for other in filter(None, map(self._ledger.urls.get, list(paths.values()))):
            if other.outcome == Outcome.PAGE and other.id != record.id and await self._is_missing_page(other, sketch):
                self._recorder.record(other, Outcome.BROKEN, SOFT_404)
        self._recorder.record(record, Outcome.BROKEN, SOFT_404)
        return True

    async def _is_missing_page(self, record: UrlRecord, sketch: Sketch) -> bool:
        """It asks only at the root and in the top folder. Below /questions/12/, any address may give that question."""
        if (probes := self._probes.get(record.site)) is None:
            probes = self._probes[record.site] = SiteProbes(self._ledger, self._profile, record.site, self._prober)
        async with self._one_at_a_time:
            for url in _moved_to_top(record.url):
                missing = await probes.missing_page(replace(record, url=url))
                if missing and missing.sketch and missing.sketch.is_like(sketch):
                    return True
        return False


def _moved_to_top(url: str) -> list[str]:
    """The address with its last name at the root, and in its top folder."""
    if route_of(url):
        return [url]
    path = path_of(url)
    name = path[path.rstrip("/").rfind("/") + 1 :]
    return [f"{origin_of(url)}{folder}{name}" for folder in ("/", *_TOP_FOLDER.findall(path))]


def _is_home(url: str) -> bool:
    """Some sites show their home page for any address."""
    return bool(_INDEX_FILE.fullmatch(path_of(url)))


def _without_address(url: str, text: Text) -> str:
    path = path_of(url)
    return _LONG_NUMBER.sub("", f"{text.title}\n{text.content}".replace(path, "").replace(unquote(path), ""))
