"""Who is searching, and whether a profile may be served to them at all."""

from collections.abc import Mapping
from contextlib import closing

from aiohttp import HttpVersion11, web
from aiohttp.typedefs import Handler

from searchbot.errors import UsageError
from searchbot.ledger.opening import open_ledger
from searchbot.profile.loader import Setup, read_readers
from searchbot.report.readers import missing_readers_file, unapplied_restriction
from searchbot.rules.pages.readers import group_names
from searchbot.terminal import tell
from searchbot.web.problems import ProblemError
from searchbot.web.settings import Settings

MAX_HEADER_BYTES = 64_000  # a directory may put a reader in hundreds of groups

GROUPS = web.RequestKey("groups", frozenset[str])

_SIGNS_OF_A_PROXY = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP")


class Readers:
    """Gives each request its groups. Raises if other machines could find pages that the owner has not opened."""

    def __init__(self, settings: Settings, *, on_loopback: bool) -> None:
        self._header = settings.groups_header
        is_public = not on_loopback or bool(settings.allowed_hosts or self._header)
        reasons = _reasons_to_keep_local(settings.setups)
        if reasons and is_public:
            raise UsageError("\n".join(reasons))
        for reason in reasons:
            tell(f"Only this machine may search. {reason}")
        self._is_local_only = bool(reasons)

    @web.middleware
    async def identify(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # A proxy need not show itself, so these signs only ever close the door. nginx speaks HTTP/1.0 by default.
        if self._is_local_only and (
            request.version < HttpVersion11 or any(n in request.headers for n in _SIGNS_OF_A_PROXY)
        ):
            raise ProblemError(403, "This search is not open to other machines yet. Its log tells its owner why.")
        listed = ",".join(request.headers.getall(self._header, ())) if self._header else ""
        request[GROUPS] = group_names(listed.encode(errors="replace").decode())
        return await handler(request)

    async def add_headers(self, _: web.Request, response: web.StreamResponse) -> None:
        if self._header:
            response.headers.add("Vary", self._header)


def _reasons_to_keep_local(setups: Mapping[str, Setup]) -> list[str]:
    return [reason for setup in setups.values() if (reason := _reason_to_keep_local(setup))]


def _reason_to_keep_local(setup: Setup) -> str | None:
    if not setup.has_login:
        return None
    if reason := missing_readers_file(setup, rules := read_readers(setup)):
        return reason
    if not rules.restricts:
        return None
    with closing(open_ledger(setup)) as ledger:
        return unapplied_restriction(setup, rules, ledger)
