"""What a second crawl costs, and what it may delete."""

import shutil

import pytest

from tests.support.project import Project, wait_until
from tests.support.site import Reply, hub_and_leaves, page, redirect

NOINDEX = page("Hidden", "Text", head='<meta name="robots" content="noindex">')
NO_RETRIES = ("-s", "RETRY_TIMES=0")
# Any extraction would fail with it.
NO_TIME_TO_EXTRACT = ("-s", "SEARCHBOT_EXTRACT_TIMEOUT=0.0001")


@pytest.mark.parametrize("validator", ["etag", "last-modified", "none"])
def test_an_unchanged_site_costs_no_download_no_extraction_and_no_write(serve, elastic_project, proxy, validator):
    date = "Sat, 02 Mar 2024 08:00:00 GMT"

    def dated(html):
        return lambda hit: (
            304 if hit.headers.get("if-modified-since") == date else Reply(200, html, {"Last-Modified": date})
        )

    pages = {path: dated(html) if validator == "last-modified" else html for path, html in hub_and_leaves(3).items()}
    site = serve(pages, etags=validator == "etag")
    project = elastic_project.configure(site, elasticsearch={"url": proxy.url})
    project.crawl()
    before = project.documents()
    site.hits.clear()
    proxy.requests.clear()

    result = project.crawl(*NO_TIME_TO_EXTRACT, "-o", "items.jsonl")

    assert site.paths(200 if validator == "none" else 304) == site.paths() == ["/", "/0", "/1", "/2"]
    assert "Failed" not in result.stderr
    assert proxy.bulks == []
    assert project.documents() == before
    assert len((project.folder / "items.jsonl").read_text().splitlines()) == 4


def test_children_of_an_unchanged_page_are_fetched_and_a_new_category_reaches_it(serve, any_project):
    site = serve(hub_and_leaves(1))
    project = any_project.configure(site)
    project.crawl()
    site.pages |= {"/0": page("New", links=["/deeper"]), "/deeper": page("Deeper")}

    project.configure(categories="/$->Kind->Top").crawl()

    assert site.paths(304) == ["/"]
    assert project.field("title") == {"/": "Home", "/0": "New", "/deeper": "Deeper"}
    assert project.field("categories")["/"] == {"Kind": ["Top"]}


def test_a_stopped_server_deletes_nothing_however_often_it_is_crawled(serve, any_project):
    site = serve(hub_and_leaves(19))
    project = any_project.configure(site)
    project.crawl()
    site.stop()

    for _ in range(2):
        assert "the connection was refused" in project.crawl(*NO_RETRIES, code=1).stderr

    assert len(project.paths()) == 20


def test_only_evidence_deletes_a_page(serve, any_project):
    gone = [
        404,
        410,
        401,
        403,
        NOINDEX,
        redirect("/"),
        Reply(200, page("Page 6", "Text of page 6."), {"X-Robots-Tag": "none"}),
    ]
    staying = [500, 503, 429, 400, 204, "", Reply(200, page("Late"), seconds=2), Reply(302)]
    site = serve(hub_and_leaves(len(gone) + len(staying) + 1))
    project = any_project.configure(site, timeout=1)
    project.crawl()
    before = project.field("content")
    site.pages |= {f"/{n}": reply for n, reply in enumerate(gone + staying)}
    site.pages["/robots.txt"] = f"User-agent: *\nDisallow: /{len(gone + staying)}"

    project.crawl(*NO_RETRIES)

    kept = ["/", *(f"/{n}" for n in range(len(gone), len(gone + staying)))]
    assert project.field("content") == {path: before[path] for path in kept}


