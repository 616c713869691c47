import sqlite3
from contextlib import closing

import pytest

from tests.support.project import wait_until
from tests.support.site import hub_and_leaves, page, prose, redirect

HOUR = 3600


def let_time_pass(project, hours):
    """For the URLs only, so that the daily walk is not due."""
    columns = ", ".join(f"{name} = {name} - ?1" for name in ("checked_at", "dead_since", "next_visit"))
    with closing(sqlite3.connect(project.state / "ledger.sqlite")) as ledger, ledger:
        ledger.execute(f"UPDATE urls SET {columns}", [hours * HOUR])
        ledger.execute(
            """UPDATE facts SET value = json_set(value, '$.due_by', json_extract(value, '$.due_by') - ?)
            WHERE name = 'continuous crawl'""",
            [hours * HOUR],
        )


def crawl_due(project, site, hours, **options):
    let_time_pass(project, hours)
    site.hits.clear()
    project.said = project.command("crawl", "--due", **options).stderr
    return site.paths()


@pytest.mark.parametrize("fixture", ["project", "shared_project"])
def test_url_refreshes_adds_and_deletes_just_the_pages_that_it_names(serve, request, fixture):
    site = serve(hub_and_leaves(4))
    project = request.getfixturevalue(fixture).configure(site, url_filter="-/private")
    project.crawl()
    site.pages |= {"/0": page("Edited", prose(0), ["/unasked"]), "/1": 410, "/2": redirect("/two")}
    site.pages["/3"] = page("Unasked", prose(3))
    site.pages |= {"/two": page("Two", prose(2)), "/new": page("New"), "/unasked": site.pages["/3"], "/down": 500}
    site.hits.clear()

    said = project.command("crawl", *(f"--url={path}" for path in ["/0", "/1", "/2", "/new", "/private"])).stderr

    assert site.paths() == ["/0", "/1", "/2", "/new", "/two"]
    assert "/private is not fetched (filtered" in said
    assert project.field("title") == {"/": "Home", "/0": "Edited", "/3": "Page 3", "/new": "New", "/two": "Two"}
    assert "could not be refreshed: HTTP 500" in project.command("crawl", "--url=/down", code=1).stderr
    project.crawl()
    assert project.paths() == ["/", "/0", "/3", "/new", "/two"]


def test_a_refresh_without_the_cookie_goes_through_the_gate_instead_of_deleting_pages(serve, project):
    def behind_gate(gate, html):
        return lambda hit: html if f"{gate}=1" in hit.headers.get("cookie", "") else redirect(f"/{gate}", 302)

    site = serve({path: behind_gate("gate", html) for path, html in hub_and_leaves(3).items()})
    site.pages |= {f"/{name}": redirect("/", 302, **{"Set-Cookie": f"{name}=1"}) for name in ("gate", "new-gate")}
    project.configure(site).crawl()
    site.pages |= {"/1": behind_gate("new-gate", page("Edited")), "/2": redirect("/two", 302), "/two": page("Two")}

    project.command("crawl", "--url=/0", "--url=/1", "--url=/2")

    assert project.field("title") == {"/": "Home", "/0": "Page 0", "/1": "Edited", "/two": "Two"}


def test_a_detour_that_opens_nothing_ends_and_counts_as_a_redirect(serve, project):
    site = serve(hub_and_leaves(2))
    project.configure(site, max_bytes="10KB").crawl()
    site.pages |= {"/0": lambda hit: redirect(f"/sso?state={len(site.hits)}", 302), "/1": redirect("/large", 302)}
    site.pages["/large"], site.fallback = page("Large", "word " * 5000), redirect("/0", 302)
    site.hits.clear()

    project.crawl()

    assert project.paths() == ["/"]
    assert len(site.hits) < 20


def test_url_is_handed_to_a_running_crawl_and_goes_before_its_queue(serve, project):
    site = serve(hub_and_leaves(100))
    project.configure(site, delay=0.5)
    with project.start_crawl("-s", "SEARCHBOT_INDEX_AFTER=0") as crawl:
        try:
            wait_until(lambda: "/0" in site.paths())
            assert "The running crawl of abc fetches that next" in project.command("crawl", "--url=/99").stderr
            wait_until(lambda: "/99" in project.paths())
        finally:
            crawl.kill()
    assert "/98" not in site.paths()


def test_due_visits_pages_as_often_as_they_change_within_their_bounds(serve, project):
    edits = iter(range(100))
    site = serve({"/": page("Home", links=["/busy", "/dead", "/capped", "/floored"]), "/capped": page("Capped")})
    site.pages |= {path: lambda hit: page(f"Edit {next(edits)}") for path in ("/busy", "/floored")}
    project.configure(site, revisit=[{"url": "/capped", "max": "2h"}, {"url": "/floored", "min": "30h"}])
    project.command("crawl", "--due")

    assert crawl_due(project, site, 0.5) == []
    assert crawl_due(project, site, 3.5) == ["/", "/busy", "/capped", "/dead"]
    assert crawl_due(project, site, 3) == ["/busy", "/capped"]
    site.pages |= {"/busy": page("Busy", links=["/new"]), "/new": page("New")}
    assert crawl_due(project, site, 1.6) == ["/busy", "/new"]
    assert "Refreshing abc" in project.said
    assert project.field("title")["/new"] == "New"

    project.configure(revisit=[{"url": "/floored", "max": "1h"}], url_filter="-/capped")
    assert crawl_due(project, site, 0) == ["/floored"]
    assert project.paths() == ["/", "/busy", "/floored", "/new"]


def test_an_outage_cannot_get_past_the_guard_a_few_pages_at_a_time(serve, project):
    site = serve(hub_and_leaves(60))
    first, second = {"url": "/[0-7]$", "min": "1h"}, {"url": "/1[0-7]$", "min": "3h"}
    project.configure(site, revisit=[first, second, {"min": "100h"}]).crawl()
    healthy, site.pages = site.pages, {"/": site.pages["/"]}

    for _ in range(2):
        crawl_due(project, site, 2, code=1)
        assert "documents would be deleted" in project.said
        assert len(project.paths()) == 61
    site.pages = healthy
    crawl_due(project, site, 0)
    assert project.report()["held_deletions"] == []


def test_due_runs_share_one_allowance_and_then_leave_deletions_to_a_crawl_of_every_page(serve, project):
    site = serve(hub_and_leaves(200))
    first, second = {"url": "/[0-7]0$", "min": "1h"}, {"url": "/1[0-7]0$", "min": "3h"}
    project.configure(site, revisit=[first, second, {"min": "100h"}]).crawl()
    site.pages |= {f"/{n}0": 404 for n in range(1, 18)}

    crawl_due(project, site, 2)
    assert len(project.paths()) == 201 - 7
    crawl_due(project, site, 2)
    assert "The deletion of 8 documents waits for a crawl of every page" in project.said
    assert len(crawl_due(project, site, 0)) == 201
    assert len(project.paths()) == 201 - 17


def test_an_unlinked_url_that_keeps_failing_expires_unless_it_has_a_page(serve, project):
    site = serve({"/": page("Home", links=["/never", "/once"]), "/never": 500, "/once": page("Once")})
    project.configure(site).crawl("-s", "RETRY_TIMES=0")
    site.pages |= {"/": page("Home"), "/once": 500}
    project.crawl("-s", "RETRY_TIMES=0")
    let_time_pass(project, 31 * 24)
    site.hits.clear()

    project.crawl("-s", "RETRY_TIMES=0")

    assert site.paths() == project.paths() == ["/", "/once"]
