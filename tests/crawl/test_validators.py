"""Neither a validator nor a clock can freeze a page."""

import pytest

from tests.support.site import Reply, hub_and_leaves, page

DAY = 86400
NEWER, OLDER = "Sat, 02 Mar 2024 08:00:00 GMT", "Sat, 03 Feb 2024 08:00:00 GMT"


def older_file(**headers_of_304):
    """As a server that compares dates answers after a rollback."""
    return lambda hit: (
        Reply(304, headers=headers_of_304)
        if "if-modified-since" in hit.headers
        else Reply(body=page("Older"), headers={"Last-Modified": OLDER})
    )


@pytest.fixture
def site(serve, project):
    newer = Reply(body=page("Newer"), headers={"Last-Modified": NEWER, "ETag": '"2-gzip"'})
    site = serve(hub_and_leaves(1) | {"/0": newer}, etags=False)
    project.configure(site).crawl()
    return site


@pytest.mark.parametrize(
    ("headers", "title"),
    [
        ({"Last-Modified": OLDER}, "Older"),
        ({"ETag": '"1"'}, "Older"),
        ({"Last-Modified": NEWER}, "Newer"),
        ({"ETag": 'W/"2"'}, "Newer"),
    ],
)
def test_a_304_is_believed_unless_it_names_another_version(site, project, headers, title):
    site.pages["/0"] = older_file(**headers)

    project.crawl()

    assert project.field("title")["/0"] == title


def test_validators_alone_are_trusted_for_a_week(site, project):
    site.pages["/0"] = older_file()

    titles = []
    for days in (6, 8):
        project.set_clock(days * DAY).crawl()
        titles.append(project.field("title")["/0"])

    assert titles == ["Newer", "Older"]


def test_a_full_download_of_an_unchanged_page_renews_the_trust(serve, project):
    site = serve(hub_and_leaves(1))
    project.configure(site).crawl()
    project.set_clock(8 * DAY).crawl()
    site.hits.clear()

    project.set_clock(9 * DAY).crawl()

    assert site.paths(304) == ["/", "/0"]


def test_url_fetches_in_full(site, project):
    site.pages["/0"] = older_file()

    project.command("crawl", "--url=/0")

    assert project.field("title")["/0"] == "Older"


def test_a_date_in_the_future_is_no_validator(serve, project):
    site = serve(
        {"/": Reply(body=page("Newer"), headers={"Last-Modified": "Sat, 02 Mar 2999 08:00:00 GMT"})}, etags=False
    )
    project.configure(site).crawl()
    site.pages["/"] = older_file()

    project.crawl()

    assert project.field("title") == {"/": "Older"}


@pytest.mark.parametrize("switches", [(), ("--due",)])
def test_a_crawl_with_the_clock_a_year_ahead_delays_nothing(serve, project, switches):
    site = serve(hub_and_leaves(2))
    entries = "".join(f"<url><loc>{site.url}/{n}</loc><lastmod>2020-01-01</lastmod></url>" for n in range(2))
    site.pages["/sitemap.xml"] = Reply(body=f"<urlset>{entries}</urlset>", headers={"Content-Type": "text/xml"})
    project.configure(site, sitemaps=[f"{site.url}/sitemap.xml"]).crawl()
    project.set_clock(365 * DAY).crawl()
    site.pages["/0"] = page("Edited", "Text of page 0.")

    project.set_clock(0).command("crawl", *switches)

    assert project.field("title")["/0"] == "Edited"
    site.pages["/1"] = page("Edited later", "Text of page 1.")
    project.set_clock(2 * 3600).command("crawl", "--due")
    assert project.field("title")["/1"] == "Edited later"