def test_a_page_comes_back_when_its_noindex_header_is_taken_away(serve, project):
    site = serve(hub_and_leaves(1) | {"/0": Reply(200, page("Same"), {"X-Robots-Tag": "noindex"})})
    project.configure(site).crawl()
    site.pages["/0"] = page("Same")

    project.crawl()

    assert project.paths() == ["/", "/0"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"/hub": Reply(seconds=2)}, ["/", "/hub", "/leaf"]),
        ({"/hub": 404}, ["/", "/leaf"]),
        ({"/": page("Home")}, ["/", "/hub", "/leaf"]),
        ({"/": page("Home"), "/hub": 410}, ["/", "/leaf"]),
    ],
    ids=["hub hangs", "hub is gone", "hub is unlinked", "hub is unlinked and gone"],
)
def test_a_page_that_nothing_links_to_any_more_is_rechecked_directly(serve, project, change, expected):
    site = serve({"/": page("Home", links=["/hub"]), "/hub": page("Hub", links=["/leaf"]), "/leaf": page("Leaf")})
    project.configure(site, timeout=0.5).crawl()
    site.pages |= change

    for title in ("Second", "Third"):
        site.pages["/leaf"] = page(title)
        project.crawl(*NO_RETRIES)
        assert project.paths() == expected
        assert project.field("title")["/leaf"] == title


def test_a_page_that_is_gone_and_unlinked_is_forgotten(serve, project):
    site = serve(hub_and_leaves(1))
    project.configure(site).crawl()
    site.pages = {"/": page("Home")}
    project.crawl()
    site.hits.clear()

    project.crawl()

    assert site.paths() == project.paths() == ["/"]


def test_a_page_limit_deletes_nothing_but_edited_rules_reach_every_page(serve, project):
    site = serve(hub_and_leaves(5))
    project.configure(site).crawl()
    site.hits.clear()

    project.configure(max_pages=2, routes=".->moved", url_filter="-/4").crawl()

    assert len(site.paths()) == 2
    assert project.field("index") == dict.fromkeys(["/", "/0", "/1", "/2", "/3"], "moved")


@pytest.mark.parametrize("broken", [404, NOINDEX], ids=["404", "noindex"])
def test_a_bad_deploy_has_its_deletions_held_until_it_is_mended(serve, any_project, broken):
    pages = hub_and_leaves(19)
    site = serve(pages)
    project = any_project.configure(site)
    project.crawl()
    before = project.documents()
    site.pages = dict.fromkeys(pages, broken)

    result = project.crawl(code=1)

    assert "20 documents would be deleted" in result.stderr
    assert f"searchbot apply {project.name} --allow-deletions" in result.stderr
    assert project.documents() == before
    site.pages = pages
    project.crawl()
    assert project.documents() == before


@pytest.mark.parametrize(
    ("pages", "gone", "held"), [(20, 10, False), (20, 11, True), (120, 12, False), (119, 12, True)]
)
def test_deletions_are_held_past_both_a_tenth_and_ten_until_they_are_allowed(serve, project, pages, gone, held):
    site = serve(hub_and_leaves(pages - 1))
    project.configure(site).crawl()
    site.pages |= {f"/{n}": 404 for n in range(gone)}

    project.crawl(code=int(held))

    if held:
        assert len(project.paths()) == pages
        assert len(project.report()["held_deletions"]) == gone
        project.command("apply", "--allow-deletions")
    assert len(project.paths()) == pages - gone


def test_held_deletions_lapse_when_the_pages_stop_answering(serve, project):
    site = serve(hub_and_leaves(12))
    project.configure(site).crawl()
    site.pages |= {f"/{n}": 404 for n in range(12)}
    project.crawl(code=1)
    site.pages = hub_and_leaves(12) | {"/0": 500}

    project.crawl(*NO_RETRIES)

    assert len(project.paths()) == 13


def test_a_site_that_moves_all_its_pages_is_not_held_back(serve, project):
    site = serve(hub_and_leaves(15))
    project.configure(site).crawl()
    for n in range(15):
        site.pages |= {f"/new/{n}": site.pages[f"/{n}"], f"/{n}": redirect(f"/new/{n}")}

    project.crawl()

    assert project.paths() == sorted(["/", *(f"/new/{n}" for n in range(15))])


