"""A form login: made first, renewed once, and never at the cost of a document."""

from tests.fetch.access.portal import FORM, REFUSALS, Portal, login_page
from tests.fetch.access.secrets_kept import assert_unseen
from tests.support.site import Reply, hub_and_leaves, page, redirect


def configure(project, portals):
    return project.configure(
        start_urls=[portal.site.url for portal in portals],
        auth=[{"site": portal.site.url, "form": FORM} for portal in portals],
    )


def test_a_login_that_expires_in_any_way_is_renewed_once_and_a_wrong_password_loses_nothing(serve, project):
    def expiring(refusal):
        def home(_):
            if portal.logins == 1:
                portal.sessions.clear()
            return pages["/"]

        pages = {path: html.replace("</p>", f" {refusal}</p>") for path, html in hub_and_leaves(6).items()}
        portal = Portal(serve, pages | {"/": home}, refusal=refusal)
        return portal

    portals = [expiring(refusal) for refusal in REFUSALS]
    result = configure(project, portals).crawl("-L", "DEBUG")

    documents = project.documents()
    titles = ["Home", *(f"Page {n}" for n in range(6))]
    assert sorted(document["title"] for document in documents) == sorted(titles * 4)
    assert [portal.logins for portal in portals] == [2, 2, 2, 2]
    assert all(portal.site.hits[0].path == "/login" for portal in portals)
    assert_unseen(project, result, "hunter2", "ST-4711", *portals[0].sessions)

    for portal in portals:
        portal.password, portal.logins = "changed", 0
    result = project.crawl("-s", "RETRY_TIMES=0", code=1)

    assert project.documents() == documents
    assert [portal.logins for portal in portals] == [1, 1, 1, 1]
    assert "the login form came back, so its fields were refused. Check" in result.stderr


def test_a_password_changed_in_mid_crawl_is_tried_once_and_loses_nothing(serve, project):
    portal = Portal(serve, pages := hub_and_leaves(8), refusal="form")
    configure(project, [portal]).crawl()
    documents, portal.logins = project.documents(), 0

    def change_password(_):
        portal.sessions.clear()
        portal.password = "changed"
        return pages["/0"]

    portal.site.pages["/0"] = change_password
    project.crawl(code=1)

    assert project.documents() == documents
    assert portal.logins == 2


def test_login_and_logout_pages_are_left_out_and_a_forbidden_page_goes(serve, project):
    exits = [f"/bye?from={n}" for n in range(6)]
    pages = hub_and_leaves(2) | {"/help/how-to-log-out": page("Help", "Close the window."), "/denied": login_page()}
    pages["/"] = page("Home", "Welcome.", ["/login", "/account/logout?next=/", *exits, *pages])
    pages |= dict.fromkeys([*exits, "/account/logout?next=/"], lambda hit: portal.log_out(hit))
    portal = Portal(serve, pages)

    result = project.configure(portal.site, auth={"form": FORM}, concurrency=1).crawl()

    assert project.paths() == ["/", "/0", "/1", "/help/how-to-log-out"]
    assert "/account/logout?next=/" not in portal.site.paths()
    assert "6  failed: it ends the login" in result.stderr
    assert portal.logins == 5

    portal.site.pages["/1"] = 403
    project.configure(url_filter="-/bye").crawl()

    assert project.paths() == ["/", "/0", "/help/how-to-log-out"]
    assert portal.logins == 6


def test_a_password_goes_to_no_other_origin_by_form_action_or_redirect(serve, project):
    other = serve({"/": page("Other")})
    by_action, by_redirect = Portal(serve, {}), Portal(serve, {})
    by_action.site.pages["/login"] = login_page().replace("/session", f"{other.url}/session")
    by_redirect.site.pages["/session"] = Reply(307, headers={"Location": f"{other.url}/session"})

    configure(project, [by_action, by_redirect]).configure(hosts=[other.host])
    result = project.crawl("-s", "RETRY_TIMES=0", code=1)

    assert other.hits == []
    assert f"the login form would go to {other.url}" in result.stderr
    assert f"the login form is redirected to {other.url}" in result.stderr


def test_a_public_page_that_sends_strangers_to_choose_a_language_proves_no_login(serve, project):
    def home(hit):
        return page("Home", links=["/0", "/1"]) if "lang=de" in hit.headers.get("cookie", "") else redirect("/language")

    site = serve(hub_and_leaves(2) | {"/": home})
    project.configure(site, cookies="sid=abc; lang=de").crawl()
    site.pages |= {"/0": 403, "/1": 403}

    project.crawl(code=1)

    assert project.paths() == ["/", "/0", "/1"]


def test_a_sitemap_and_a_list_are_read_behind_the_login(serve, project):
    portal = Portal(serve, {"/": page("Home"), "/list": "/a", "/a": page("A"), "/b": page("B")})
    url = portal.site.url
    portal.site.pages["/map"] = lambda hit: f"{url}/b" if "cookie" in hit.headers else 403

    project.configure(
        portal.site, auth={"form": FORM}, start_url_lists=[f"{url}/list"], sitemaps=[f"{url}/map"]
    ).crawl()

    assert project.paths() == ["/", "/a", "/b"]
