"""The page of results."""

from urllib.parse import parse_qs

from aiohttp import web

from searchbot.errors import QueryError
from searchbot.web.finder import Finder
from searchbot.web.navigation import MAX_PAGE, PAGE_SIZE, category_tree, last_page, nearby_pages
from searchbot.web.owner.login import OwnerLogin
from searchbot.web.problems import ProblemError
from searchbot.web.search_recorder import SearchRecorder, should_record
from searchbot.web.snippets import shown_part
from searchbot.web.state import State, typed_text, whole_number
from searchbot.web.templating import Templates


class SearchPage:
    """Answers requests for the search page."""

    def __init__(self, finder: Finder, recorder: SearchRecorder, templates: Templates, login: OwnerLogin) -> None:
        self._finder = finder
        self._recorder = recorder
        self._templates = templates
        self._login = login

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/", self._show)]

    async def _show(self, request: web.Request) -> web.Response:
        state = State(typed_text(request))
        # A problem is shown under the search box, with what was typed still in it.
        try:
            state = State.of(request, self._finder.profiles)
            status, values = 200, await self._find(request, state)
        except (ProblemError, QueryError) as error:
            status, values = error.status if isinstance(error, ProblemError) else 400, {"problem": str(error)}
        values.update(state=state, profiles=self._finder.profiles, is_owner=self._login.is_owner(request))
        return self._templates.page(request, "search", status, **values)

    async def _find(self, request: web.Request, state: State) -> dict[str, object]:
        page = whole_number(request, "page", 1, range(1, MAX_PAGE + 1))
        is_recorded = should_record(request) and self._recorder.is_on
        offset = (page - 1) * PAGE_SIZE
        found, unavailable = await self._finder.search(
            state.profiles, state, lambda each: each.search(PAGE_SIZE, offset, shown_part, open_facets=True)
        )
        results = found.results
        if page > (last := last_page(results.total)):  # a bookmark from when there were more results
            raise web.HTTPFound(state.link(last))
        if is_recorded and page == 1 and not (unavailable or _is_refinement(request, state)):
            self._recorder.note_search(state, results.total)
        # Links lead on from the corrected query, as a narrower search might correct the typo in another way.
        searched = state.but(text=found.corrected or state.text)
        return {
            "results": results,
            "unavailable": unavailable,
            "reports_openings": is_recorded and bool(state.text),
            "corrected": found.corrected,
            "searched": searched,
            "categories": category_tree(searched, results.facets),
            "offset": offset,
            "page": page,
            "last_page": last,
            "nearby_pages": nearby_pages(page, last),
        }


def _is_refinement(request: web.Request, state: State) -> bool:
    """The visitor came from this search's results, by a click on a facet, a tab or another order."""
    address, _, query = request.headers.get("Referer", "").partition("?")
    return f"//{request.host}/" in address and parse_qs(query).get("q", [""])[0].strip() == state.text
