"""Unpacks bodies by their Content-Encoding, and names the cause where that fails."""

import re

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import DecompressionError
from scrapy.http import Response

from searchbot.fetch.responses import FetchError, TransientError, header

_SUPPORTED = {b"gzip", b"x-gzip", b"deflate", b"br", b"zstd"}
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_SNIFFED_BYTES = 1024


class DecodingMiddleware(HttpCompressionMiddleware):
    """Like a browser, it ignores labels that name no compression, such as identity, none or utf-8."""

    def __init__(self, *, crawler: Crawler) -> None:
        super().__init__(crawler=crawler)
        self._max_layers = crawler.settings.getint("COMPRESSION_MAX_ENCODINGS")

    async def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if not (written := response.headers.pop("Content-Encoding", None)) or not response.body:
            return response
        labels = [label.strip() for label in b",".join(written).lower().split(b",")]
        supported = [label for label in labels if label in _SUPPORTED]
        if len(supported) > self._max_layers:
            raise FetchError(f"its Content-Encoding has more than {self._max_layers} layers")
        response.headers["Content-Encoding"] = supported
        try:
            decoded = await super().process_response(request, response)
        except DecompressionError:
            raise TransientError(f"its body is not the {b', '.join(supported).decode()} that it claims to be") from None
        assert isinstance(decoded, Response)
        decoded.headers.pop("Content-Encoding", None)
        unknown = [label for label in labels if label not in (*supported, b"identity", b"")]
        if unknown and _is_still_packed(decoded):
            raise FetchError(f"its Content-Encoding {unknown[0][:40].decode('latin-1')!a} is not supported")
        return decoded


def _is_still_packed(response: Response) -> bool:
    """Other types have readers that notice it themselves."""
    is_text = header(response, "Content-Type").lower().startswith("text/")
    return is_text and bool(_BINARY.search(response.body, 0, _SNIFFED_BYTES))
