"""One URL's request, and what its answer means for the ledger."""

from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest, StopDownload
from scrapy.http import Headers, Response
from twisted.python.failure import Failure

from searchbot.crawl.cookie_redirects import may_be_cookie_redirect
from searchbot.crawl.freshness import names_other_version
from searchbot.crawl.run import Run
from searchbot.crawl.unchanged import confirm_unchanged
from searchbot.fetch import responses
from searchbot.fetch.scheduling.dispatcher import Dispatcher
from searchbot.fetch.scheduling.site import SITE, Fetch, TooEarlyError
from searchbot.fetch.sources.folders import HANDLER_NAME
from searchbot.items import Page
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.rules.urls.addresses import is_file, normalize, resolve
from searchbot.rules.urls.roles import DOCUMENT_ROLES, LISTS, Role
from searchbot.rules.urls.traps import MAX_REDIRECTS

INSTANT_SECONDS = 0.02  # a site that answers sooner leaves the cores no idle time

_PAGE_STATUSES = (200, 203)


class Fetcher:
    def __init__(self, crawler: Crawler, run: Run) -> None:
        self.dispatcher = Dispatcher(crawler, run, self._request)
        self._run = run
        self._disbelieved: set[int] = set()  # the URLs whose 304 named another version

    def _request(self, fetch: Fetch) -> Request:
        is_unconditional = fetch.detour or fetch.record.id in self._disbelieved
        headers = {} if is_unconditional else self._run.freshness.conditions(fetch.record)
        name = fetch.record.site
        meta = {"fetch": fetch, "verbatim_url": True, "download_slot": name, SITE: self.dispatcher.sites[name]}
        meta["conditions"] = headers
        if is_file(fetch.url):
            meta |= {"download_handler": HANDLER_NAME, "folder": self._run.profile.admission.scope.root_of(fetch.url)}
        return Request(fetch.url, self.on_response, headers=headers, meta=meta, errback=self.on_error, dont_filter=True)

    def stop_unreadable_download(self, headers: Headers, request: Request) -> None:
        content_type = (headers.get("Content-Type") or b"").decode("latin-1")
        if "fetch" in request.meta and self._refusal(request.meta["fetch"].record, content_type):
            raise StopDownload(fail=False)

    def _refusal(self, record: UrlRecord, content_type: str) -> str | None:
        files = self._run.profile.admission.files
        return files.refusal_by_header(record.url, content_type) if record.role in DOCUMENT_ROLES else None

    def on_response(self, response: Response) -> Page | None:
        return self._hand_on(self._read(response))

    def on_error(self, failure: Failure) -> Page | None:
        return self._hand_on(self._read_error(failure))

    def _hand_on(self, page: Page | None) -> Page | None:
        if page is None or page.record.role != Role.SITEMAP:
            return page
        self.dispatcher.feed(page)
        return None

    def _read(self, response: Response) -> Page | None:
        fetch: Fetch = response.meta["fetch"]
        run, record, status = self._run, fetch.record, response.status
        refusal = self._refusal(record, responses.header(response, "Content-Type"))
        if status == 304 and names_other_version(
            response.meta["conditions"], responses.header(response, "ETag"), responses.header(response, "Last-Modified")
        ):
            self._disbelieved.add(record.id)
            self.dispatcher.release(fetch, response)
            self.dispatcher.fetch_again(fetch, 0)
            return None
        self._disbelieved.discard(record.id)
        is_page = not fetch.detour and (status == 304 or (status in _PAGE_STATUSES and not refusal))
        latency = response.meta.get("download_latency")
        if (latency or 0) < INSTANT_SECONDS:
            run.delivery.competes_with_crawl = True
        self.dispatcher.release(fetch, response, was_page=is_page and record.role in DOCUMENT_ROLES)

        if is_page:
            return self._page(fetch, response)
        if status in responses.REDIRECTS:
            return self._redirect(fetch, responses.header(response, "Location"), status)
        if responses.is_transient(status):
            return self._retry(fetch, f"HTTP {status}", response)
        if fetch.detour:  # it was no gate
            run.record(record, Outcome.REDIRECT, fetch.detour, temporary=True)
        elif status == 404 and is_file(record.url) and record.orphan:
            run.record(record, Outcome.DELETED, "the file is gone")
        # A list or a named sitemap that is gone is a fault to mend, not a wish to drop all that it named.
        elif (
            status in responses.GONE and record.role not in LISTS and not (record.role == Role.SITEMAP and record.named)
        ):
            run.record(record, Outcome.BROKEN, response.flags[0] if is_file(record.url) else f"HTTP {status}")
        elif status in _PAGE_STATUSES:
            run.record(record, Outcome.OTHER_TYPE, refusal)
        else:
            return self._fail(fetch, f"HTTP {status}")
        return None

    def _read_error(self, failure: Failure) -> Page | None:
        fetch: Fetch = failure.request.meta["fetch"]  # type: ignore[attr-defined]
        error = failure.value
        assert error is not None
        if isinstance(error, TooEarlyError):
            self.dispatcher.take_back(fetch)
            return None
        self.dispatcher.release(fetch, None)
        cause = responses.describe_error(error)
        if fetch.detour and responses.is_too_large(error):  # it was no gate
            self._run.record(fetch.record, Outcome.REDIRECT, fetch.detour, temporary=True)
            return None
        if isinstance(error, (IgnoreRequest, DownloadCancelledError)):
            return self._fail(fetch, cause)
        return self._retry(fetch, cause, None)

    def _page(self, fetch: Fetch, response: Response) -> Page | None:
        if response.status == 304:
            if confirm_unchanged(self._run, fetch.record, robots := responses.robots_header(response)):
                return None
            known = self._run.ledger.responses.head(fetch.record.id)
            if known is None:
                return self._fail(fetch, "HTTP 304 for a page that was never sent")
            page = Page(fetch.record, known._replace(robots=robots))
        elif is_file(fetch.url) and not response.body.strip():
            self._run.record(fetch.record, Outcome.OTHER_TYPE, "an empty file")
            return None
        elif not response.body or response.body.isspace():
            return self._fail(fetch, "the answer was empty")
        else:
            page = Page(fetch.record, responses.head_of(response), response.body)
        return page

    def _redirect(self, fetch: Fetch, location: str, status: int) -> Page | None:
        run, record = self._run, fetch.record
        literal = resolve(location, fetch.url) if location else None
        target = normalize(literal, fetch.url) if literal else None
        if target and record.role in DOCUMENT_ROLES:
            target = run.profile.admission.identify(target)
        if not (literal and target):
            return self._fail(fetch, "a redirect to no web address")
        onward = replace(fetch, url=literal, redirects=fetch.redirects + 1)
        is_doubtful = status in responses.TEMPORARY_REDIRECTS and not fetch.had_detour and target != record.url
        if is_doubtful and fetch.redirects < MAX_REDIRECTS and may_be_cookie_redirect(run, record, target):
            self.dispatcher.fetch_again(replace(onward, detour=fetch.detour or target), 0)
        elif fetch.detour:
            self.dispatcher.fetch_again(Fetch(record, record.url, is_counted=True, had_detour=True), 0)
        # A list stays the same list wherever it is kept.
        elif target != record.url and record.role not in LISTS:
            is_news = target != record.target
            run.record(record, Outcome.REDIRECT, target, temporary=status in responses.TEMPORARY_REDIRECTS)
            run.frontier.revisit_if_detour(record, target, may_be_cookie_redirect=is_doubtful and is_news)
        elif fetch.redirects < MAX_REDIRECTS:
            self.dispatcher.fetch_again(onward, 0)
        else:
            return self._fail(fetch, "it redirects to itself")
        return None

    def _retry(self, fetch: Fetch, cause: str, response: Response | None) -> Page | None:
        return None if self.dispatcher.retries.try_again(fetch, cause, response) else self._fail(fetch, cause)

    def _fail(self, fetch: Fetch, cause: str) -> Page:
        """The last good version stands in for the page."""
        self._run.record(fetch.record, Outcome.FAILED, cause)
        return Page(fetch.record)
