"""What was stored with a secret in its URLs loses it, and readers get links without it."""

import pytest

from tests.fetch.access.test_url_secrets import ROTATED, TITLES, TOKEN, assert_kept, configure, guarded_pages, titles


@pytest.mark.parametrize(
    ("kind", "token"), [("project", TOKEN), ("project", ROTATED), ("elastic_project", TOKEN), ("shared_project", TOKEN)]
)
def test_a_stored_token_is_gone_after_the_next_crawl(request, serve, kind, token):
    project, site = request.getfixturevalue(kind), serve(guarded_pages(TOKEN))
    configure(project, site, TOKEN)
    project.crawl()
    assert f"/?key={TOKEN}" in project.paths()
    configure(project, site, "${TOKEN}")
    site.pages, project.environment["TOKEN"] = guarded_pages(token), token

    result = project.crawl()

    assert titles(project) == TITLES
    assert project.paths() == ["/", "/deep", "/fed", "/linked?a=1", "/listed", "/mapped", "/open", "/single"]
    assert_kept(project, result, TOKEN, ROTATED)


def test_a_page_is_named_with_its_token_or_without(project, serve):
    site = serve(guarded_pages(TOKEN))
    configure(project, site, "${TOKEN}")
    project.environment["TOKEN"] = TOKEN
    project.crawl()

    for typed in (f"/deep?key={TOKEN}", "/deep"):
        site.hits.clear()
        assert_kept(project, project.command("crawl", "--url", typed), TOKEN)
        assert site.paths() == [f"/deep?key={TOKEN}"]
