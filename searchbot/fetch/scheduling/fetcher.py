"""One URL's request, and what its answer means for the ledger."""

from dataclasses import dataclass, replace
from http import HTTPStatus

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest, StopDownload
from scrapy.http import Headers, Response
from twisted.python.failure import Failure

from searchbot.crawl.freshness import names_other_version
from searchbot.crawl.frontier import Frontier
from searchbot.crawl.policy import FetchPolicy
from searchbot.crawl.recorder import Recorder
from searchbot.fetch import responses
from searchbot.fetch.scheduling.replays import Replays
from searchbot.fetch.scheduling.retries import Retries
from searchbot.fetch.scheduling.site import CONDITIONS, FETCH, SITE, Fetch, TooEarlyError
from searchbot.fetch.scheduling.sites import Sites
from searchbot.fetch.sources.folders import HANDLER_NAME
from searchbot.indexing.delivery import Delivery
from searchbot.items import Page
from searchbot.ledger.responses import Responses
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.rules.urls.addresses import is_file, redirect_target, resolve
from searchbot.rules.urls.admission import Admission
from searchbot.rules.urls.roles import DOCUMENT_ROLES, LISTS, Role
from searchbot.rules.urls.traps import MAX_REDIRECTS

INSTANT_SECONDS = 0.02  # with faster answers the crawl is CPU-bound, and indexing would slow it down

_PAGE_STATUSES = (200, 203)