def test_two_profiles_in_one_index_never_touch_each_others_documents(serve, elastic_project, engine, tmp_path):
    shared = elastic_project.name
    site = serve({f"/{x}/": page(x, links=["/both"]) for x in "ab"} | {"/both": page("Both")})
    first = elastic_project.configure(start_urls=[f"{site.url}/a/"])
    second = Project(tmp_path, f"{shared}b", first.cluster_url).configure(
        start_urls=[f"{site.url}/b/"], routes=f".->{shared}"
    )
    first.crawl()
    second.crawl()

    first.configure(url_filter="-/both").crawl()

    assert (first.paths(), second.paths()) == (["/a/"], ["/b/", "/both"])
    assert engine.count(index=shared)["count"] == 3
    assert engine.count(index=f"searchbot-{second.name}")["count"] == 2


def test_after_the_state_is_wiped_gone_pages_leave_and_unlinked_ones_stay(serve, any_project):
    site = serve(hub_and_leaves(3))
    project = any_project.configure(site)
    project.crawl()
    for file in project.state.glob("ledger*"):
        file.unlink()
    site.pages |= {"/": page("Home"), "/0": 404, "/2": 500}

    project.configure(routes="/1$->@_moved").crawl(*NO_RETRIES)

    assert project.field("index") == {"/": project.name, "/1": f"{project.name}_moved", "/2": project.name}


def test_wiped_state_and_a_stopped_server_delete_nothing(serve, elastic_project):
    site = serve(hub_and_leaves(3))
    project = elastic_project.configure(site)
    project.crawl()
    shutil.rmtree(project.state)
    site.stop()

    project.crawl(*NO_RETRIES, code=1)

    assert len(project.paths()) == 4


def test_an_outage_deletes_nothing_behind_a_start_url_that_redirects(serve, project):
    site = serve({"/docs": redirect("/docs/"), "/docs/": page("Docs", links=["a.html"]), "/docs/a.html": page("A")})
    project.configure(start_urls=[f"{site.url}/docs"], url_filter="+\\.html$", max_depth=1).crawl()
    site.stop()

    project.crawl(*NO_RETRIES, code=1)
    project.command("apply")

    assert project.paths() == ["/docs/", "/docs/a.html"]
    assert "Allowed     yes" in project.command("explain", "/docs/").stdout


def test_a_new_start_url_cuts_nothing_off_until_it_has_been_read(serve, project):
    site = serve(hub_and_leaves(2) | {"/new": 500})
    project.configure(site).crawl()

    project.configure(start_urls=[f"{site.url}/new"]).command("apply")
    project.crawl(*NO_RETRIES, code=1)
    assert project.paths() == ["/", "/0", "/1"]

    site.pages["/new"] = page("New", links=["/0"])
    project.crawl()
    assert project.paths() == ["/0", "/new"]


def test_one_maintenance_page_everywhere_has_its_deletions_held(serve, any_project):
    pages = hub_and_leaves(15)
    site = serve(dict(pages))
    project = any_project.configure(site)
    project.crawl()
    before = project.field("content")
    site.pages = dict.fromkeys(pages, page("Maintenance"))

    assert "16 documents would be emptied of most text" in project.crawl(code=1).stderr
    assert project.field("content") == before
    project.command("apply", "--allow-deletions")
    assert project.paths() == ["/"]

    site.pages = pages
    project.crawl()
    assert project.field("content") == before


def test_a_shorter_way_to_a_page_does_not_follow_links_that_it_is_about_to_lose(serve, project):
    links = {"/": ["/p"], "/p": ["/q", "/x"], "/q": ["/y"], "/x": ["/y"], "/y": ["/z"], "/z": []}
    site = serve({path: page(path, links=targets) for path, targets in links.items()})
    shortcut = serve({"/": page("Shortcut", links=[f"{site.url}/x"])})
    project.configure(start_urls=[site.url, shortcut.url], max_depth=3).crawl()
    assert "/z" in project.paths()

    def once_x_is_on_its_way(hit, html=shortcut.pages["/"]):
        wait_until(lambda: site.paths().count("/x") == 2)
        return html

    shortcut.pages["/"], site.pages["/x"] = once_x_is_on_its_way, Reply(body=page("/x"), seconds=0.5)
    project.crawl()

    assert "/z" not in project.paths()
