"""Hear which result a visitor opened. Links lead straight to their pages, so there is no redirect to misuse."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from aiohttp import web

from searchbot.errors import QueryError
from searchbot.search.answers import answer
from searchbot.search.query.tree import MATCH_ALL
from searchbot.search.request import SearchRequest
from searchbot.search.searcher import Searcher
from searchbot.web.finder import Finder
from searchbot.web.problems import ProblemError
from searchbot.web.search_recorder import SearchRecorder
from searchbot.web.state import State, flag


class Openings:
    """Answers /api/opened, in the same way whether or not the page exists."""

    def __init__(self, finder: Finder, recorder: SearchRecorder) -> None:
        self._finder = finder
        self._recorder = recorder

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/api/opened", self._opened)]

    async def _opened(self, request: web.Request) -> web.Response:
        state, is_from_preview = State.of(request, self._finder.profiles), flag(request, "preview")
        if not (url := request.query.get("url")):
            raise ProblemError(400, "url must be the url of the hit that was opened.")
        # Only a page that the reader may find counts, or anyone could put a link into the owner's report.
        is_wanted = self._recorder.is_on and flag(request, "log", "true")
        if is_wanted and (profile := await self._finder.suggest(state.profiles, partial(_profile_of, url), state)):
            if is_from_preview:
                with suppress(QueryError):
                    self._recorder.note_search(state, await self._finder.suggest(state.profiles, _total, state))
            self._recorder.note_opening(state, profile, url)
        return web.Response(status=204)


def _profile_of(url: str, backends: Sequence[Searcher], request: SearchRequest) -> str | None:
    search = request.lookup(MATCH_ALL, 1, lambda document: {name: document[name] for name in ("profile", "url")})
    hits = (hit for backend in backends for hit in backend.search(replace(search, pages=[url])).hits)
    return next((hit.document["profile"] for hit in hits if hit.document["url"] == url), None)


def _total(backends: Sequence[Searcher], request: SearchRequest) -> int:
    return answer(backends, request, SearchRequest.counting).results.total
