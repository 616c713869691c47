"""Replaces a page's response by what the page shows in a browser, where the profile asks for that."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from searchbot.fetch.context import context_of
from searchbot.fetch.responses import FetchError, header
from searchbot.rules.pages.rendering import RENDERED_TYPE, is_html, may_stand_unrendered, was_rendered
from searchbot.rules.patterns.pattern import RunawayPatternError
from searchbot.rules.urls.addresses import route_of, without_fragment

if TYPE_CHECKING:
    from searchbot.fetch.rendering.missing_views import MissingViews
    from searchbot.fetch.rendering.renderer import Renderer

# The data behind a shell changes while the shell does not, so a 304 would prove nothing.
_VALIDATORS = (b"etag", b"last-modified")
_KEPT_HEADERS = ("X-Robots-Tag", "Link", "Refresh")


class RenderingMiddleware:
    """Sends the pages that need a browser to the renderer."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._context = context = context_of(crawler)
        self._rules = context.profile.options.render_rules(context.profile.file)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        if "fetch" not in request.meta or not self._is_for_browser(request.meta["fetch"].record.url, response):
            return response
        responses, url_id = self._context.ledger.responses, request.meta["fetch"].record.id
        stored = responses.head(url_id)
        last_good = responses.body(url_id) if stored else None
        try:
            return await self._render(request, response, last_good)
        except FetchError:
            is_rendered = stored and was_rendered(stored.content_type)
            if is_rendered or self._rules.choice != "auto" or not may_stand_unrendered(response.body, last_good):
                raise
        self._crawler.stats.inc_value("searchbot/fetch/rendering/indexed_unrendered")
        return response.replace(headers={k: v for k, v in response.headers.items() if k.lower() not in _VALIDATORS})

    def _is_for_browser(self, url: str, response: Response) -> bool:
        if response.status not in (200, 203) or not url.startswith(("http:", "https:")):
            return False
        try:
            return is_html(header(response, "Content-Type"), response.body) and self._rules.renders(url, response.body)
        except RunawayPatternError as error:
            self._context.problems.report_runaway(error)
            raise FetchError(f"{error.line} was stopped") from None

    async def _render(self, request: Request, response: Response, last_good: bytes | None) -> Response:
        record = request.meta["fetch"].record
        document = response.replace(url=without_fragment(response.url) + route_of(record.url))
        view = await self._renderer.render(request, document)
        if view.moved_to:
            if cause := view.troubles.against_redirect(is_known=last_good is not None):
                raise FetchError(cause)
            return Response(response.url, status=302, headers={"Location": view.moved_to})
        if cause := view.troubles.against_page(view.html, last_good):
            raise FetchError(cause)
        if await self._missing_views.includes(request, document, view):
            return Response(response.url, status=404)
        self._crawler.stats.inc_value("searchbot/fetch/rendering/pages")
        headers = {"Content-Type": RENDERED_TYPE, **{name: response.headers.getlist(name) for name in _KEPT_HEADERS}}
        return HtmlResponse(response.url, headers=headers, body=view.html, flags=["rendered"])

    @cached_property
    def _missing_views(self) -> "MissingViews":
        from searchbot.fetch.rendering.missing_views import MissingViews

        return MissingViews(self._renderer)

    @cached_property
    def _renderer(self) -> "Renderer":
        # Imported late, so that the crawl of a static site does not pay for Playwright.
        from searchbot.fetch.rendering.renderer import Renderer

        renderer = Renderer(self._crawler, self._context.profile, self._context.problems)
        self._crawler.signals.connect(renderer.close, signals.spider_closed)
        return renderer
