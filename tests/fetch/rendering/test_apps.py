"""Routes, "not found" views, tabs and accordions, in real Chromium."""

from tests.fetch.rendering.apps import app, starting_at
from tests.support.project import path_of
from tests.support.site import Reply, redirect

ROUTER = """
    const views = %s;
    show(views[location.hash.replace(/^#!?/, '') || '/'] ?? `<h1>Sorry</h1><p>${location.hash} was not found here.</p>`)
"""
LINKS = ["#/", "#/guide", "#/guide#part", "#!/old", "#/item?id=7", "#/codes/404", "#/gone", "#/dead", "#top"]
VIEWS = {
    "/": "<p>Home.</p>" + "".join(f"<a href='{link}'></a>" for link in LINKS),
    "/guide": "<h2 id=setup>Setup</h2><a href='#/guide?id=setup'></a>",
    "/old": "Hashbang.",
    "/item?id=7": "Item seven.",
    "/codes/404": "Status 404 means that a server has no such file.",
    "/gone": "Here for now.",
}


def test_routes_are_pages_through_crawl_apply_explain_and_recrawl(serve, project):
    site = serve({"/app": redirect("/app/"), "/app/": app(ROUTER % VIEWS)})
    expected = {
        "/app/": "Home.",
        "/app/#/guide": "Setup",
        "/app/#!/old": "Hashbang.",
        "/app/#/item?id=7": "Item seven.",
        "/app/#/codes/404": VIEWS["/codes/404"],
        "/app/#/gone": "Here for now.",
    }

    starting_at(project, site, ["/app#/guide", "/app/"]).crawl()

    assert project.field("content") == expected
    assert [path_of(row["url"]) for row in project.report()["broken_links"]] == ["/app/#/dead"]
    assert site.paths().count("/app/") == len(expected) + 1, "an anchor is no page"
    assert [hit["url"] for hit in project.search("seven")["hits"]] == [f"{site.url}/app/#/item?id=7"]
    assert "Hashbang." in project.command("explain", f"{site.url}/app/#!/old").stdout

    views = {route: html for route, html in VIEWS.items() if route != "/gone"}
    site.pages["/app/"] = app(ROUTER % (views | {"/item?id=7": "Item seven. Sold."}))
    project.command("crawl", "--url", f"{site.url}/app/#/item?id=7")
    expected["/app/#/item?id=7"] = "Item seven. Sold."
    assert project.field("content") == expected

    project.crawl()
    del expected["/app/#/gone"]
    assert project.field("content") == expected

    project.configure(url_filter="-!/old").command("apply")
    del expected["/app/#!/old"]
    assert project.field("content") == expected


def test_an_error_view_without_routes_is_told_from_a_page_about_errors(serve, project):
    router = app("show({'/': 'Home.', '/docs/a': 'First.'}[location.pathname] ?? 'Seite nicht gefunden')")
    site = serve({"/docs/a": router, "/docs/b": router, "/status": app("show('Files not found today: 3')")})

    starting_at(project, site, site.pages).crawl(code=None)

    assert project.field("content") == {"/docs/a": "First.", "/status": "Files not found today: 3"}


SHARED_PANEL = """
    show(`<div role=tablist><button role=tab aria-selected=true>A</button><button role=tab>B</button>
        <button role=tab>C</button><button role=tab>D</button></div><div role=tabpanel><p>First.</p></div><p>End.</p>`);
    const put = text => document.querySelector('[role=tabpanel] p').textContent = text;
    const load = url => { put('Loading…'); fetch(url).then(r => r.ok ? r.text() : 'Error.').then(put) };
    const [, b, c, d] = document.querySelectorAll('button');
    b.onclick = () => put('Second.');
    c.onclick = () => load('/third');
    d.onclick = () => load('/missing');
"""
REDRAWN = """
    const texts = ['One.', 'Two.', 'Three.'];
    const draw = chosen => show('<div role=tablist>' + texts.map((_, n) =>
        `<button role=tab aria-selected=${n == chosen} onclick=draw(${n})>T${n}</button>`).join('')
        + `</div><div role=tabpanel>${texts[chosen]}</div>`);
    draw(0);
"""
ACCORDIONS = """
    show(`<h3><button aria-expanded=false aria-controls=a>Q1</button></h3><div id=a hidden>Hidden answer.</div>
        <h3><button aria-expanded=false onclick="this.parentNode.insertAdjacentHTML('afterend', '<p>Late answer.</p>')"
        >Q2</button></h3><details ontoggle="this.append('Toggled answer.')"><summary>Q3</summary></details>
        <x-faq></x-faq><div hidden>Never shown.</div>`);
    document.querySelector('x-faq').attachShadow({mode: 'open'}).innerHTML =
        `<button aria-expanded=false aria-controls=b onclick="this.nextSibling.append('Shadow answer.')">Q4</button>`
        + '<p id=b></p>';
"""
HARMFUL = """
    show(`<p>Stays.</p><div><button aria-expanded=false onclick="fetch('/save', {method: 'POST'})"></button>
        <button aria-expanded=false onclick="fetch('/logout'); location = '/elsewhere'"></button>
        <button onclick="fetch('/plain-button')"></button>
        <nav><button aria-expanded=false onclick="fetch('/menu')"></button></nav>
        <button aria-expanded=false onclick="show('')"></button></div>`);
"""


def test_what_a_visitor_can_open_is_text_and_opening_it_changes_nothing(serve, project):
    pages = {"/tabs": SHARED_PANEL, "/redrawn": REDRAWN, "/accordions": ACCORDIONS, "/harmful": HARMFUL}
    charset = "<meta charset=utf-8>"
    site = serve({**{path: app(code, charset) for path, code in pages.items()}, "/third": Reply(body="Third.")})

    starting_at(project, site, pages).crawl()

    assert {path: text.split("\n") for path, text in project.field("content").items()} == {
        "/tabs": ["A", "B", "C", "D", "First.", "Second.", "Third.", "End."],
        "/redrawn": ["T0", "T1", "T2", "One.", "Two.", "Three."],
        "/accordions": ["Q1", "Hidden answer.", "Q2", "Late answer.", "Q3", "Toggled answer.", "Q4", "Shadow answer."],
        "/harmful": ["Stays."],
    }
    assert set(site.paths()) == {*pages, "/third", "/missing"}
