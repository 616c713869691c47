"""Who is the owner: whoever shows the secret. Behind a proxy, neither headers nor the peer's address can tell."""

import hmac
import re
import secrets

from aiohttp import web
from aiohttp.typedefs import Handler

from searchbot.web.problems import ProblemError
from searchbot.web.templating import Templates

_PREFIX = "/owner/"
# Not under the prefix: a browser sends a cookie to the folder that set it, and the search page needs this one too.
_LOGIN_PATH = "/login"
_PAGE = re.compile(r"\w*(\?[!-~]*)?", re.ASCII)


class OwnerLogin:
    """Guards the owner's view. A browser trades the secret for a cookie, and a script sends it as a bearer token."""

    def __init__(self, secret: str | None, port: int, templates: Templates) -> None:
        self._secret = secret  # None if the view is left out
        self._templates = templates
        self._cookie = f"searchbot-owner-{port}"  # servers on one host share their cookies
        self._session = secrets.token_urlsafe()

    def routes(self) -> list[web.RouteDef]:
        return [web.get(_LOGIN_PATH, self._to_form), web.post(_LOGIN_PATH, self._log_in)] if self._secret else []

    def is_owner(self, request: web.Request) -> bool:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        has_secret = scheme.lower() == "bearer" and _matches(token, self._secret)
        return has_secret or _matches(request.cookies.get(self._cookie, ""), self._session)

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not request.path.startswith(_PREFIX):
            return await handler(request)
        if not self._secret:
            raise ProblemError(403, "This server has no owner's view.")
        if not self.is_owner(request):
            return self._form(request, request.raw_path.removeprefix(_PREFIX), was_wrong=False)
        response = await handler(request)
        response.headers["Cache-Control"] = "no-store"
        return response

    async def _to_form(self, _: web.Request) -> web.Response:
        raise web.HTTPFound("owner/")

    async def _log_in(self, request: web.Request) -> web.Response:
        try:
            form = await request.post()
        except (ValueError, LookupError):
            raise ProblemError(400, "The form cannot be read. Send it as UTF-8.") from None
        page = str(form.get("page", ""))
        if not _matches(str(form.get("secret", "")), self._secret):
            return self._form(request, page, was_wrong=True)
        response = web.Response(status=303, headers={"Location": f"owner/{page if _PAGE.fullmatch(page) else ''}"})
        is_https = request.headers.get("Origin", "").startswith("https:")
        # With no path, the browser takes the one under which a proxy shows this server.
        response.set_cookie(self._cookie, self._session, path="", httponly=True, samesite="Lax", secure=is_https)
        return response

    def _form(self, request: web.Request, page: str, *, was_wrong: bool) -> web.Response:
        return self._templates.page(request, "owner/login", 403, page=page, was_wrong=was_wrong)


def _matches(given: str, secret: str | None) -> bool:
    return secret is not None and hmac.compare_digest(_as_bytes(given.strip()), _as_bytes(secret))


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
