"""The JSON API."""

from functools import partial

import msgspec
from aiohttp import web

from searchbot.document import StoredDocument
from searchbot.search.answers import did_you_mean
from searchbot.search.query.parser import MAX_CHARACTERS
from searchbot.search.searcher import MAX_HITS
from searchbot.search.suggestions import complete, preview
from searchbot.web.finder import Finder
from searchbot.web.hit_fields import HitFields
from searchbot.web.openapi import DEFAULT_LIMIT, MAX_LIMIT, PREVIEW_HITS, description
from searchbot.web.problems import ProblemError
from searchbot.web.search_recorder import SearchRecorder, should_record
from searchbot.web.state import State, flag, typed_text, whole_number


class Api:
    """Answers the requests under /api/."""

    def __init__(self, finder: Finder, recorder: SearchRecorder) -> None:
        self._recorder = recorder
        self._finder = finder

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/search", self._search),
            web.get("/api/preview", self._preview),
            web.get("/api/complete", self._complete),
            web.get("/api/did-you-mean", self._did_you_mean),
            web.get("/api/openapi.json", self._openapi),
        ]

    async def _search(self, request: web.Request) -> web.Response:
        state = State.of(request, self._finder.profiles)
        limit = whole_number(request, "limit", DEFAULT_LIMIT, range(MAX_LIMIT + 1))
        offset = whole_number(request, "offset", 0, range(MAX_HITS - limit + 1))
        open_facets, fields = flag(request, "open_facets"), HitFields.of(request)
        found, unavailable = await self._finder.search(
            state.profiles, state, lambda each: each.search(limit, offset, fields.keep, open_facets=open_facets)
        )
        if should_record(request) and not (offset or unavailable):
            self._recorder.note_search(state, found.results.total, may_be_half_typed=True)
        answer = found.as_json()
        answer["hits"] = [fields.select(hit) for hit in answer["hits"]]  # the snippet and the section are fields too
        return _json(answer | ({"unavailable": unavailable} if unavailable else {}))

    async def _preview(self, request: web.Request) -> web.Response:
        state = State.of(request, self._finder.profiles).but(text=_typed(request))
        suggester = partial(preview, limit=PREVIEW_HITS, keep=_title_and_link)
        completions, query, found = await self._finder.suggest(state.profiles, suggester, state)
        answer = {"completions": completions, "query": query, "hits": found.as_json()["hits"]}
        return _json(answer | ({"corrected": found.corrected} if found.corrected else {}))

    async def _complete(self, request: web.Request) -> web.Response:
        state = State.of(request, self._finder.profiles).but(text=_typed(request))
        return _json({"completions": await self._finder.suggest(state.profiles, complete, state)})

    async def _did_you_mean(self, request: web.Request) -> web.Response:
        state = State.of(request, self._finder.profiles).but(text=_typed(request))
        return _json({"suggestion": await self._finder.suggest(state.profiles, did_you_mean, state)})

    async def _openapi(self, _: web.Request) -> web.Response:
        return _json(description(self._finder.profiles))


def _typed(request: web.Request) -> str:
    """With any space at its end, which says that the last word is finished."""
    if len(text := typed_text(request)) > MAX_CHARACTERS:
        raise ProblemError(400, f"q must have at most {MAX_CHARACTERS:,} characters.")
    return text


def _title_and_link(document: StoredDocument) -> StoredDocument:
    return {name: document.get(name) for name in ("title", "url")}


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
