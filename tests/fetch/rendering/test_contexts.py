"""Pages follow each other in one tab, and none finds a trace of an earlier one."""

import asyncio
import itertools
from types import SimpleNamespace

import pytest
from scrapy.settings import Settings

from searchbot.fetch.rendering import chromium as chromium_module
from searchbot.fetch.rendering import contexts
from searchbot.fetch.rendering.chromium import Chromium
from searchbot.fetch.rendering.contexts import Purpose
from searchbot.fetch.rendering.executables import installed_browser
from tests.fetch.rendering.apps import app, data_app, starting_at
from tests.support.site import Reply

LOOK_AND_LITTER = """(async () => {
    const folder = await navigator.storage.getDirectory();
    const found = [
        ...Object.keys(localStorage), ...Object.keys(sessionStorage), document.cookie, window.name, window.left,
        document.referrer, history.state, ...(await indexedDB.databases()).map(base => base.name),
        ...await caches.keys(), ...await Array.fromAsync(folder.keys()), ...await navigator.storageBuckets.keys(),
        ...navigation.entries().map(entry => entry.getState()),
        ...(await navigator.locks.query()).held.map(lock => lock.name),
        ...(await navigator.serviceWorker.getRegistrations()).map(worker => worker.scope),
    ];
    const text = `${location.pathname} found [${found.filter(Boolean)}] at step ${history.length}.`;
    const store = `localStorage.local = sessionStorage.session = window.name = window.left = 'left';
        document.cookie = 'script=1; path=/'; indexedDB.open('database')`;
    eval(store);
    setInterval(store, 10);
    onpagehide = () => { eval(store); fetch('/goodbye', {keepalive: true}); navigator.sendBeacon('/goodbye') };
    onbeforeunload = event => event.preventDefault();
    navigation.updateCurrentEntry({state: 'entry'});
    history.pushState('state', '');
    navigator.locks.request('lock', () => new Promise(() => {}));
    ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, '/worker.js').catch(() => {});
    await Promise.all([
        caches.open('cache'), folder.getFileHandle('file', {create: true}), navigator.storageBuckets.open('bucket'),
        fetch('/cookie'),
    ]);
    const worker = URL.createObjectURL(new Blob([`setInterval(() => indexedDB.open('worker'), 10)`]));
    %s;
    show(text);
})()"""
ALSO = {
    "/first": "",
    "/popup": "open('/nothing').eval(`setInterval(() => localStorage.popup = 1, 10)`)",
    "/worker": "new Worker(worker)",
    "/shared": "new SharedWorker(worker, {extendedLifetime: true})",
    "/stuck": "onpagehide = () => { while (true) {} }",
    "/isolated": "",
    "/last": "",
}


@pytest.mark.parametrize("headless", [True, False], ids=["shell", "whole-browser"])
def test_a_page_finds_nothing_that_earlier_pages_left(serve, project, headless):
    also = ALSO if headless else dict.fromkeys(["/first", "/last"], "")
    pages = {path: app(LOOK_AND_LITTER % code) for path, code in also.items()}
    if headless:
        pages["/isolated"] = Reply(body=pages["/isolated"], headers={"Cross-Origin-Opener-Policy": "same-origin"})
    site = serve(pages | {"/cookie": Reply(headers={"Set-Cookie": "server=1"})})

    browser = {"pages": 1, "executable": installed_browser("", headless=headless)}
    starting_at(project, site, pages, browser=browser, concurrency=1).crawl()

    assert project.field("content") == {path: f"{path} found [] at step 2." for path in pages}
    assert set(site.paths()) == {*pages, "/cookie"}


def test_routes_and_other_origins_find_nothing_either(serve, project):
    look = app(
        "show(`${location.port}${location.hash} found [${document.cookie}${localStorage.length}${window.name}].`);"
        "document.cookie = 'script=1'; localStorage.local = window.name = 'left'"
    )
    sites = [serve({"/": look}) for _ in range(2)]
    routes = [(site, route) for route in ("#/a", "#/b") for site in sites]
    urls = [f"{site.url}/{route}" for site, route in routes]

    project.configure(start_urls=urls, boilerplate="off", browser={"pages": 1, "quiet": 0.1}).crawl()

    expected = [f"{site.host.split(':')[1]}{route} found [0]." for site, route in routes]
    assert sorted(document["content"] for document in project.documents()) == sorted(expected)


def test_data_that_one_page_got_is_asked_for_again_by_the_next(serve, project):
    numbers = itertools.count(1)
    cached = {"Cache-Control": "max-age=3600", "Access-Control-Allow-Origin": "*"}
    pages = dict.fromkeys(["/a", "/b", "/c", "/d"], data_app("/api", "{cache: 'force-cache'}"))
    pages["/b"] = Reply(body=pages["/b"], headers={"Content-Security-Policy": "sandbox allow-scripts"})
    site = serve(pages | {"/api": lambda _: Reply(body=f"Answer {next(numbers)}.", headers=cached)})

    starting_at(project, site, pages, browser={"pages": 1}, concurrency=1).crawl()

    assert sorted(project.field("content").values()) == [f"Answer {number}." for number in (1, 2, 3, 4)]


def test_a_context_is_kept_only_for_one_origin_and_agent_and_not_for_ever(monkeypatch):
    monkeypatch.setattr(chromium_module, "MAX_SPARE_CONTEXTS", 2)
    chromium = Chromium(SimpleNamespace(settings=Settings(), stats=SimpleNamespace(inc_value=lambda _: None)))
    usual = Purpose("http://site.test", "agent")

    async def take(purpose, new=False):
        async with chromium.empty_context(purpose, new=new) as context:
            return context.page

    async def check():
        try:
            first = await take(usual)
            other_port = await take(Purpose("http://site.test:81", "agent"))
            assert await take(usual) is first is not other_port
            assert await take(Purpose("http://site.test", "other")) is not first
            assert (first.is_closed(), other_port.is_closed()) == (False, True)
            monkeypatch.setattr(contexts, "MAX_PAGES", 0)
            last = await take(usual, new=True)
            assert last is not first
            assert last.is_closed()
        finally:
            await chromium.close()

    asyncio.run(check())
