"""The guard on pages that stand in a site's template, each under a heading of its own."""

import random

import pytest

from tests.support.site import page, prose

ERROR = "Sorry, this content could not be loaded because our database is not available. Please try again later."


def templated(path, text, links=()):
    title = prose(f"title {path}", 7)
    anchors = "".join(f'<a href="{link}"></a>' for link in links)
    return (
        f"<title>{title} | Acme</title><nav><a href='/'>Home</a></nav>"
        f"<main><h1>{title}</h1><p>{text}</p>{anchors}</main><footer>Imprint</footer>"
    )


def refresh_to(target):
    return f'<meta http-equiv="refresh" content="0;url={target}"><a href="{target}">Redirecting</a>'


def request_id():
    return prose(random.random(), 1)


def paths_of(section, size=3):
    return [f"/{section}/{prose(f'{section} {n}', 1)}.html" for n in range(size)]


def text_of(path):
    return prose(path, 12 if path.startswith("/short") else 90)


@pytest.fixture
def crawled(serve, project):
    def crawl(paths):
        pages = {path: templated(path, text_of(path)) for path in paths}
        site = serve({"/": templated("/", prose("/"), paths), **pages})
        project.configure(site).crawl()
        return site

    return crawl


FAULTS = {
    "short": lambda hit: templated(hit.path, ERROR),
    "short-with-id": lambda hit: templated(hit.path, f"The service is down for maintenance. Quote {request_id()}."),
    "with-id": lambda hit: templated(hit.path, f"Zugriff vorübergehend gesperrt.</p><p>Kennung {request_id()}"),
    "empty": lambda hit: templated(hit.path, ""),
    "japanese": lambda hit: page("確認中", f"ブラウザを確認しています番号は{request_id()}です"),
    "two-words": lambda hit: page("Blocked", f"Request {request_id()}"),
    "refresh": lambda hit: refresh_to("/captcha"),
}


def test_each_kind_of_error_is_held_on_its_own_evidence(crawled, project):
    healthy = paths_of("well", 22)  # so that the faults together are less than half of the site
    broken = {path: fault for name, fault in FAULTS.items() for path in paths_of(name)}
    site = crawled([*healthy, *broken])
    before = project.documents()
    site.pages |= broken | {"/captcha": page("Robot check", "Checking the security of your connection.")}

    project.command("crawl", f"--url={paths_of('short-with-id')[1]}", code=1)
    said = project.crawl(code=1).stderr

    assert project.documents() == before
    assert said.count("The change is held") == said.count("turned into the same one") == 1


def test_shorter_rewrites_and_moves_without_a_redirect_status_go_through(crawled, project):
    rewritten, refreshed, linked = paths_of("rewritten", 14), paths_of("refreshed"), paths_of("linked")
    site = crawled([*rewritten, *refreshed, *linked])
    site.pages |= {path: templated(path, f"{prose(f'new {path}', 15)}. Was this helpful?") for path in rewritten}
    site.pages |= {f"/new{path}": site.pages[path] for path in [*refreshed, *linked]}
    site.pages |= {path: refresh_to(f"/new{path}") for path in refreshed}
    site.pages |= {path: page("Moved", "This page has moved.", [f"/new{path}"]) for path in linked}

    project.crawl()

    texts = project.field("content")
    assert all(prose(f"new {path}", 15) in texts[path] for path in rewritten)
    assert all(text_of(path) in texts[f"/new{path}"] for path in [*refreshed, *linked])
    assert not texts.keys() & set(refreshed)
