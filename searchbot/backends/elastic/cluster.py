"""Call the cluster: wait out passing failures, and explain the others."""

import re
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

import elasticsearch
from elasticsearch import ApiError, Elasticsearch, TransportError

from searchbot.backends.connection import Connection, address_of, credentials_of
from searchbot.backends.elastic.client import describe, open_client
from searchbot.backends.elastic.node import proxy_note
from searchbot.errors import BackendError, BackendSetupError

_T = TypeVar("_T")

_PASSING_STATUSES = {429, 502, 503, 504}
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 4.0
_SHORTEST_TIMEOUT_SECONDS = 20.0
PRIVILEGES = ("manage", "read", "write")


class PartialAnswerError(TransportError):
    """Some shards did not answer, as when an index is replaced during a search."""


class Backoff:
    """Pauses that double, until the retry timeout is over."""

    def __init__(self, retry_timeout: float) -> None:
        self._deadline = time.monotonic() + retry_timeout
        self._pause = _FIRST_PAUSE_SECONDS

    def wait(self) -> bool:
        """Whether another attempt is due."""
        remaining = self._deadline - time.monotonic()
        if remaining <= 0:
            return False
        time.sleep(min(self._pause, remaining))
        self._pause = min(self._pause * 2, _LONGEST_PAUSE_SECONDS)
        return True


class Cluster:
    """The official client, with retries and with error messages that name a remedy."""

    def __init__(self, connection: Connection, retry_timeout: float) -> None:
        self.location = describe(connection)
        self.retry_timeout = retry_timeout
        self._connection = connection

    @cached_property
    def client(self) -> Elasticsearch:
        return open_client(self._connection).options(request_timeout=max(self.retry_timeout, _SHORTEST_TIMEOUT_SECONDS))

    def call(self, request: Callable[[Elasticsearch], _T]) -> _T:
        """Repeat a request while the cluster is away or busy. Call it within `explaining_failures`."""
        backoff = Backoff(self.retry_timeout)
        while True:
            try:
                return request(self.client)
            except (ApiError, TransportError) as error:
                if not (_may_pass(error) and backoff.wait()):
                    raise

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except (ApiError, TransportError) as error:
            failure = self._explain_refusal(error) if isinstance(error, ApiError) else self._explain_silence(error)
            message = str(failure)
            for secret in credentials_of(self._connection).values():  # a gateway may quote the request's headers
                message = message.replace(secret, "***")
            raise type(failure)(message + proxy_note(address_of(self._connection))) from None

    def close(self) -> None:
        if client := self.__dict__.pop("client", None):
            client.close()

    def _explain_refusal(self, error: ApiError) -> BackendError:
        status = error.meta.status
        if status in (401, 403) and _gateway_message(error):
            return BackendSetupError(
                f"{self.location} denies access ({cause_of(error)}). If this is Amazon OpenSearch Service: searchbot "
                "does not sign requests (SigV4). Give it a user name and password, and an access policy that admits "
                "unsigned requests."
            )
        if status == 407:
            return BackendSetupError(
                f"The proxy for {self.location} wants other credentials (HTTP 407). "
                "Write it like http://name:password@host:port."
            )
        if status == 401:
            return BackendSetupError(
                f"{self.location} wants other credentials (HTTP 401). "
                "Set elasticsearch.api_key, or elasticsearch.username and elasticsearch.password."
            )
        if status == 403 and error.message != "cluster_block_exception":
            return BackendSetupError(
                f"{self.location} denies access ({cause_of(error)}). Grant the privileges "
                f"{', '.join(PRIVILEGES)} on the profile's indices, and on OpenSearch the cluster permissions for "
                "bulk and scroll, as docs/elasticsearch.md shows."
            )
        if 300 <= status < 400:
            return BackendSetupError(
                f"{self.location} redirects (HTTP {status}), and credentials are never sent on. "
                "Set elasticsearch.url to the cluster's own address, not Kibana's or a login page's."
            )
        return BackendError(f"{self.location} failed a request ({cause_of(error)}). Check the cluster and run again.")

    def _explain_silence(self, error: TransportError) -> BackendError:
        if isinstance(error, elasticsearch.SerializationError):
            return self.not_a_cluster()
        if _is_tls_mismatch(error):
            return BackendSetupError(
                f"No trusted connection to {self.location}: {error.message}. If the cluster has its own certificate "
                "authority, set elasticsearch.ca_file. If it does not use TLS, write http:// in its URL."
            )
        cause = re.sub(r"^HTTPS?Connection\w*\(.*?\): ", "", str(error.message))
        return BackendError(
            f"Cannot reach {self.location}: {cause}. Check that it is running, and the host, port and "
            "http:// or https:// in its URL."
        )

    def not_a_cluster(self) -> BackendSetupError:
        return BackendSetupError(
            f"What answers in place of {self.location} is not Elasticsearch or OpenSearch. "
            "Check the port and path in elasticsearch.url."
        )


def cause_of(error: ApiError) -> str:
    details = _gateway_message(error) or (error.body.get("error") if isinstance(error.body, dict) else None)
    return f"HTTP {error.meta.status}" + (f", {describe_failure(details)}" if details else "")


def _gateway_message(error: ApiError) -> str | None:
    """Amazon's gateway answers in a form of its own."""
    match error.body:
        case {"Message": str(message)} | {"message": str(message)} if "error" not in error.body:
            return message
    return None


def describe_failure(details: Any) -> str:
    """An engine's error object in one line."""
    if not isinstance(details, dict):
        return str(details)
    deepest = details
    while deepest.get("caused_by"):
        deepest = deepest["caused_by"]
    outer, inner = details.get("reason") or "", deepest.get("reason") or ""
    return f"{details.get('type')}: {outer}" + ("" if inner in outer else f"; {inner}")


def _is_tls_mismatch(error: TransportError) -> bool:
    """A connection that merely breaks off during TLS is an outage."""
    return isinstance(error, elasticsearch.SSLError) and not any(
        isinstance(cause, ssl.SSLEOFError) for wrapper in error.errors for cause in (wrapper, *wrapper.args)
    )


def _may_pass(error: ApiError | TransportError) -> bool:
    if isinstance(error, ApiError):
        return error.meta.status in _PASSING_STATUSES
    return not isinstance(error, elasticsearch.SerializationError) and not _is_tls_mismatch(error)
