"""Whether a login works right now: it does if it opens a page that a stranger cannot open."""

from collections import deque
from enum import Enum, auto

from scrapy.crawler import Crawler

from searchbot.fetch.access.cookies import Session
from searchbot.fetch.access.login_request import LoginRequest
from searchbot.fetch.access.signs import Signs
from searchbot.fetch.responses import GONE, REDIRECTS
from searchbot.indexing.guard.probes import login_witness_fact
from searchbot.ledger.runs import Runs

MAX_CANDIDATES = 8
MAX_PUBLIC_PAGES = 100  # then the search ends, so that a public site is not fetched twice


class Verdict(Enum):
    """What is known of a login."""

    WORKS = auto()
    LOST = auto()
    UNKNOWN = auto()


class Proof:
    """Finds a page that needs the login, and asks for it whenever the login is in doubt."""

    def __init__(self, crawler: Crawler, origin: str, signs: Signs, runs: Runs) -> None:
        self._crawler = crawler
        self._signs = signs
        self._runs = runs
        self._fact = login_witness_fact(origin)
        self._witness: str | None = None
        # A refusal may come before this crawl has opened any page that needs the login.
        self._earlier_witness = runs.fact(self._fact)
        self._candidates = deque[str](maxlen=MAX_CANDIDATES)
        self._public_pages = 0

    def note_opened(self, url: str) -> None:
        if self._public_pages < MAX_PUBLIC_PAGES:
            self._candidates.append(url)

    async def check(self, session: Session) -> Verdict:
        while not self._witness and self._candidates:
            if await self._opens(url := self._candidates.pop(), None) is False:
                self._witness = url
                self._runs.set_fact(self._fact, url)
            else:
                self._public_pages += 1
        if self._witness:
            opens = await self._opens(self._witness, session)
            return Verdict.UNKNOWN if opens is None else Verdict.WORKS if opens else Verdict.LOST
        earlier, self._earlier_witness = self._earlier_witness, None
        if earlier and await self._opens(earlier, session) and await self._opens(earlier, None) is False:
            self._witness = earlier
            return Verdict.WORKS
        return Verdict.UNKNOWN

    async def _opens(self, url: str, session: Session | None) -> bool | None:
        try:
            response = await self._crawler.engine.download_async(LoginRequest(url, session))
        except Exception:  # an outage says nothing about the login
            return None
        # A stranger may be sent to choose a language, which shows nothing about the login.
        if self._signs.refusal(response) or (session and response.status in (*GONE, *REDIRECTS)):
            return False
        return True if response.status == 200 else None
