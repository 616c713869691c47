"""Keeps a page's identity when a user's downloader middleware answers with a new request."""

from scrapy import Request

from searchbot.fetch.scheduling.site import FETCH, OWN_META
from searchbot.fetch.scrapy_compat import ReplacementDownloader


class PageDownloader(ReplacementDownloader):
    """Makes the answer to the new request the page's answer."""

    def adapt_replacement(self, request: Request, replaced: Request) -> Request:
        if FETCH not in replaced.meta:
            return request
        kept = {key: value for key, value in replaced.meta.items() if key in OWN_META}
        return request.replace(callback=replaced.callback, errback=replaced.errback, meta=request.meta | kept)
