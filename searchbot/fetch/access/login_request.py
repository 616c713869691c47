"""The requests that a login makes for itself."""

from typing import Any

from scrapy import Request

from searchbot.fetch.access.cookies import SESSION, Session
from searchbot.fetch.responses import FetchError


class LoginError(FetchError):
    """The answer says nothing about the page, because the login may be at fault."""


class LoginRequest(Request):
    """A request that logs in or tests a login. The login middleware lets it pass. With no session, it is anonymous."""

    def __init__(self, url: str, session: Session | None = None, **options: Any) -> None:
        meta = {SESSION: session or Session(url, {}), "verbatim_url": True}
        super().__init__(url, meta=meta, **options)
        self.is_anonymous = session is None

    def __repr__(self) -> str:
        """A login's redirects carry tickets in their queries, and Scrapy logs requests."""
        return f"<{self.method} {self.url.partition('?')[0].partition(';')[0]}>"