@dataclass(frozen=True)
class Fetcher:
    """Builds each request, and turns its answer into a page for the pipelines or an outcome in the ledger."""

    admission: Admission
    stored: Responses
    sites: Sites
    policy: FetchPolicy
    frontier: Frontier
    recorder: Recorder
    retries: Retries
    replays: Replays
    delivery: Delivery

    def request(self, fetch: Fetch) -> Request:
        is_unconditional = fetch.cookie_redirect or fetch.is_unconditional
        headers = {} if is_unconditional else self.policy.freshness.conditions(fetch.record)
        name = fetch.record.site
        meta = {FETCH: fetch, CONDITIONS: headers, SITE: self.sites[name], "verbatim_url": True, "download_slot": name}
        if is_file(fetch.url):
            meta |= {"download_handler": HANDLER_NAME, "folder": self.admission.scope.root_of(fetch.url)}
        return Request(fetch.url, self.on_response, headers=headers, meta=meta, errback=self.on_error, dont_filter=True)

    def stop_unreadable_download(self, headers: Headers, request: Request) -> None:
        content_type = (headers.get("Content-Type") or b"").decode("latin-1")
        if FETCH in request.meta and self._refusal(request.meta[FETCH].record, content_type):
            raise StopDownload(fail=False)

    def _refusal(self, record: UrlRecord, content_type: str) -> str | None:
        files = self.admission.files
        return files.refusal_by_header(record.url, content_type) if record.role in DOCUMENT_ROLES else None

    def on_response(self, response: Response) -> Page | None:
        return self._divert_sitemap(self._read(response))

    def on_error(self, failure: Failure) -> Page | None:
        return self._divert_sitemap(self._read_error(failure))

    def _divert_sitemap(self, page: Page | None) -> Page | None:
        if page is None or page.record.role != Role.SITEMAP:
            return page
        self.replays.send(page)
        return None

    def _read(self, response: Response) -> Page | None:
        fetch: Fetch = response.meta[FETCH]
        record, status = fetch.record, response.status
        refusal = self._refusal(record, responses.header(response, "Content-Type"))
        if status == 304 and names_other_version(
            response.meta[CONDITIONS], responses.header(response, "ETag"), responses.header(response, "Last-Modified")
        ):
            fetch.is_unconditional = True
            self.sites.end_download(fetch, response)
            self.sites.fetch_again(fetch, 0)
            return None
        is_page = not fetch.cookie_redirect and (status == 304 or (status in _PAGE_STATUSES and not refusal))
        latency = response.meta.get("download_latency")
        if (latency or 0) < INSTANT_SECONDS:
            self.delivery.competes_with_crawl = True
        self.policy.budget.spent += is_page and record.role in DOCUMENT_ROLES
        self.sites.end_download(fetch, response)

        if is_page:
            return self._page(fetch, response)
        if status in responses.REDIRECTS:
            return self._redirect(fetch, responses.header(response, "Location"), status)
        if responses.is_transient(status):
            return self._retry(fetch, f"HTTP {status}", response)
        if fetch.cookie_redirect:  # it was an ordinary redirect
            self.recorder.record(record, Outcome.REDIRECT, fetch.cookie_redirect, status=HTTPStatus.FOUND)
        elif status == 404 and is_file(record.url) and record.orphan:
            self.recorder.record(record, Outcome.DELETED, "the file is gone")
        # A missing list or named sitemap counts as a failure, so that the pages it lists are not deleted.
        elif (
            status in responses.GONE and record.role not in LISTS and not (record.role == Role.SITEMAP and record.named)
        ):
            self.recorder.record(
                record, Outcome.BROKEN, response.flags[0] if is_file(record.url) else f"HTTP {status}", status=status
            )
        elif status in _PAGE_STATUSES:
            self.recorder.record(record, Outcome.OTHER_TYPE, refusal)
        else:
            return self._fail(fetch, f"HTTP {status}")
        return None

    def _read_error(self, failure: Failure) -> Page | None:
        fetch: Fetch = failure.request.meta[FETCH]  # type: ignore[attr-defined]
        error = failure.value
        assert error is not None
        if isinstance(error, TooEarlyError):
            self.sites.take_back(fetch)
            return None
        self.sites.end_download(fetch, None)
        cause = responses.describe_error(error)
        if fetch.cookie_redirect and responses.is_too_large(error):  # it was an ordinary redirect
            self.recorder.record(fetch.record, Outcome.REDIRECT, fetch.cookie_redirect, status=HTTPStatus.FOUND)
            return None
        if isinstance(error, (IgnoreRequest, DownloadCancelledError)):
            return self._fail(fetch, cause)
        return self._retry(fetch, cause, None)

    def _page(self, fetch: Fetch, response: Response) -> Page | None:
        if response.status == 304:
            if self.replays.stages.intake.take_unchanged(fetch.record, robots := responses.robots_header(response)):
                return None
            known = self.stored.head(fetch.record.id)
            if known is None:
                return self._fail(fetch, "HTTP 304 for a page that was never sent")
            page = Page(fetch.record, self.replays.stages, known._replace(robots=robots))
        elif is_file(fetch.url) and not response.body.strip():
            self.recorder.record(fetch.record, Outcome.OTHER_TYPE, "an empty file")
            return None
        elif not response.body or response.body.isspace():
            return self._fail(fetch, "the answer was empty")
        else:
            page = Page(fetch.record, self.replays.stages, responses.head_of(response), response.body)
        return page

    def _redirect(self, fetch: Fetch, location: str, status: int) -> Page | None:
        record = fetch.record
        literal = resolve(location, fetch.url) if location else None
        target = redirect_target(location, fetch.url, record.url) if literal else None
        if target and record.role in DOCUMENT_ROLES:
            target = self.admission.identify(target)
        if not (literal and target):
            return self._fail(fetch, "a redirect to no web address")
        onward = replace(fetch, url=literal, redirects=fetch.redirects + 1)
        is_doubtful = (
            status in responses.TEMPORARY_REDIRECTS and not fetch.has_tried_for_cookie and target != record.url
        )
        if is_doubtful and fetch.redirects < MAX_REDIRECTS and self.frontier.may_be_cookie_redirect(record, target):
            self.sites.fetch_again(replace(onward, cookie_redirect=fetch.cookie_redirect or target), 0)
        elif fetch.cookie_redirect:
            self.sites.fetch_again(Fetch(record, record.url, is_counted=True, has_tried_for_cookie=True), 0)
        # A list stays the same list wherever it is kept.
        elif target != record.url and record.role not in LISTS:
            is_new_target = target != record.target
            self.recorder.record(record, Outcome.REDIRECT, target, status=status)
            self.frontier.revisit_if_sent_back(record, target, may_be_for_cookie=is_doubtful and is_new_target)
        elif fetch.redirects < MAX_REDIRECTS:
            self.sites.fetch_again(onward, 0)
        else:
            return self._fail(fetch, "it redirects to itself")
        return None

    def _retry(self, fetch: Fetch, cause: str, response: Response | None) -> Page | None:
        return None if self.retries.try_again(fetch, cause, response) else self._fail(fetch, cause)

    def _fail(self, fetch: Fetch, cause: str) -> Page:
        """The last good version stands in for the page."""
        self.recorder.record(fetch.record, Outcome.FAILED, cause)
        return Page(fetch.record, self.replays.stages)
