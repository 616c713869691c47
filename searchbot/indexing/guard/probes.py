"""The guard's own questions to a site. Their answers are evidence only, and are never stored."""

import os
from dataclasses import replace
from typing import Protocol
from urllib.parse import urljoin

from searchbot.indexing.guard.answers import Answer, Reply, indexed_text
from searchbot.ledger import Ledger
from searchbot.ledger.urls import UrlRecord
from searchbot.profile.loader import Profile
from searchbot.rules.pages.likeness import Sketch, Text
from searchbot.rules.urls.addresses import origin_of, path_of, route_of, sibling_of, site_of
from searchbot.rules.urls.traps import MAX_REDIRECTS

MAX_QUESTIONS = 30  # to one site in one run, about addresses that cannot exist and about suspect pages
MAX_START_PAGES = 3
MAX_PAGES_TRIED_WITHOUT_LOGIN = 100

MISSING_PAGE = "searchbot-no-such-page"


class Prober(Protocol):
    """Fetches one URL politely."""

    @property
    def is_running(self) -> bool: ...

    async def ask(self, record: UrlRecord, *, anonymously: bool = False) -> Reply | None:
        """None if the site gives no usable answer."""

    def login_for(self, url: str) -> str | None:
        """The place in the profile of the login that the URL is asked for with."""


def login_witness_fact(origin: str) -> str:
    return f"{origin} needs the login for"


def needless_login_fact(origin: str) -> str:
    return f"{origin} needs the login for no page"


class SiteProbes:
    """Asks one site each question once."""

    def __init__(self, ledger: Ledger, profile: Profile, site: str, prober: Prober) -> None:
        self.prober = prober
        self._ledger = ledger
        self._profile = profile
        self._site = site
        self._answers: dict[tuple[str, bool], Answer | None] = {}
        self._questions = 0
        self._missing_name = f"{MISSING_PAGE}-{os.urandom(4).hex()}"
        self._login_works: dict[str, bool] = {}

    async def page(self, record: UrlRecord, *, anonymously: bool = False) -> Answer | None:
        if (key := (record.url, anonymously)) not in self._answers:
            reply = await self.prober.ask(record, anonymously=anonymously)
            self._answers[key] = reply and Answer.of(record.url, reply, indexed_text(self._ledger, record.id))
        return self._answers[key]

    async def again(self, record: UrlRecord, *, anonymously: bool = False) -> Answer | None:
        return await self.page(record, anonymously=anonymously) if self._may_ask(record.url, anonymously) else None

    async def missing_page(self, beside: UrlRecord, *, at_root: bool = False) -> Answer | None:
        """The answer for an address that cannot exist. A server picks its handler by folder and ending."""
        ending = "" if at_root else _ending(path_of(beside.url))
        folder = "/" if at_root else "../" if ending == "/" else "./"
        url = urljoin(beside.url, f"{folder}{self._missing_name}{ending}")
        if route_of(beside.url):  # the app answers for a route, and not the server
            url = sibling_of(beside.url, self._missing_name)
        return await self.again(replace(beside, id=0, url=url))

    def start_pages(self) -> list[UrlRecord]:
        """The indexed pages that the site's start URLs led to."""
        starts = self._profile.admission.starts.items()
        urls = [url for url, start in starts if start.is_start_url and site_of(url) == self._site]
        records = filter(None, map(self._end_of_redirects, urls[:MAX_START_PAGES]))
        return [record for record in records if record.site == self._site and self._ledger.pages.get(record.id)]

    def is_start_page(self, sketch: Sketch) -> bool:
        """Whether a text is that of a start page, as it was indexed or as it is now."""
        for record in self.start_pages():
            old, now = indexed_text(self._ledger, record.id), self._answers.get((record.url, False))
            if sketch.is_like(now.sketch if now and now.sketch else Sketch.of(record.url, old or Text("", ""))):
                return True
        return False

    def is_login_needless(self, url: str) -> bool:
        """The owner let changes through that were held for the login, and no page was ever seen to need it."""
        origin, fact = origin_of(url), self._ledger.runs.fact
        return bool(fact(needless_login_fact(origin))) and not fact(login_witness_fact(origin))

    async def login_works(self, url: str) -> bool:
        """It does if it opens a page that is closed without it."""
        if (origin := origin_of(url)) not in self._login_works:
            witness = await self._find_login_witness(origin)
            self._login_works[origin] = witness is not None
            if witness:
                self._ledger.runs.set_fact(login_witness_fact(origin), witness.url)
        return self._login_works[origin]

    async def _find_login_witness(self, origin: str) -> UrlRecord | None:
        urls = self._ledger.urls
        known = urls.find(self._ledger.runs.fact(login_witness_fact(origin)) or "")
        sample = map(urls.get, self._ledger.suspects.sample(self._site, MAX_PAGES_TRIED_WITHOUT_LOGIN))
        for record in filter(None, [known, *sample]):
            closed = await self.page(record, anonymously=True) if origin_of(record.url) == origin else None
            if closed and closed.loses_most and (opened := await self.page(record)) and not opened.loses_most:
                return record
        return None

    def _may_ask(self, url: str, anonymously: bool) -> bool:
        if (url, anonymously) in self._answers:
            return True
        self._questions += 1
        return self._questions <= MAX_QUESTIONS

    def _end_of_redirects(self, url: str) -> UrlRecord | None:
        for _ in range(MAX_REDIRECTS):
            if (record := self._ledger.urls.find(url)) is None or not record.target:
                return record
            url = record.target
        return None


def _ending(path: str) -> str:
    if path.endswith("/"):
        return "/" if path != "/" else ""
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return f".{extension}" if dot and extension.isalpha() else ""
