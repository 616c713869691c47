"""A loopback proxy in front of a real engine. It records requests and injects the faults that its attributes name."""

import gzip
import http.client
import json
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from tests.support.loopback import LoopbackServer, api_answer, basic_auth
from tests.support.tls import private_tls

THROTTLED = {"type": "es_rejected_execution_exception", "reason": "the write queue is full"}


@dataclass
class Request:
    method: str
    path: str  # with the query string
    headers: dict  # names in lower case
    body: bytes
    status: int | None = None  # None if the connection was dropped

    @property
    def is_bulk(self):
        return "/_bulk" in self.path

    @property
    def operations(self):
        """A bulk request's (action, id, lines)."""
        found = []
        lines = iter(self.body.splitlines(keepends=True))
        for line in lines:
            ((action, target),) = json.loads(line).items()
            found.append((action, target["_id"], line if action == "delete" else line + next(lines)))
        return found

    @property
    def ids(self):
        return [key for _, key, _ in self.operations]


class FaultyProxy:
    """Use it in a `with` block and point the client at `url`. Faults may be switched at any time.

    With `tls_folder`, it serves HTTPS under a private authority whose certificate is `ca_file`.
    """

    def __init__(self, upstream, tls_folder=None):
        self.requests = []
        self.down = False  # drop every connection without an answer
        self.authorization = None  # 401 unless this is the Authorization header
        self.max_bytes = None  # 413 for larger bodies
        self.throttle_requests = 0  # 429 for this many bulk requests; math.inf for all
        self.throttle_items = 0  # 429 for this many bulk items, the first of each request first
        self.intercept = None  # called with each Request; may return (status, JSON or bytes[, headers]) to answer it
        self._upstream = urlsplit(upstream)
        self.ca_file, tls = private_tls(tls_folder) if tls_folder else (None, None)
        self._server = LoopbackServer(self._serve, tls=tls)
        self.port, self.url = self._server.server_port, self._server.url

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.down = True
        self._server.stop()

    @property
    def bulks(self):
        return [request for request in self.requests if request.is_bulk]

    def forward(self, request, body=None):
        """The engine's own (status, JSON) for a request."""
        upstream = self._upstream
        headers = {name: value for name, value in request.headers.items() if name in ("accept", "content-type")}
        if upstream.username:
            headers["authorization"] = basic_auth(unquote(upstream.username), unquote(upstream.password or ""))
        connect = http.client.HTTPSConnection if upstream.scheme == "https" else http.client.HTTPConnection
        with closing(connect(upstream.hostname, upstream.port, timeout=60)) as connection:
            connection.request(request.method, upstream.path + request.path, body or request.body or None, headers)
            reply = connection.getresponse()
            return reply.status, json.loads(reply.read() or "{}")

    def _serve(self, method, path, headers, body):
        if headers.get("content-encoding") == "gzip":
            body = gzip.decompress(body)
        if not path.startswith("/"):  # as a client asks a forward proxy
            path = "/" + path.split("/", 3)[3]
        self.requests.append(request := Request(method, path, headers, body))
        if self.down:
            return None
        answer = api_answer(*self._answer(request))
        request.status = answer[0]
        return answer

    def _answer(self, request):
        if self.authorization and request.headers.get("authorization") != self.authorization:
            return 401, {"error": {"type": "security_exception", "reason": "unable to authenticate"}, "status": 401}
        if self.max_bytes and len(request.body) > self.max_bytes:
            return 413, b"<html>Request Entity Too Large</html>"
        if self.intercept and (answer := self.intercept(request)):
            return answer
        if request.is_bulk and self.throttle_requests:
            self.throttle_requests -= 1
            return 429, {"error": THROTTLED, "status": 429}
        if request.is_bulk and self.throttle_items:
            return self._throttle_some(request)
        return self.forward(request)

    def _throttle_some(self, request):
        operations = request.operations
        count = min(self.throttle_items, len(operations))
        self.throttle_items -= count
        items = [{action: {"_id": key, "status": 429, "error": THROTTLED}} for action, key, _ in operations[:count]]
        if rest := b"".join(lines for _, _, lines in operations[count:]):
            items += self.forward(request, rest)[1]["items"]
        return 200, {"errors": True, "items": items}
