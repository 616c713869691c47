"""Keeps a page's identity when a user's downloader middleware answers with a new request."""

from typing import Any

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.http import Response
from twisted.internet.defer import Deferred

from searchbot.fetch.scheduling.site import FETCH, OWN_META


class PageDownloader(Downloader):
    """No middleware sees the request that another one returns, and the scheduler is not told what it replaces."""

    def fetch(self, request: Request, *args: Any, **kwargs: Any) -> Deferred[Response | Request]:
        return super().fetch(request, *args, **kwargs).addCallback(_inherit, request)


def _inherit(result: Response | Request, replaced: Request) -> Response | Request:
    """The new request's answer is the page."""
    if isinstance(result, Request) and FETCH in replaced.meta:
        kept = {key: value for key, value in replaced.meta.items() if key in OWN_META}
        return result.replace(callback=replaced.callback, errback=replaced.errback, meta=result.meta | kept)
    return result
