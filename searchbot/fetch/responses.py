"""Reading Scrapy's responses and download errors."""

from scrapy import exceptions
from scrapy.http import Response

from searchbot.crawl.throttle import retry_after_seconds
from searchbot.ledger.encoding import digest_bytes
from searchbot.ledger.responses import Head
from searchbot.rules.pages.header_links import download_as_html, language_as_html, links_as_html
from searchbot.rules.pages.header_text import address_text, header_text

REDIRECTS = (301, 302, 303, 307, 308)
TEMPORARY_REDIRECTS = (302, 303, 307)
GONE = (401, 403, 404, 410)
OVERLOADED = (429, 503)

FIRST_RETRY_SECONDS = 0.25

_ADDRESS_HEADERS = ("Location", "Refresh")

_NO_ANSWER: dict[type[BaseException], str] = {
    exceptions.DownloadTimeoutError: "no answer in time",
    exceptions.DownloadConnectionRefusedError: "the connection was refused",
    exceptions.CannotResolveHostError: "the host name is unknown",
}


class FetchError(exceptions.IgnoreRequest):
    """From a middleware or handler: the URL fails with this cause, is not retried, and keeps its document."""


class TransientError(exceptions.DownloadFailedError):
    """Like FetchError, but the URL is tried again."""


def header(response: Response, name: str) -> str:
    value = response.headers.get(name) or b""
    return address_text(value) if name in _ADDRESS_HEADERS else header_text(value)


def robots_header(response: Response) -> str:
    return "\n".join(map(header_text, response.headers.getlist("X-Robots-Tag")))


def head_of(response: Response) -> Head:
    etag, last_modified = (header(response, name) or None for name in ("ETag", "Last-Modified"))
    content_type, robots = header(response, "Content-Type"), robots_header(response)
    links = links_as_html(address_text(b",".join(response.headers.getlist("Link"))), header(response, "Refresh"))
    if disposition := response.headers.get("Content-Disposition"):
        links += download_as_html(disposition)
    if language := header(response, "Content-Language"):
        links += language_as_html(language)
    body = response.body
    return Head(digest_bytes(body), len(body), content_type, robots, etag, last_modified, last_modified, links)


def is_transient(status: int) -> bool:
    return status in (408, 429) or status >= 500


def seconds_before_retry(response: Response | None, attempts: int) -> float:
    asked = retry_after_seconds(header(response, "Retry-After")) if response else None
    return max(asked or 0.0, FIRST_RETRY_SECONDS * 3.0 ** min(attempts - 1, 4))


def is_too_large(error: BaseException) -> bool:
    refused = isinstance(error, (exceptions.DownloadCancelledError, exceptions.IgnoreRequest))
    return refused and any(word in str(error) for word in ("max size", "DOWNLOAD_MAXSIZE"))


def is_silence(error: BaseException) -> bool:
    return type(error) in _NO_ANSWER


def describe_error(error: BaseException) -> str:
    """Without the URL, so that equal causes are counted together."""
    if isinstance(error, (FetchError, TransientError)):
        return str(error)
    if is_silence(error):
        return _NO_ANSWER[type(error)]
    if is_too_large(error):
        return "larger than max_bytes"
    if isinstance(error, (exceptions.DownloadFailedError, exceptions.ResponseDataLossError)):
        return "the connection broke"
    return type(error).__name__
