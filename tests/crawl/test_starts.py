"""Lists, single pages, sitemaps and feeds."""

import gzip

import pytest

from tests.support.site import Reply, hub_and_leaves, page, redirect

NO_RETRIES = ("-s", "RETRY_TIMES=0")


def xml(body):
    return Reply(body=body, headers={"Content-Type": "application/xml"})


def urlset(site, *entries, root="urlset", tag="url"):
    """An entry is a path, or a path and its lastmod."""
    pairs = [(entry, "") if isinstance(entry, str) else entry for entry in entries]
    items = "".join(f"<{tag}><loc> {site.url}{path} </loc><lastmod>{day}</lastmod></{tag}>" for path, day in pairs)
    return f'<?xml version="1.0"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'


def test_named_urls_are_exempt_from_rules_and_single_pages_lead_nowhere(serve, project):
    site = serve({f"/x/{name}": page(name, "draft", [f"/ok/{name}", "/x/no"]) for name in "abcde"})
    site.fallback = lambda hit: page(hit.path)
    other = serve({"/old": redirect("/one"), "/one": page("One", links=["/two"])})
    site.pages |= {"/starts.txt": Reply(body=b"\xef\xbb\xbf# web\r\nb\r\n"), "/singles.txt": f"{site.url}/x/e"}
    (project.profile / "starts.txt").write_text(f"\ufeff {site.url}/x/a \r\n\r\n# note\r\n")
    (project.profile / "singles.txt").write_text("/d")
    project.configure(
        start_url_lists=["starts.txt", {"source": f"{site.url}/starts.txt", "prefix": f"{site.url}/x/"}],
        single_pages=[f"{site.url}/x/c", f"{other.url}/old"],
        single_page_lists=[{"source": "singles.txt", "prefix": f"{site.url}/x/"}, f"{site.url}/singles.txt"],
        url_filter="-/x/",
        exclude_by_field=[{"field": "text", "match": "draft", "drop": "both"}],
    )

    project.crawl()

    expected = ["/ok/a", "/ok/b", "/one", "/x/a", "/x/b", "/x/c", "/x/d", "/x/e"]
    assert sorted(project.paths()) == expected
    assert "no change" in project.command("apply").stdout
    assert f"named by {site.url}/starts.txt" in project.command("explain", f"{site.url}/x/b").stdout


def test_a_list_on_the_web_is_read_afresh_and_loses_nothing_when_it_fails(serve, project):
    site = serve(
        {"/list": "a\nb", "/a": page("A"), "/b": page("B", links=["/c"]), "/c": page("C"), "/login": page("In")}
    )
    project.configure(start_url_lists=[f"{site.url}/list"]).crawl()

    for fault in (404, "", redirect("/login")):
        site.pages["/list"] = fault
        project.crawl(*NO_RETRIES, code=1)
        assert project.paths() == ["/a", "/b", "/c"]

    site.pages["/list"] = "a"
    project.crawl()
    assert project.paths() == ["/a"]


def test_a_page_that_becomes_a_single_page_cuts_off_what_it_links_to(serve, project):
    site = serve(hub_and_leaves(2))
    project.configure(site).crawl()

    project.configure(start_urls=[], single_pages=[site.url]).command("apply")

    assert project.paths() == ["/"]


def test_sitemaps_of_every_form_and_feeds_are_read_and_a_broken_child_is_reported(serve, project):
    site = serve({"/": page("Home")})
    site.fallback = lambda hit: page(hit.path)
    children = ["/a.xml.gz", "/broken.xml", "/b.txt", "/index.xml", "/bomb.gz"]
    site.pages |= {
        "/robots.txt": f"Sitemap: {site.url}/index.xml",
        "/index.xml": xml(urlset(site, *children, root="sitemapindex", tag="sitemap")),
        "/a.xml.gz": Reply(
            body=gzip.compress(urlset(site, "/p/a", "/no").encode()), headers={"Content-Type": "x/gzip"}
        ),
        "/broken.xml": xml("<urlset><url><loc"),
        "/bomb.gz": Reply(body=gzip.compress(b" " * 101_000_000, 1)),
        "/b.txt": f"{site.url}/p/b\nfile:///etc/hostname\n",
        "/rss": xml("<rss><channel><link>/no</link><item><link>/p/rss</link></item></channel></rss>"),
        "/atom": xml(
            '<feed xmlns="http://www.w3.org/2005/Atom"><entry>'
            '<link rel="edit" href="/p/no"/><link href="/p/atom"/></entry></feed>'
        ),
    }

    project.configure(site, url_filter="+/p/", feeds=[f"{site.url}/rss", f"{site.url}/atom"]).crawl()

    assert project.paths() == ["/", "/p/a", "/p/atom", "/p/b", "/p/rss"]
    assert {row["url"].removeprefix(site.url): row["detail"] for row in project.report()["failed"]} == {
        "/bomb.gz": "it unpacks to more than 100 MB",
        "/broken.xml": "its XML is broken",
    }
    assert "no change" in project.command("apply").stdout
    project.configure(sitemaps_from_robots=False).command("apply")
    assert project.paths() == ["/", "/p/atom", "/p/rss"]


def test_sitemaps_within_sitemaps_end(serve, project):
    site = serve({"/": page("Home")})
    site.fallback = lambda hit: xml(urlset(site, f"{hit.path}x", root="sitemapindex", tag="sitemap"))

    result = project.configure(site, sitemaps=[f"{site.url}/s"]).crawl()

    assert "more than 10 sitemaps within sitemaps" in result.stderr


@pytest.mark.parametrize("named", [True, False], ids=["named", "in robots.txt"])
def test_a_site_known_only_by_its_sitemap_loses_nothing_when_that_empties_or_fails(serve, project, named):
    site = serve({"/": page("Home"), "/a": page("A"), "/b": page("B")})
    site.pages |= {"/map": xml(urlset(site, "/", "/a", "/b")), "/robots.txt": "Sitemap: /map"}
    project.configure(**{"sitemaps": [f"{site.url}/map"]} if named else {"start_urls": [site.url]}).crawl()

    for number, fault in enumerate((Reply(headers={"Content-Length": 9}), xml(urlset(site)), 404)):
        site.pages |= {"/map": fault, "/a": page(f"A{number}"), "/robots.txt": 404}
        project.configure(timeout=1).crawl(*NO_RETRIES, code=None)
        assert project.field("title") == {"/": "Home", "/a": f"A{number}", "/b": "B"}


def test_an_unchanged_lastmod_spares_the_request(serve, project):
    site = serve(hub_and_leaves(4), etags=False)
    lastmods = {"/0": "2020-01-01", "/1": "2020-01-01", "/2": "2999-01-01"}

    def sitemap(_):
        return Reply(body=urlset(site, *lastmods.items()), seconds=0.3)

    site.pages |= {"/robots.txt": "Sitemap: /map", "/map": sitemap}
    project.configure(site).crawl()
    lastmods["/1"] = "2020-02-02"
    site.hits.clear()

    project.crawl()

    assert site.paths() == ["/", "/1", "/2", "/3", "/map"]
    assert len(project.paths()) == 5


def test_a_list_on_the_web_cannot_send_the_crawl_to_a_private_address(serve, project):
    private = serve({"/": page("Private")})
    site = serve({"/list": f"/a\n{private.url}/", "/a": page("A")})

    project.configure(start_url_lists=[f"{site.url}/list"]).crawl(*NO_RETRIES, code=1)

    assert private.hits == []
    assert project.paths() == ["/a"]
