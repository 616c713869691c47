"""One crawled site, one server and one browser for all of these tests."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from searchbot.fetch.rendering.executables import BROWSERS_ON_PATH
from tests.support.project import Project
from tests.support.site import Site, page
from tests.web.served import serving

MARKUP = "&lt;img src=x onerror=alert(1)&gt;&quot;"
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def garden():
    pages = {}
    for n in range(1, 25):
        head = f'<meta name="author" content="Author {n % 12}">'
        head += f'<meta property="article:published_time" content="2020-01-{n:02}T12:00:00Z">'
        pages[f"/{('news', 'help', 'forum')[n % 3]}/{n}"] = page(
            f"Note {n}", f"Turn the compost in bay {n}.", head=head
        )
    author = f'<meta name="author" content="{MARKUP} &amp; a=b">'
    pages["/markup?a=1&b=2"] = page(f"Odd {MARKUP}", f"🌱 Odd {MARKUP} zucchini {'long' * 40}", head=author)
    pages["/trimmed"] = page("Trimmed", "Sow beans <i class=ad>buy raffle tickets</i> in May.</p><p class=ad>Join us.")
    pages["/pests"] = page("Pests", "Who eats what.</p><h2 id=slugs>Slugs</h2><p>They love lettuce and beer.")
    pages["/elsewhere"] = page("Elsewhere", "Rhubarb, by another scheme.")
    return {"/": page("Home", "Welcome.", [*pages, "/gone", *(f"/private/{n}" for n in range(105))]), **pages}


@pytest.fixture(scope="package")
def site():
    site = Site(garden())
    yield site
    site.stop()


def crawl_garden(project, site):
    """Twice. Returns a function that crawls it again."""
    folder = project.folder
    project.configure(
        site,
        meta="author->Author",
        categories="/(news|help|forum)/->Section->$1",
        routes="/news/->@_news",
        url_filter="-/private/",
        ignore=[{"css": ".ad"}],
        url_rewrites=[{"prefix": f"{site.url}/trimmed", "to": "https://www.abc.test/beans"}],
        boilerplate="off",
        render="never",
    )
    (folder / "schemes.py").write_text(
        "class Relink:\n"
        "    def process_item(self, item):\n"
        "        return {**item, 'url': 'javascript:alert(1)'} if item['title'] == 'Elsewhere' else item\n"
    )
    project.environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    relinking = ("-s", 'ITEM_PIPELINES={"schemes.Relink": 300}')
    project.crawl(*relinking)
    site.pages["/"] = site.pages["/"].replace("Welcome.", "Welcome back.")
    project.crawl(*relinking)
    return lambda: project.crawl(*relinking)


@pytest.fixture(scope="package")
def crawled(tmp_path_factory, site):
    """abc is crawled twice; shed holds one page; new was never crawled."""
    folder = tmp_path_factory.mktemp("web")
    project = Project(folder)
    crawl_garden(project, site)
    (folder / "files").mkdir()
    (folder / "files" / "tools.txt").write_text("Tools\n\nA fork for compost.")
    Project(folder, "shed").configure(start_urls=[str(folder / "files")]).crawl()
    Project(folder, "new").configure(site)
    return project


@pytest.fixture(scope="package")
def server(crawled, site):
    (crawled.folder / "own.css").touch()
    options = ("--css", "own.css", "--allow-origin", site.url, "--allow-host", "www.abc.test")
    with serving(crawled, "abc", "shed,new", *options) as server:
        yield server


# Playwright runs an event loop in this thread, which must end before other modules' tests start one.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        executable = next(filter(None, map(shutil.which, BROWSERS_ON_PATH)))
        yield playwright.chromium.launch(executable_path=executable, args=QUIET)


@pytest.fixture
def visit(browser, server, site):
    """Opens a tab. The test fails if a script does, or if the page breaks its policy or asks another host."""
    contexts, faults = [], []

    def note_request(request):
        if not request.url.startswith((f"{server.url}/", f"{site.url}/")):
            faults.append(request.url)

    def open_tab(path, as_owner=False, **options):
        contexts.append(browser.new_context(base_url=server.url, **options))
        tab = contexts[-1].new_page()
        tab.on("request", note_request)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        if as_owner or path.startswith("/owner/"):
            contexts[-1].request.post("/login", form={"secret": server.secret})
        tab.goto(path)
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert not faults
