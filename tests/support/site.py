"""A tiny site, declared in a test and served over loopback."""

import hashlib
import random
import threading
import time
from dataclasses import dataclass, field

from tests.support.loopback import LoopbackServer


def page(title, text="", links=(), head=""):
    """Links have no words, so that the text is exactly what the test says."""
    anchors = "".join(f'<a href="{link}"></a>' for link in links)
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body><p>{text}</p>{anchors}</body></html>"


def prose(seed, words=60):
    """Made-up words that differ for each seed."""
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("abdefgiklmnoprstu", k=rng.randrange(4, 9))) for _ in range(words))


def hub_and_leaves(count):
    leaves = {f"/{n}": page(f"Page {n}", f"Text of page {n}.") for n in range(count)}
    return {"/": page("Home", "Welcome.", leaves), **leaves}


@dataclass
class Reply:
    status: int = 200
    body: str | bytes = ""
    headers: dict = field(default_factory=dict)
    seconds: float = 0


def redirect(target, status=301, **headers):
    return Reply(status, headers={"Location": target, **headers})


@dataclass
class Hit:
    path: str
    headers: dict
    time: float
    method: str = "GET"
    body: bytes = b""
    status: int | None = None

    @property
    def is_probe(self):
        return self.headers.get("cache-control") == "no-cache"


class Site:
    """`pages` maps a path to HTML, a status, a Reply, or a function of the Hit that returns one of these."""

    def __init__(self, pages, *, etags=True, tls=None, address="127.0.0.1"):
        self.pages = pages
        self.etags = etags
        self.fallback = 404
        self.hits = []
        self.active = self.most_active = 0
        self._lock = threading.Lock()
        self._tls = tls
        self._address = (address, 0)
        self.start()
        self.host, self.url = self._server.host, self._server.url

    def start(self):
        self._server = LoopbackServer(self._serve, self._address, self._tls)
        self._address = self._server.server_address

    def stop(self):
        self._server.stop()

    def paths(self, status=None):
        """What was requested, apart from robots.txt and the guard's probes."""
        hits = (hit for hit in self.hits if hit.path != "/robots.txt" and not hit.is_probe)
        return sorted(hit.path for hit in hits if status in (None, hit.status))

    def probes(self):
        return [hit.path for hit in self.hits if hit.is_probe]

    def _serve(self, method, path, headers, sent):
        hit = Hit(path, headers, time.monotonic(), method, sent)
        with self._lock:
            self.hits.append(hit)
            self.active += 1
            self.most_active = max(self.most_active, self.active)
        reply = self.pages.get(hit.path, 404 if hit.path == "/robots.txt" else self.fallback)
        reply = reply(hit) if callable(reply) else reply
        if not isinstance(reply, Reply):
            reply = Reply(reply) if isinstance(reply, int) else Reply(body=reply)
        time.sleep(reply.seconds)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        status, headers = reply.status, {"Content-Type": "text/html; charset=utf-8", **reply.headers}
        if self.etags and status == 200:
            headers["ETag"] = f'"{hashlib.md5(body).hexdigest()}"'
            if hit.headers.get("if-none-match") == headers["ETag"]:
                status, body = 304, b""
        hit.status = status
        with self._lock:
            self.active -= 1
        return status, headers, body
