"""A loopback proxy in front of a real engine. It records requests and injects the faults that its attributes name."""

import base64
import datetime
import gzip
import http.client
import ipaddress
import json
import ssl
import sys
import threading
from contextlib import closing
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

THROTTLED = {"type": "es_rejected_execution_exception", "reason": "the write queue is full"}


def basic_auth(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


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
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.proxy = self
        self.port = self._server.server_port
        self.url = f"{'https' if tls_folder else 'http'}://127.0.0.1:{self.port}"
        if tls_folder:
            self.ca_file, context = private_tls(tls_folder)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.down = True
        self._server.shutdown()
        self._server.server_close()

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


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError | ssl.SSLError):  # clients are killed on purpose
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        proxy = self.server.proxy
        length = int(self.headers.get("content-length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionResetError
        if self.headers.get("content-encoding") == "gzip":
            body = gzip.decompress(body)
        request = Request(self.command, self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        proxy.requests.append(request)
        if proxy.down:
            self.close_connection = True
            return
        request.status, content, *extra = proxy._answer(request)
        is_raw = isinstance(content, bytes)
        payload = content if is_raw else json.dumps(content).encode()
        headers = {"content-type": "text/html" if is_raw else "application/json", "content-length": len(payload)}
        self.send_response(request.status)
        for name, value in {**headers, **dict(*extra)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else payload)

    do_DELETE = do_GET = do_HEAD = do_POST = do_PUT = _serve  # noqa: N815

    def log_message(self, *_):
        pass


def private_tls(folder):
    """A certificate for loopback that is its own authority."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=searchbot tests")
    now = datetime.datetime.now(datetime.UTC)
    day = datetime.timedelta(days=1)
    addresses = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
        .add_extension(addresses, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    ca_file, key_file = folder / "ca.pem", folder / "key.pem"
    ca_file.write_bytes(certificate.public_bytes(pem))
    key_file.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(ca_file, key_file)
    return ca_file, context
