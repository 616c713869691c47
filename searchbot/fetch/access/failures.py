"""The true cause of a failed download. Scrapy calls each failure to connect a refusal, and all others a failure."""

import ssl
from collections.abc import Iterator

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError

from searchbot.fetch.responses import FetchError, TransientError, is_transient


def with_named_cause(error: Exception) -> Exception:
    for cause in _causes(error):
        match cause:
            case aiohttp.ClientConnectorCertificateError():
                why = getattr(cause.certificate_error, "verify_message", "it cannot be verified")
                return TransientError(f"its TLS certificate is not trusted ({why.rstrip('.')})")
            case aiohttp.ClientProxyConnectionError():
                return FetchError("the proxy cannot be reached")
            case aiohttp.ClientHttpProxyError():
                kind = TransientError if is_transient(cause.status) else FetchError
                return kind(f"the proxy answered HTTP {cause.status}")
            case aiohttp.ClientConnectorError(os_error=ConnectionResetError()) if cause.ssl:
                return TransientError("the TLS handshake failed (the server hung up)")
            case ssl.SSLError() if reason := getattr(cause, "reason", None):
                stage = "handshake" if isinstance(error.__cause__, aiohttp.ClientConnectorError) else "connection"
                return TransientError(f"the TLS {stage} failed ({reason.lower().replace('_', ' ')})")
            case HttpProcessingError():
                return TransientError(_fault_in_head(cause.message))
    return error


def _causes(error: BaseException) -> Iterator[BaseException]:
    while error.__cause__:
        yield (error := error.__cause__)


def _fault_in_head(message: str) -> str:
    """The parser's message goes on to quote the answer, which differs from page to page and may hold a cookie."""
    fault = message.partition("b'")[0].partition('b"')[0].partition("bytearray")[0]
    fault = " ".join(fault.split()).rstrip(":. ")[:100]
    return f"its answer has an invalid {'status line' if 'status' in fault.lower() else 'header'} ({fault})"
