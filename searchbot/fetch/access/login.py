"""Logs in to one origin, logs in again when the session expires, and gives up if that does not help."""

import asyncio
from collections import Counter

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from searchbot.fetch.access.cookies import SESSION, Session
from searchbot.fetch.access.credentials import Credentials
from searchbot.fetch.access.form import LoginForm
from searchbot.fetch.access.login_check import LoginCheck, LoginState
from searchbot.fetch.access.login_request import LoginError, LoginRequest
from searchbot.fetch.access.signs import Signs
from searchbot.fetch.context import context_of
from searchbot.rules.urls.addresses import path_of, site_of

# Accounts are locked after a few wrong passwords.
MAX_UNPROVEN_LOGINS = 2
MAX_UNPROVEN_401S = 3
MAX_LOGOUTS_BY_PATH = 2

ENDS_LOGIN = "it ends the login (exclude it)"


class Login:
    """Keeps one origin's session, and tells a page that is refused from a login that has expired."""

    def __init__(self, crawler: Crawler, credentials: Credentials) -> None:
        self.signs = Signs(credentials)
        self._crawler = crawler
        self._context = context = context_of(crawler)
        self._credentials = credentials
        self._login_check = LoginCheck(crawler, credentials.origin, self.signs, context.ledger.runs)
        url, scope = credentials.form_url, context.profile.admission.scope
        self._form = LoginForm(crawler, url, credentials, self.signs, scope) if url else None
        self._session = Session(credentials.origin, credentials.cookies)
        self._needs_form = self._form is not None
        self._lock = asyncio.Lock()  # no other request is sent while a refusal is being checked
        self._failure: str | None = None
        self._doubt: str | None = None  # a refusal after which no page has shown that the login works
        self._unproven_logins = self._unproven_401s = 0
        self._logouts = Counter[str]()

    async def session_for(self, url: str) -> Session:
        async with self._lock:
            self._refuse_if_futile(url)
            if self._needs_form:
                await self._log_in()
            return self._session

    async def note_opened(self, url: str) -> None:
        self._login_check.note_opened(url)
        if self._doubt:
            async with self._lock:
                if self._doubt and not self._failure:
                    await self._check()

    async def handle_refusal(self, request: Request, response: Response) -> Response:
        """Returns the page after a new login, or the refusal if the login works. Otherwise raises `LoginError`."""
        async with self._lock:
            self._refuse_if_futile(request.url)
            if request.meta[SESSION] is not self._session:
                response = await self._repeat(request)
                if not self.signs.refusal(response):
                    return response
            state = await self._check()
            may_try = state is LoginState.UNKNOWN and self._unproven_logins < MAX_UNPROVEN_LOGINS
            if self._form and (state is LoginState.LOST or may_try):
                await self._log_in()
                before = await self._check()
                response = await self._repeat(request)
                if not self.signs.refusal(response):
                    self._note_proven()
                    return response
                state = await self._check()
                if before is LoginState.WORKS and state is LoginState.LOST:
                    self._logouts[path_of(request.url)] += 1
                    await self._log_in()
                    raise LoginError(ENDS_LOGIN)
            if state is LoginState.WORKS:
                return response
            raise self._unexplained(response, state)

    def report_doubt(self) -> None:
        if self._doubt and not self._failure:
            self._context.problems.report(
                f"{self._credentials.origin} answered with {self._doubt}, and no page showed that the login works. "
                f"Those pages keep their documents. Check {self._credentials.place}."
            )

    def _refuse_if_futile(self, url: str) -> None:
        if self._failure:
            raise LoginError(self._failure)
        if self._logouts and self._logouts[path_of(url)] >= MAX_LOGOUTS_BY_PATH:
            raise LoginError(ENDS_LOGIN)

    async def _log_in(self) -> None:
        assert self._form
        self._needs_form = False
        self._unproven_logins += 1
        try:
            self._session = await self._form.log_in()
        except LoginError as error:
            raise self._give_up(str(error)) from None

    async def _repeat(self, request: Request) -> Response:
        headers = {name: values for name, values in request.headers.items() if name != b"Cookie"}
        again = LoginRequest(request.url, self._session, method=request.method, body=request.body, headers=headers)
        response = await self._crawler.engine.download_async(again)
        response.request = request
        return response

    async def _check(self) -> LoginState:
        state = await self._login_check.check(self._session)
        if state is LoginState.WORKS:
            self._note_proven()
        return state

    def _note_proven(self) -> None:
        self._doubt = None
        self._unproven_logins = self._unproven_401s = 0

    def _unexplained(self, response: Response, state: LoginState) -> LoginError:
        refusal = self.signs.refusal(response)
        cause = f"the login was refused or has expired ({refusal})"
        self._unproven_401s += response.status == 401
        if state is LoginState.LOST or self._unproven_401s >= MAX_UNPROVEN_401S:
            return self._give_up(cause)
        if response.status == 200 and self.signs.is_login_address(response.url) and not self._starts_at(response.url):
            return LoginError("it is the login page")
        self._doubt = refusal
        return LoginError(cause)

    def _starts_at(self, url: str) -> bool:
        return url in self._context.profile.admission.start_urls

    def _give_up(self, cause: str) -> LoginError:
        self._failure = cause
        origin = self._credentials.origin
        self._context.problems.report(f"The login to {origin} does not work: {cause}. Check {self._credentials.place}.")
        self._context.sites.abandon(site_of(origin), "its login does not work")
        return LoginError(cause)
