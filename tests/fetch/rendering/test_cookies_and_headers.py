"""What a rendered page keeps of HTTP."""

from tests.fetch.rendering.apps import app, starting_at
from tests.support.site import Reply, page


def test_a_scripts_cookie_goes_with_its_requests_and_a_link_header_counts(serve, project):
    home = app("document.cookie = 'lang=de'; fetch('/api').then(r => r.text()).then(show)")
    site = serve(
        {
            "/": Reply(body=home, headers={"Set-Cookie": "id=7", "Link": "</other>; rel=canonical"}),
            "/api": lambda hit: hit.headers["cookie"],
            "/other": lambda hit: page("Other", hit.headers["cookie"]),
        }
    )

    starting_at(project, site, ["/"]).crawl()

    assert project.field("content") == {"/": "id=7; lang=de", "/other": "id=7"}
