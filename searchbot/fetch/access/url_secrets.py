"""Two downloader middlewares that keep the secrets in URLs masked everywhere but in the download itself."""

import logging
from contextlib import suppress
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from searchbot.extract.masking import masked_body
from searchbot.extract.result import UnreadableError
from searchbot.fetch.context import context_of
from searchbot.fetch.responses import FetchError
from searchbot.fetch.scrapy_compat import set_request_url

_MASKED_URL = "masked_url"


class _SecretsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._secrets = context_of(crawler).profile.secrets

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class RevealSecretsMiddleware(_SecretsMiddleware):
    """Gives a request its real URL for as long as it is with the download handler."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Download handlers log the URLs that they are given.
        self._make_record = logging.getLogRecordFactory()
        logging.setLogRecordFactory(self._masked_record)
        crawler.signals.connect(self._restore_logging, signals.engine_stopped)

    def process_request(self, request: Request) -> None:
        if (url := self._secrets.reveal(request.url)) != request.url:
            request.meta[_MASKED_URL] = request.url
            set_request_url(request, url)

    def process_response(self, request: Request, response: Response) -> Response:
        return response.replace(url=request.url) if _restore_url(request) else response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if _restore_url(request):
            exception.args = tuple(self._masked(argument) for argument in exception.args)

    def _masked(self, value: object) -> object:
        return value if (text := self._secrets.mask(str(value))) == str(value) else text

    def _masked_record(self, *args: Any, **kwargs: Any) -> logging.LogRecord:
        record = self._make_record(*args, **kwargs)
        with suppress(TypeError, ValueError, KeyError):  # logging itself reports a message that cannot be formatted
            if (masked := self._secrets.mask(message := record.getMessage())) != message:
                record.msg, record.args = masked, ()
        if record.exc_info:
            record.exc_text = self._secrets.mask(logging.Formatter().formatException(record.exc_info))
        return record

    def _restore_logging(self) -> None:
        logging.setLogRecordFactory(self._make_record)


class MaskSecretsMiddleware(_SecretsMiddleware):
    """Takes the secrets out of the headers and body of every answer, since sites repeat them in links."""

    def process_response(self, request: Request, response: Response) -> Response:
        headers = {name: list(map(self._secrets.mask_bytes, values)) for name, values in response.headers.items()}
        try:
            return response.replace(headers=headers, body=masked_body(response.body, self._secrets))
        except UnreadableError as error:
            raise FetchError(str(error)) from None


def _restore_url(request: Request) -> bool:
    if url := request.meta.pop(_MASKED_URL, None):
        set_request_url(request, url)
    return bool(url)
