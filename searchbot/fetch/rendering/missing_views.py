"""Tells an app's "not found" view from its pages. The server answers 200 for both."""

import asyncio

from scrapy import Request
from scrapy.http import Response

from searchbot.fetch.rendering.renderer import Renderer
from searchbot.fetch.rendering.tab import View
from searchbot.fetch.responses import FetchError
from searchbot.indexing.guard.probes import MISSING_PAGE
from searchbot.rules.pages.likeness import Sketch, Text
from searchbot.rules.pages.rendering import not_found_text
from searchbot.rules.urls.addresses import origin_of, route_of, sibling_of

MAX_REMEMBERED = 100


class MissingViews:
    """A view is one if it says so, and the app shows the same at an address that cannot exist."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._lock = asyncio.Lock()
        self._sketches: dict[tuple[str, int], Sketch | None] = {}

    async def includes(self, request: Request, document: Response, view: View) -> bool:
        if (sketch := _sketch(document.url, view)) is None:
            return False
        if not await self._is_shown_at(sibling_of(document.url, MISSING_PAGE), sketch, request, document):
            return False
        # HTML that shows the same at every address has no router, and the words are its content.
        root = f"{origin_of(document.url)}/"
        return bool(route_of(document.url)) or not await self._is_shown_at(root, sketch, request, document)

    async def _is_shown_at(self, url: str, sketch: Sketch, request: Request, document: Response) -> bool:
        """The browser gets the same HTML under the other address, so the server is not asked for that page."""
        async with self._lock:
            if (key := (url, hash(document.body))) not in self._sketches:
                if len(self._sketches) >= MAX_REMEMBERED:
                    self._sketches.clear()
                try:
                    view = await self._renderer.render(request, document.replace(url=url))
                except FetchError:  # it is no evidence, and no fault of the page that was asked for
                    return False
                self._sketches[key] = _sketch(url, view)
            other = self._sketches[key]
        return other is not None and sketch.is_like(other)


def _sketch(url: str, view: View) -> Sketch | None:
    text = not_found_text(view.html)
    return Sketch.of(url, Text("", text)) if text else None
