"""One document for one text, whatever the order of the crawl."""

import pytest

from tests.support.site import page

ARTICLE = "The committee met on Monday and agreed to plant forty oaks along the river."


def canonical(target):
    return f'<link rel="canonical" href="{target}">'


@pytest.mark.parametrize("order", [1, -1], ids=["forwards", "backwards"])
def test_canonicals_parameters_and_equal_text_give_the_same_one_document_in_any_order(serve, project, order):
    variants = {
        "/articles/oaks": page("Oaks", f"{ARTICLE} Print this page.", head=canonical("/articles/oaks")),
        "/p?id=7": page("Oaks", f"This page: {ARTICLE}", head=canonical("/articles/oaks")),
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
    site = serve({"/": page("Home", links=["/print"]), "/print": alias, "/main": page("Oaks", f"Print. {ARTICLE}")})
    project.configure(site).crawl()
    assert project.paths() == ["/", "/main"]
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


@pytest.mark.parametrize("target", ["/", "/staff"])
def test_a_canonical_link_makes_no_word_unfindable(serve, project, target):
    staff = {f"{target}?id={n}": page("Staff", f"{ARTICLE} Phone {n}", head=canonical(target)) for n in range(50)}
    titled = {f"{target}?tab=2": page("Vacancies", ARTICLE, head=canonical(target))}
    resorted = {f"{target}?sort=up": page("Staff", " ".join(sorted(ARTICLE.split())), head=canonical(target))}
    home = page("Staff", f"{ARTICLE} Phone", [*staff, *titled, *resorted])

    project.configure(start_urls=[serve({target: home, **staff, **titled, **resorted}).url + target]).crawl()

    assert project.paths() == sorted([target, *staff, *titled])


@pytest.mark.parametrize("order", [1, -1], ids=["forwards", "backwards"])
def test_chains_and_circles_of_canonical_links_lose_no_word(serve, project, order):
    pages = {
        "/a": page("Oaks", "one", head=canonical("/bb")),
        "/bb": page("Oaks", "one two", head=canonical("/ccc")),
        "/ccc": page("Oaks", "one two three"),
        "/d": page("Elms", "one", head=canonical("/ee")),
        "/ee": page("Elms", "one two", head=canonical("/404")),
        "/f": page("Firs", "one two", head=canonical("/gg")),
        "/gg": page("Firs", "two one", head=canonical("/f")),
    }

    project.configure(serve({"/": page("Home", links=list(pages)[::order]), **pages}), concurrency=1).crawl()

    assert project.paths() == ["/", "/ccc", "/d", "/ee", "/f"]


def build_of(number, footer=""):
    """Each page links to the next, and every link carries the build's number."""

    def reply(hit):
        path = hit.path.partition("?")[0]
        links = {"/": ["/0", "/1"], "/0": ["/2"], "/1": ["/once"] if number == 1 else []}.get(path, [])
        return page(f"Page {path}", footer, [f"{link}?v={number}" for link in links])

    return reply


def test_unlinked_duplicates_are_forgotten_and_an_unlinked_page_of_its_own_stays_and_is_reported(serve, any_project):
    site = serve({})
    project = any_project.configure(site)
    for number in (1, 2, 3):
        site.fallback = build_of(number)
        site.hits.clear()
        project.crawl()

        expected = ["/", *(f"/{n}?v={number}" for n in range(3)), "/once?v=1"]
        assert site.paths() == project.paths() == expected

    report = project.report()
    assert [row["url"] for row in report["unlinked"]] == [f"{site.url}/once?v=1"]
    assert report["duplicates"] == []


def test_unlinked_duplicates_do_not_pile_up_when_each_build_changes_the_text(serve, project):
    site = serve({})
    project.configure(site)
    for number in range(2, 6):
        site.fallback = build_of(number, f"Build {number}")
        site.hits.clear()
        project.crawl()

    assert len(site.paths()) == 7
    assert sorted(project.field("title").values()) == ["Page /", "Page /0", "Page /1", "Page /2"]
