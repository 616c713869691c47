"""Which pages are rendered, and what becomes of them, in real Chromium."""

import time

from tests.fetch.rendering.apps import app, data_app, failures, script, starting_at
from tests.support.site import Reply, page, redirect

COMPONENT = """customElements.define('x-card', class extends HTMLElement { connectedCallback() {
    this.attachShadow({mode: 'open'}).innerHTML = '<p>Inside <slot></slot></p>' } });
    show('<x-card>a component.</x-card>')"""


def test_a_static_site_does_not_even_import_playwright(serve, project):
    tracker = '<script async src="/matomo.js"></script><script>var _paq = []</script>'
    data = '<script type="application/ld+json">{}</script>'
    site = serve({"/": page("Home", "Hello.", ["/data"], head=tracker), "/data": page("Data", "Hi.", head=data)})

    log = project.configure(site).crawl(env=project.environment | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr

    assert "searchbot.rules.pages.shells" in log
    assert "playwright" not in log
    assert project.field("content") == {"/": "Hello.", "/data": "Hi."}


def test_shells_are_indexed_and_followed_as_the_browser_shows_them(serve, project):
    links = ["/data", "/post", "/latin", "/late", "/component", "/routed", "/hidden", "/static", "/a", "/b"]
    anchors = "".join(f"<a href={link}></a>" for link in links)
    site = serve(
        {
            "/": app(f"show('<p>Home.</p>{anchors}')", body="<noscript>Turn scripts on.</noscript>"),
            "/data": data_app("/api/old"),
            "/api/old": redirect("/api/new"),
            "/api/new": "Grüße.",
            "/post": data_app("/api/echo", "{method: 'POST', body: 'Posted.'}"),
            "/api/echo": lambda hit: Reply(body=hit.body),
            "/latin": Reply(
                body=app("show('Café.')", head="<meta charset=latin1>").encode("latin-1"),
                headers={"Content-Type": "text/html"},
            ),
            "/late": app("show('Loading…'); setTimeout(() => show('Late.'), 700)"),
            "/component": app(COMPONENT),
            "/routed": app("history.replaceState(null, '', '/deep/er'); show('Routed.<a href=leaf></a>')"),
            "/deep/leaf": page("Leaf", "Leaf."),
            "/hidden": Reply(body=app("show('Hidden.')"), headers={"X-Robots-Tag": "noindex"}),
            "/static": page("Static", "Static.", head='<script src="/menu.js"></script>'),
            **dict.fromkeys(["/a", "/b"], app("", body='<script defer src="/app.js"></script>')),
            "/app.js": script("show('Bundled at ' + location.pathname)"),
        }
    )

    starting_at(project, site, ["/"], browser={"pages": 1}).crawl()

    assert project.field("content") == {
        "/": "Home.",
        "/a": "Bundled at /a",
        "/b": "Bundled at /b",
        "/component": "Inside a component.",
        "/data": "Grüße.",
        "/deep/leaf": "Leaf.",
        "/late": "Late.",
        "/latin": "Café.",
        "/post": "Posted.",
        "/routed": "Routed.",
        "/static": "Static.",
    }
    assert len(site.paths()) == len(set(site.paths())), "no page or script is fetched twice"
    assert "/menu.js" not in site.paths()
    assert len({hit.headers["user-agent"] for hit in site.hits}) == 1


def test_pages_that_redirect_or_never_end_cost_one_deadline(serve, project):
    site = serve(
        {
            "/script": app("location.replace('/one')"),
            "/refresh": app("", head='<meta http-equiv="refresh" content="0; url=/two">'),
            "/to-excluded": app("location = '/excluded'"),
            "/one": page("One", "One."),
            "/two": page("Two", "Two."),
            "/reloading": app("show('Reloading for ever.')", head='<meta http-equiv="refresh" content="0">'),
            "/loading": app("show('So far.')") + '<script src="/never"></script>',
            "/never": Reply(seconds=60),
            "/growing": app("show('Growing.'); setInterval(() => document.body.append(new Image()), 20)"),
            "/busy": app("while (true) {}"),
        }
    )
    paths = ["/busy", "/loading", "/growing", "/script", "/refresh", "/to-excluded", "/reloading"]
    started = time.monotonic()

    starting_at(project, site, paths, url_filter="-excluded", browser={"timeout": 4, "quiet": 0.5}).crawl(code=1)

    assert time.monotonic() - started < 50
    assert project.field("content") == {
        "/growing": "Growing.",
        "/loading": "So far.",
        "/one": "One.",
        "/reloading": "Reloading for ever.",
        "/two": "Two.",
    }
    assert failures(project) == {"/busy": "its scripts were still busy at browser.timeout"}
    assert "/excluded" not in site.paths()


def test_always_renders_all_html_up_to_the_selector_but_no_pdf(serve, project):
    late = "<script>setTimeout(() => document.body.innerHTML = '<p id=done>Final.</p>', 800)</script>"
    pdf = one_page_pdf("Words of the PDF")
    site = serve(
        {
            "/": page("Home", "Early words. " * 30, head=late),
            "/huge": app("show('<p id=done>' + 'é'.repeat(30000))"),
            "/file.pdf": Reply(body=pdf, headers={"Content-Type": "application/pdf"}),
            "/mislabelled": Reply(body=one_page_pdf("Another PDF")),
        }
    )

    starting_at(project, site, site.pages, render="always", max_bytes="50kB", browser={"wait_for": "#done"})
    project.crawl(code=1)

    assert project.field("content") == {"/": "Final.", "/file.pdf": "Words of the PDF", "/mislabelled": "Another PDF"}
    assert failures(project) == {"/huge": "larger than max_bytes"}


def one_page_pdf(text):
    stream = f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()
