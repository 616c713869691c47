"""The browser reaches what the crawl may reach, and nothing else."""

import select
import socket

import pytest

from searchbot.fetch.rendering.executables import installed_browser
from tests.fetch.rendering.apps import app, data_app, failures, script, starting_at
from tests.support.site import Reply, redirect

WAYS_OUT = """
const attempt = action => { try { Promise.resolve(action()).catch(() => {}) } catch {} };
const call = scope => { const peer = new scope.RTCPeerConnection({iceServers: [
    {urls: 'stun:@udp'}, {urls: 'turn:@tcp?transport=tcp', username: 'a', credential: 'b'}]});
    peer.createDataChannel('a'); return peer.setLocalDescription() };
const work = code => new Worker(URL.createObjectURL(new Blob([code])));
attempt(() => fetch('http://@tcp/fetch'));
attempt(() => fetch('/bounce'));
attempt(() => new WebSocket('ws://@tcp/socket'));
attempt(() => new WebTransport('https://@udp/').ready);
attempt(() => new EventSource('http://@tcp/events'));
attempt(() => navigator.sendBeacon('http://@tcp/beacon'));
attempt(() => navigator.serviceWorker.register('/worker.js'));
attempt(() => work('fetch("http://@tcp/worker"); new WebSocket("ws://@tcp/worker")'));
attempt(() => new SharedWorker(URL.createObjectURL(new Blob(['fetch("http://@tcp/shared")']))));
attempt(() => window.open('http://@tcp/popup'));
attempt(() => call(window));
attempt(() => call(document.body.appendChild(document.createElement('iframe')).contentWindow));
attempt(() => fetch('/things/1', {method: 'DELETE'}));
setTimeout(() => show('Done.'), 1000);
"""
HINTS = """<link rel=preconnect href=http://@tcp><link rel=prefetch href=http://@tcp/prefetch>
<link rel=stylesheet href=http://@tcp/style.css><script src=http://@tcp/script.js></script>
<script type=speculationrules>{"prefetch": [{"urls": ["http://@tcp/next"]}],
"prerender": [{"urls": ["/next"]}]}</script>
<style>@font-face {font-family: a; src: url(/font.woff2)} body {font-family: a}</style>"""
EMBEDDED = "<img src=/picture><video autoplay src=/film></video><iframe src=http://@tcp/frame></iframe>"


@pytest.mark.parametrize("headless", [True, False], ids=["shell", "whole-browser"])
def test_no_page_gets_the_browser_to_connect_outside_or_to_load_media(serve, project, headless):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        outside, datagrams = (f"127.0.0.1:{listener.getsockname()[1]}" for listener in (tcp, udp))
        site = serve(
            {
                "/": app(WAYS_OUT, HINTS, EMBEDDED).replace("@tcp", outside).replace("@udp", datagrams),
                "/bounce": redirect(f"http://{outside}/bounced"),
                "/leave": app(f"location = 'http://{outside}/left'"),
            }
        )

        browser = {"executable": installed_browser("", headless=headless)}
        starting_at(project, site, ["/", "/leave"], browser=browser).crawl()

        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert site.paths() == ["/", "/bounce", "/leave"]
    assert project.field("content") == {"/": "Done."}


def test_named_hosts_serve_scripts_but_get_no_secrets_and_are_not_crawled(serve, project):
    unnamed = serve({"/app.js": script("show('Unnamed.')")})
    cdn = serve(
        {
            "/app.js": script("show(`From the CDN.<a href=${document.currentScript.src}.html></a>`)"),
            "/data": "Moved data.",
            "/private": "Not for other origins.",
        }
    )
    site = serve(
        {
            "/cdn": app("", head=f'<script defer src="{cdn.url}/app.js"></script>'),
            "/unnamed": app("", head=f'<script defer src="{unnamed.url}/app.js"></script>'),
            "/token": Reply(body=data_app("/api", "{headers: {'X-Token': 't'}}"), headers={"Set-Cookie": "id=7"}),
            "/api": redirect(f"{cdn.url}/data"),
            "/cross": data_app(f"{cdn.url}/private"),
        }
    )
    paths = ["/cdn", "/unnamed", "/token", "/cross"]

    starting_at(project, site, paths, auth={"token": "secret"}, browser={"hosts": [cdn.host]}).crawl(code=1)

    assert project.field("content") == {
        "/cdn": "From the CDN.",
        "/cross": "Something went wrong.",
        "/token": "Moved data.",
    }
    assert failures(project) == {"/unnamed": f"it stays empty without {unnamed.host}; see browser.hosts"}
    (api,) = (hit.headers for hit in site.hits if hit.path == "/api")
    assert (api["x-token"], api["cookie"], api["authorization"]) == ("t", "id=7", "Bearer secret")
    assert cdn.paths() == ["/app.js", "/data", "/private"]
    assert not any({"x-token", "cookie", "authorization"} & set(hit.headers) for hit in cdn.hits)
    assert unnamed.hits == []


def test_a_page_makes_a_limited_number_of_requests(serve, project):
    flood = "Promise.allSettled(Array.from({length: 510}, () => fetch('/drop'))).then(() => show('Word. '.repeat(50)))"
    site = serve({"/": app(flood), "/drop": Reply(seconds=0.002)})

    starting_at(project, site, ["/"], concurrency=2, browser={"timeout": 120}).crawl()

    assert site.paths().count("/drop") == 500
    assert site.most_active <= 2
    assert project.paths() == ["/"]
