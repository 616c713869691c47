"""Plain HTTP to a cluster, for the requests that simply succeed."""

import http.client
import json
import ssl
from collections import deque
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import msgspec

from searchbot.index.connection import Connection, address_of, authorization_of, trusted_authorities

_TIMEOUT_SECONDS = 20


class NoAnswerError(Exception):
    """Anything but a whole answer. The official client then repeats the request, waits, or explains."""


class Line:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._idle: deque[http.client.HTTPConnection] = deque()  # threads share it without a lock

    def request(self, path: str, body: dict[str, Any] | None) -> Any:
        address = urlsplit(address_of(self._connection))
        headers = {"accept": "application/json", "content-type": "application/json"}
        headers |= authorization_of(self._connection)
        payload = json.dumps(body).encode() if body else None
        try:
            http_connection = self._idle.pop()
        except IndexError:
            http_connection = self._connect(address.scheme, address.netloc)
        try:
            http_connection.request("POST" if body else "GET", address.path + path, payload, headers)
            reply = http_connection.getresponse()
            answer = msgspec.json.decode(reply.read())
        except (OSError, ValueError, http.client.HTTPException) as error:
            http_connection.close()
            raise NoAnswerError from error
        self._idle.append(http_connection)
        if reply.status != 200:
            raise NoAnswerError
        return answer

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _connect(self, scheme: str, host: str) -> http.client.HTTPConnection:
        if scheme == "https":
            return http.client.HTTPSConnection(host, timeout=_TIMEOUT_SECONDS, context=self._trust)
        return http.client.HTTPConnection(host, timeout=_TIMEOUT_SECONDS)

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        return ssl.create_default_context(cafile=trusted_authorities(self._connection))
