"""One document for one text, whatever the order of the crawl."""

import pytest

from tests.support.site import page

ARTICLE = "The committee met on Monday and agreed to plant forty oaks along the river."


def canonical(target):
    return f'<link rel="canonical" href="{target}">'


@pytest.mark.parametrize("order", [1, -1], ids=["forwards", "backwards"])
def test_canonicals_parameters_and_equal_text_give_the_same_one_document_in_any_order(serve, project, order):
    variants = {
        "/articles/oaks": page("Oaks", ARTICLE, head=canonical("/articles/oaks")),
        "/p?id=7": page("Oaks", f"{ARTICLE} Print this page.", head=canonical("/articles/oaks")),
        "/a": page("Oaks", ARTICLE, head=canonical("/articles/oaks")),
        "/copy/one": page("Copy", "Equal text"),
        "/copy/1": page("Copy", "Equal text"),
    }
    links = [*variants, "/articles/oaks?utm_source=x", "/articles/oaks?PHPSESSID=1#top"]
    site = serve({"/": page("Home", links=links[::order]), **variants})

    project.configure(site, concurrency=1).crawl()

    assert project.paths() == ["/", "/articles/oaks", "/copy/1"]
    assert site.paths() == sorted(["/", *variants])
    assert len(project.report()["duplicates"]) == 3


def test_each_index_has_a_duplicate_and_within_one_its_categories_are_joined(serve, any_project):
    same = page("Oaks", ARTICLE)
    site = serve(
        {"/": page("Home", links=["/news/x", "/blog/x", "/shop/x"]), "/news/x": same, "/blog/x": same, "/shop/x": same}
    )
    project = any_project.configure(site, routes="/shop/->@_shop", categories="/(\\w+)/x->Section->$1")

    project.crawl()
    assert project.field("categories") == {
        "/": {},
        "/blog/x": {"Section": ["blog", "news"]},
        "/shop/x": {"Section": ["shop"]},
    }

    site.pages["/blog/x"] = 404
    project.crawl()
    assert project.field("categories") == {"/": {}, "/news/x": {"Section": ["news"]}, "/shop/x": {"Section": ["shop"]}}


def test_the_same_body_under_two_titles_gives_two_documents(serve, project):
    site = serve(
        {"/": page("Home", links=["/red", "/blue"]), "/red": page("Red", ARTICLE), "/blue": page("Blue", ARTICLE)}
    )

    project.configure(site).crawl()

    assert project.paths() == ["/", "/blue", "/red"]


def test_an_unusable_canonical_never_loses_a_page_and_is_reported(serve, project):
    other = serve({})
    targets = ["/", "/404", "/private/x", f"{other.url}/x", "/hidden", "/unlike", "/6", "http://[bad"]
    pages = {f"/{n}": page("Site", f"Words{n} only{n}", head=canonical(target)) for n, target in enumerate(targets)}
    hidden = page("Site", "Words4 only4", head='<meta name="robots" content="noindex">')
    site = serve(
        {"/": page("Site", "Words0 only0 and more", pages), "/hidden": hidden, "/unlike": page("Site", "Else"), **pages}
    )

    project.configure(site, url_filter="-/private/").crawl()

    assert project.paths() == ["/", *pages, "/unlike"]
    ignored = {row["url"].removeprefix(site.url): row["detail"] for row in project.report()["ignored_canonicals"]}
    assert list(ignored) == ["/0", "/1", "/2", "/3", "/4", "/5"]
    assert ignored["/0"] == f"names {site.url}/ as canonical, but it is the home page"


def test_a_page_takes_over_when_its_canonical_page_goes(serve, project):
    alias = page("Oaks", f"{ARTICLE} Print.", head=canonical("/main"))
    site = serve({"/": page("Home", links=["/print"]), "/print": alias, "/main": page("Oaks", ARTICLE)})
    project.configure(site).crawl()
    site.pages["/main"] = 404

    project.crawl()

    assert project.field("content")["/print"] == f"{ARTICLE} Print."
    assert project.paths() == ["/", "/print"]


@pytest.mark.parametrize(("target", "count"), [("/docs/", 3), ("/docs/other", 12)], ids=["start page", "many pages"])
def test_a_canonical_from_a_wrong_template_loses_no_page_however_alike_they_are(serve, project, target, count):
    pages = {f"/docs/{n}": page("Site", f"{ARTICLE} E{n}", head=canonical(target)) for n in range(count)}
    site = serve({"/docs/": page("Site", f"{ARTICLE} Home", pages), "/docs/other": page("Site", ARTICLE), **pages})

    project.configure(start_urls=[f"{site.url}/docs/"]).crawl()

    assert set(pages) <= set(project.paths())
