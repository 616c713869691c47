"""Filling in and sending a login form."""

import asyncio
from urllib.parse import urlencode

import turbohtml
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from turbohtml import Element

from searchbot.fetch.access.cookies import Session
from searchbot.fetch.access.credentials import Credentials
from searchbot.fetch.access.login_request import LoginError, LoginRequest
from searchbot.fetch.access.signs import Signs, form_with, redirect_target
from searchbot.fetch.responses import describe_error, is_transient, seconds_before_retry
from searchbot.rules.urls.addresses import origin_of, resolve
from searchbot.rules.urls.scope import Scope
from searchbot.rules.urls.traps import MAX_REDIRECTS


class LoginForm:
    """Logs in to a site as a browser would: it fetches the form, fills it in and sends it."""

    def __init__(self, crawler: Crawler, url: str, credentials: Credentials, signs: Signs, scope: Scope) -> None:
        self._crawler = crawler
        self._url = url
        self._credentials = credentials
        self._signs = signs
        self._scope = scope

    async def log_in(self) -> Session:
        session = Session(self._credentials.origin, self._credentials.cookies)
        page = await self._follow(LoginRequest(self._url, session), session)
        answer = await self._follow(self._submission(page, session), session)
        if answer.status >= 400:
            raise LoginError(f"the login form was answered with HTTP {answer.status}")
        if self._signs.is_login_page(answer):
            raise LoginError("the login form came back, so its fields were refused")
        return session

    def _submission(self, page: Response, session: Session) -> LoginRequest:
        fields = self._credentials.form_fields
        if target := redirect_target(page):
            raise LoginError(f"the login page redirects to {origin_of(target)}; name that site's form in form.url")
        document = turbohtml.parse(page.text if isinstance(page, TextResponse) else "")
        form = form_with(fields, document)
        if form is None:
            names = ", ".join(fields)
            raise LoginError(f"the login page (HTTP {page.status}) has no password form with the fields {names}")
        self._signs.learn_login_page(page.url, document)
        base = document.select_one("base[href]")
        base_url = (base and resolve(base.attr("href") or "", page.url)) or page.url
        action = resolve(written, base_url) if (written := form.attr("action")) else page.url
        if action is None or origin_of(action) not in self._credentials.origins:
            receiver = origin_of(action) if action else "a script"
            raise LoginError(f"the login form would go to {receiver}, which neither site nor form.url names")
        preset = [(name, value) for name, value in (*form.form_data(), *_button(form)) if name not in fields]
        assert isinstance(page, TextResponse)
        body = urlencode([*preset, *fields.items()], encoding=page.encoding, errors="xmlcharrefreplace")
        headers = {"Referer": page.url, "Origin": origin_of(page.url)}  # frameworks check these against forgery
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        # Even if the form says GET: a URL is no place for a password.
        return LoginRequest(action, session, method="POST", body=body, headers=headers)

    async def _follow(self, request: LoginRequest, session: Session) -> Response:
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._download(request)
            target = redirect_target(response)
            is_trusted = target is not None and origin_of(target) in self._credentials.origins
            if target is None or not (is_trusted or target in self._scope):
                return response
            if request.method == "GET" or response.status not in (307, 308):
                request = LoginRequest(target, session)
            elif is_trusted:
                headers = {name: request.headers[name] for name in ("Content-Type", "Referer", "Origin")}
                request = LoginRequest(target, session, method="POST", body=request.body, headers=headers)
            else:
                raise LoginError(f"the login form is redirected to {origin_of(target)}, which may not see it")
        raise LoginError("the login redirects without end")

    async def _download(self, request: LoginRequest) -> Response:
        """A password is never sent twice: the first may have counted."""
        retries = self._crawler.settings.getint("RETRY_TIMES") if request.method == "GET" else 0
        for attempt in range(retries + 1):
            await asyncio.sleep(seconds_before_retry(None, attempt) if attempt else 0)
            try:
                response = await self._crawler.engine.download_async(request)
            except Exception as error:  # whatever went wrong, there is no login
                cause = describe_error(error)
            else:
                if not is_transient(response.status):
                    return response
                cause = f"HTTP {response.status}"
        raise LoginError(f"the login page failed: {cause}")


def _button(form: Element) -> list[tuple[str, str]]:
    """The one that the Enter key would press."""
    button = form.select_one("input[type=submit i], button:not([type=button i], [type=reset i])")
    return [(name, button.attr("value") or "")] if button and (name := button.attr("name")) else []
