"""Whether a login works right now: it does if it opens a page that an anonymous visitor cannot open."""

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


class LoginState(Enum):
    """What is known of a login."""

    WORKS = auto()
    LOST = auto()
    UNKNOWN = auto()


class LoginCheck:
    """Finds a page that needs the login, and asks for it whenever the login is in doubt."""

    def __init__(self, crawler: Crawler, origin: str, signs: Signs, runs: Runs) -> None:
        self._crawler = crawler
        self._signs = signs
        self._runs = runs
        self._fact = login_witness_fact(origin)
        self._protected_url: str | None = None
        # A refusal may come before this crawl has opened any page that needs the login.
        self._earlier_protected_url = runs.fact(self._fact)
        self._candidates = deque[str](maxlen=MAX_CANDIDATES)
        self._public_pages = 0

    def note_opened(self, url: str) -> None:
        if self._public_pages < MAX_PUBLIC_PAGES:
            self._candidates.append(url)

    async def check(self, session: Session) -> LoginState:
        while not self._protected_url and self._candidates:
            if await self._opens(url := self._candidates.pop(), None) is False:
                self._protected_url = url
                self._runs.set_fact(self._fact, url)
            else:
                self._public_pages += 1
        if self._protected_url:
            opens = await self._opens(self._protected_url, session)
            return LoginState.UNKNOWN if opens is None else LoginState.WORKS if opens else LoginState.LOST
        earlier, self._earlier_protected_url = self._earlier_protected_url, None
        if earlier and await self._opens(earlier, session) and await self._opens(earlier, None) is False:
            self._protected_url = earlier
            return LoginState.WORKS
        return LoginState.UNKNOWN

    async def _opens(self, url: str, session: Session | None) -> bool | None:
        try:
            response = await self._crawler.engine.download_async(LoginRequest(url, session))
        except Exception:  # an outage says nothing about the login
            return None
        # An anonymous visitor may be sent to choose a language, which shows nothing about the login.
        if self._signs.refusal(response) or (session and response.status in (*GONE, *REDIRECTS)):
            return False
        return True if response.status == 200 else None
