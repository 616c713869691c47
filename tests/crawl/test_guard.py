"""A site that answers wrongly costs no page, and one that really changes is followed unasked."""

import functools
import http.server
import itertools
import os
import threading
import time

import pytest

from tests.support.site import Reply, page, prose, redirect

NO_RETRIES = ("-s", "RETRY_TIMES=0")
NOINDEX = '<meta name="robots" content="noindex">'
request_ids = itertools.count(0x8A3F00)


def article(path, version=1, **options):
    return page(f"About {prose(path, 2)}", prose(f"{path} {version}"), **options)


def sections(**sizes):
    """Pages with words of their own, all linked from the home page."""
    paths = [f"/{name}/{n}.html" for name, size in sizes.items() for n in range(size)]
    return {"/": article("/", links=paths), **{path: article(path) for path in paths}}


def within(pages, prefix):
    return [path for path in pages if path.startswith(prefix)]


def challenge(_):
    return page("Un instant…", f"Vérification de votre navigateur avant d'accéder au site. ID {next(request_ids):x}")


def php_error(hit):
    return f"<br><b>Fatal error</b>: Uncaught PDOException: connection refused in <b>/var/www{hit.path}</b> on line 12"


def echoing_not_found(hit):
    return page(f"{hit.path} 不存在", f"找不到页面 {hit.path} 。请返回首页。")


def long_error(hit):
    return page("Wartung", f"{prose('maintenance', 200)} {hit.path} {next(request_ids)}", head=NOINDEX)


ERROR_PAGES = [challenge, php_error, echoing_not_found, long_error]


@pytest.fixture
def crawled(serve, project):
    """A site that has been crawled, and a check that the index is as it was then."""

    def crawl(pages, project=project, **options):
        site = serve(dict(pages))
        project.configure(site, **options).crawl()
        before = project.documents()
        assert len(before) == len(pages)
        return site, lambda: project.documents() == before

    return crawl


@pytest.mark.parametrize("error", ERROR_PAGES)
@pytest.mark.parametrize("size", [4, 60])
def test_one_error_page_everywhere_is_held_until_the_site_is_well(crawled, project, error, size):
    site, is_unchanged = crawled(pages := sections(a=size))
    site.pages, site.fallback = {}, error

    said = project.crawl(code=1).stderr

    assert f"{size + 1} documents would be" in said
    assert f"{site.url}/ (" in said
    assert "now reads “" in said
    assert is_unchanged()
    assert len(project.report()["held_deletions"]) == size + 1
    site.pages, site.fallback, site.hits = pages, 404, []
    assert "no change" in project.crawl().stderr
    assert site.paths(304) == sorted(pages), "the validators were kept"
    assert is_unchanged()


@pytest.mark.parametrize("error", ERROR_PAGES)
def test_an_error_page_in_one_section_is_held_while_the_rest_follows_the_site(crawled, project, error):
    site, _ = crawled(pages := sections(docs=60, shop=4))
    before = project.field("content")
    site.pages |= dict.fromkeys([*within(pages, "/shop/"), "/shop/new.html"], error)
    site.pages |= {"/docs/0.html": article("/docs/0.html", 2, links=["/shop/new.html"]), "/docs/1.html": 404}

    assert "turned into the same one" in project.crawl(code=1).stderr

    del before["/docs/1.html"]
    assert project.field("content") == before | {"/docs/0.html": prose("/docs/0.html 2")}


def test_one_page_that_turns_into_an_untitled_error_is_held_and_explained(crawled, project):
    site, is_unchanged = crawled(sections(a=8))
    site.pages["/a/1.html"] = php_error

    assert "lost its title" in project.crawl(code=1).stderr

    assert is_unchanged()
    assert "Held        it would be emptied of most text" in project.command("explain", "/a/1.html").stdout


def test_teasers_that_end_alike_are_held(crawled, project):
    site, is_unchanged = crawled(pages := sections(docs=50, news=4))
    for path in within(pages, "/news/"):
        site.pages[path] = page(
            f"About {prose(path, 2)}", f"{prose(f'{path} 1')[:50]}… Abonnez-vous pour lire la suite."
        )

    project.crawl(code=1)

    assert is_unchanged()


def test_a_challenge_that_begins_near_the_end_of_a_crawl_or_passes_is_held(crawled, project):
    site, is_unchanged = crawled(pages := sections(a=8))

    def start_challenging(hit):
        site.pages, site.fallback = {}, challenge
        return challenge(hit)

    site.pages["/a/7.html"] = start_challenging
    assert "start page has changed" in project.configure(concurrency=1).crawl(code=1).stderr
    site.pages, site.fallback = (
        pages | {"/a/3.html": lambda hit: pages[hit.path] if hit.is_probe else php_error(hit)},
        404,
    )
    assert "passing fault" in project.crawl(code=1).stderr
    assert is_unchanged()


def test_real_pages_never_leave_for_a_newer_holding_page_on_a_stock_server(project, tmp_path):
    folder = tmp_path / "www"
    folder.mkdir()
    names = ["index.html", *(f"{n}.html" for n in range(7))]

    def publish(html_of, age):
        for name in names:
            (folder / name).write_text(html_of(name))
            os.utime(folder / name, (time.time() - age,) * 2)

    handler = type("Quiet", (http.server.SimpleHTTPRequestHandler,), {"log_message": lambda *_: None})
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        publish(lambda name: article(name, links=names[1:]), 9000)
        project.configure(start_urls=[f"http://127.0.0.1:{server.server_port}/"]).crawl()
        before = project.documents()
        publish(lambda name: page("Back soon", "We are moving."), 10)
        project.crawl(code=1)
        assert project.documents() == before
        publish(lambda name: article(name, links=names[1:]), 9000)
        project.crawl()
        server.shutdown()

    assert project.documents() == before
    assert len(before) == 8


@pytest.mark.parametrize(
    "fault",
    [403, 404, page("Private", "Text", head=NOINDEX), redirect("/maintenance", 302), redirect("/maintenance")],
    ids=["403", "404", "noindex", "302", "301"],
)
def test_a_small_site_that_fails_with_its_start_url_is_held_beside_a_large_one(serve, project, fault):
    large, small = serve(sections(a=60)), serve(sections(b=2))
    project.configure(start_urls=[large.url, small.url]).crawl()
    before = project.documents()
    small.pages, small.fallback = {"/maintenance": page("Maintenance", "Back at noon.")}, fault

    assert f"on {small.host}" in project.crawl(code=1).stderr

    assert project.documents() == before


def test_each_site_has_a_limit_of_its_own(serve, project):
    large, small = serve(sections(a=120)), serve(pages := sections(b=5))
    project.configure(start_urls=[large.url, small.url]).crawl()
    small.pages, large.pages["/a/0.html"] = {"/": pages["/"]}, 404

    assert f"5 documents would be deleted on {small.host}" in project.crawl(code=1).stderr

    assert len(project.paths()) == 120 + 5  # the home pages are duplicates


def test_a_robots_txt_that_shuts_the_whole_site_is_held(crawled, project):
    site, is_unchanged = crawled(sections(a=2))
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"

    project.crawl(code=1)

    assert is_unchanged()
    assert site.probes() == []


def test_a_firewall_around_one_folder_is_held_but_a_site_that_says_403_for_404_is_believed(crawled, project):
    site, is_unchanged = crawled(pages := sections(a=40, hr=4))
    site.pages = {path: html for path, html in pages.items() if not path.startswith("/hr/")}
    site.fallback = lambda hit: 403 if hit.path.startswith("/hr/") else 404
    assert "firewall" in project.crawl(code=1).stderr
    assert is_unchanged()

    site.fallback = 403
    project.crawl()
    assert project.paths() == sorted(site.pages)


def without_login(path, kind):
    teaser = page(f"About {prose(path, 2)}", prose(f"{path} 1")[:40])
    return {"404": 404, "teaser": teaser, "redirect": redirect("/")}[kind]


@pytest.mark.parametrize("kind", ["404", "teaser", "redirect"])
def test_an_expired_login_is_held_and_named_however_it_shows(crawled, project, kind):
    pages, token = sections(open=50, staff=4), ["Bearer one"]
    for path in within(pages, "/staff/"):
        pages[path] = lambda hit: (
            article(hit.path) if hit.headers.get("authorization") in token else without_login(hit.path, kind)
        )
    site, is_unchanged = crawled(pages, auth={"token": "one"})
    token[0] = "Bearer two"

    assert "Check the login at" in project.crawl(code=1).stderr
    assert "Check the login at" in project.command("crawl", "--url=/staff/1.html", code=1).stderr
    assert is_unchanged()

    site.pages |= {"/staff/0.html": 404, "/open/0.html": 404}
    project.configure(auth={"token": "two"}).crawl()
    assert len(project.paths()) == len(pages) - 2


def test_a_login_that_opens_nothing_needs_the_owners_word_only_once(crawled, project):
    site, _ = crawled(sections(a=8), auth={"token": "one"})
    site.pages["/a/0.html"] = 404
    project.crawl(code=1)
    project.command("apply", "--allow-deletions")
    site.pages["/a/1.html"] = 404

    project.crawl()

    assert len(project.paths()) == 7


def rewritten(pages):
    return {path: article(path, 2, links=pages) for path in pages}


def from_one_template(pages):
    return {
        path: page(f"Chapter {n}", f"This is the new text of chapter {n}. " * 12, pages) for n, path in enumerate(pages)
    }


def moved(pages, *, version=1, old=lambda new: redirect(new)):
    new = {f"/view?id={n}": path for n, path in enumerate(list(pages)[1:])}
    return {
        "/": article("/", links=new),
        **{url: article(path, version) for url, path in new.items()},
        **{path: old(url) for url, path in new.items()},
    }


REAL_CHANGES = {
    "rewritten": rewritten,
    "rewritten from one template": from_one_template,
    "moved": moved,
    "moved for now": functools.partial(moved, old=lambda new: redirect(new, 302)),
    "moved and rewritten": functools.partial(moved, version=2),
    "moved without redirects": functools.partial(moved, old=lambda new: 404),
    "one deleted": lambda pages: pages | {"/a/1.html": 404},
    "one private": lambda pages: pages | {"/a/1.html": 403},
    "one noindex": lambda pages: pages | {"/a/1.html": article("/a/1.html", head=NOINDEX)},
    "one cut short": lambda pages: pages | {"/a/1.html": page("Closed", "This office has closed.")},
    "home cut short": lambda pages: pages | {"/": page("Home", "Welcome.", pages)},
    "three merged": lambda pages: pages | {f"/a/{n}.html": redirect("/a/0.html") for n in (1, 2, 3)},
    "many added": lambda pages: sections(a=len(pages) - 1, b=40),
}


@pytest.mark.parametrize("change", REAL_CHANGES)
@pytest.mark.parametrize(("size", "switches"), [(7, ()), (30, ("--due",))], ids=["small", "due"])
def test_real_changes_go_through_unasked(crawled, project, tmp_path, change, size, switches):
    site, _ = crawled(pages := sections(a=size), revisit=[{"min": "0.01s", "max": "0.01s"}])
    site.pages = REAL_CHANGES[change](pages)

    project.command("crawl", *switches)

    clean = type(project)(tmp_path / "clean").configure(site)
    clean.crawl()
    assert project.field("content") == clean.field("content")


def test_a_page_that_turns_into_the_sites_not_found_page_is_deleted_and_stays_out(serve, project):
    site = serve(sections(a=7))
    site.fallback = echoing_not_found
    project.configure(site).crawl()
    del site.pages["/a/1.html"]

    for _ in range(2):
        project.crawl()
        assert project.paths() == sorted(site.pages)


def test_a_site_that_shows_its_home_page_for_any_address_may_rewrite_it(serve, project):
    site = serve(pages := sections(a=4))
    site.fallback = lambda hit: site.pages["/"]
    project.configure(site).crawl()
    site.pages["/"] = article("/", 2, links=list(pages))

    project.crawl()

    assert project.field("content")["/"] == prose("/ 2")


def test_a_notice_that_the_owner_let_through_is_not_held_again(crawled, project):
    site, _ = crawled(sections(jobs=30))
    filled = page("Filled", "This position has been filled.")
    site.pages |= {f"/jobs/{n}.html": filled for n in range(3)}
    project.crawl(code=1)
    project.command("apply", "--allow-deletions")
    site.pages |= {f"/jobs/{n}.html": filled for n in range(3, 7)}

    project.crawl()

    assert len(project.paths()) == 31 - 7 + 1


@pytest.mark.parametrize("fault", [challenge, 403, 404], ids=["challenge", "403", "404"])
def test_a_run_for_one_page_asks_its_neighbours_before_it_believes_a_loss(crawled, project, fault):
    site, is_unchanged = crawled(pages := sections(a=20, b=14))
    site.pages |= dict.fromkeys(within(pages, "/b/"), fault)

    project.command("crawl", "--url=/b/5.html", code=1)

    assert is_unchanged()
    site.pages = pages | {"/b/6.html": 404}
    project.command("crawl", "--url=/b/5.html", "--url=/b/6.html")
    assert project.paths() == sorted(set(pages) - {"/b/6.html"})


def test_a_new_page_is_not_added_during_a_challenge(crawled, project):
    site, is_unchanged = crawled(sections(a=4))
    site.pages, site.fallback = {}, challenge

    assert "1 document would be added" in project.command("crawl", "--url=/new.html", code=1).stderr

    assert is_unchanged()


def test_held_pages_are_asked_for_by_the_next_run_whatever_their_lastmod_or_next_visit(crawled, project):
    site, is_unchanged = crawled(pages := sections(a=6))

    def sitemap(day):
        entries = "".join(f"<url><loc>{site.url}{path}</loc><lastmod>2020-01-0{day}</lastmod></url>" for path in pages)
        return {"/sitemap.xml": Reply(body=f"<urlset>{entries}</urlset>", headers={"Content-Type": "text/xml"})}

    project.configure(sitemaps=[f"{site.url}/sitemap.xml"])
    for day, switches in enumerate([(), ("--due",)], 1):
        site.pages, site.fallback = sitemap(day), challenge
        project.crawl(code=1)
        site.pages, site.fallback = pages | sitemap(day), 404
        project.command("crawl", *switches)
        assert project.report()["held_deletions"] == []
    assert is_unchanged()


def test_allowing_deletions_asks_the_site_first(crawled, project):
    site, _ = crawled(pages := sections(a=30))
    site.pages = {"/": pages["/"]}
    project.crawl(code=1)
    site.pages, site.hits = pages | {"/a/0.html": 404, "/a/1.html": 500}, []

    project.command("apply", "--allow-deletions", *NO_RETRIES)

    assert project.paths() == sorted(set(pages) - {"/a/0.html"})
    assert "/" not in site.paths()


def test_what_the_owner_hides_goes_at_once_and_edits_reach_held_pages(crawled, project):
    site, _ = crawled(pages := sections(a=20, b=13))
    site.pages |= dict.fromkeys(within(pages, "/a/"), 404)
    project.crawl(code=1)
    hidden = [*within(pages, "/b/"), "/a/0.html"]
    (project.profile / "overrides.yml").write_text(
        "".join(f"- {{url: {site.url}{path}, hide: true}}\n" for path in hidden)
    )

    project.configure(routes="/a/->moved").command("apply", code=1)

    assert project.field("index") == {"/": "abc"} | dict.fromkeys(set(within(pages, "/a/")) - set(hidden), "moved")


def test_a_hold_adds_no_duplicate_and_sends_a_sink_nothing(serve, project):
    pages = sections(wiki=14)
    pages["/"] = article("/", links=[*pages, "/wiki/0.html?oldid=1"])
    site = serve(pages | {"/wiki/0.html?oldid=1": pages["/wiki/0.html"]})
    (project.profile / "noting.py").write_text(
        "from searchbot.sinks import Sink\n"
        "class Noting(Sink):\n"
        "    def save(self, updates): print('saved', len(updates))\n"
        "    def delete(self, deletions): print('deleted', len(deletions))\n"
    )
    assert project.configure(site, sinks=[{"class": "noting.Noting"}]).crawl().stdout == "saved 15\n"
    before = project.documents()
    site.pages = {"/wiki/0.html?oldid=1": Reply(body=article("/wiki/0.html", head=NOINDEX), seconds=0.3)}
    site.fallback = page("Login required", "Please log in to view other pages.", head=NOINDEX)

    result = project.crawl("-s", "SEARCHBOT_INDEX_AFTER=0", "-o", "feed.jsonl", code=1)

    assert project.documents() == before
    assert result.stdout == ""
    assert "Please log in" not in (project.folder / "feed.jsonl").read_text()


def test_a_list_that_turns_into_an_error_page_keeps_its_entries(serve, project):
    site = serve(
        sections(a=8) | {"/list.txt": Reply(body="/a/0.html\n/a/1.html", headers={"Content-Type": "text/plain"})}
    )
    site.pages["/"] = article("/", links=within(site.pages, "/a/")[2:])
    project.configure(site, single_page_lists=[f"{site.url}/list.txt"]).crawl()
    site.pages["/list.txt"] = challenge

    project.crawl(code=1)

    assert len(project.paths()) == 9


@pytest.mark.parametrize("size", [4, 39])
def test_a_rule_that_takes_most_of_the_text_is_shown_and_held(serve, project, size):
    pages = {path: html.replace("<body>", "<body><i>From Acme Wiki</i>") for path, html in sections(a=size).items()}
    site = serve(pages)
    project.configure(site, keep=[{"css": "p"}]).crawl()
    before = project.documents()
    project.configure(keep=[{"css": "i"}, {"css": "#content"}], fields=[{"category": "Tag", "css": ".tag"}])

    plan = project.command("apply", "--dry-run", code=None).stdout

    assert f"take {57 * (size + 1):,} of {60 * (size + 1):,} words (95%) from {size + 1} pages" in plan
    assert prose("/ 1")[:40] in plan
    assert [line.partition("(")[2] or line for line in plan.splitlines() if "matches nothing" in line] == [
        "keep #content) matches nothing",
        "  The field .tag matches nothing",
    ]
    for command in ("apply", "crawl", "apply"):
        assert (
            f"{size + 1} documents would be emptied of most text by the rules"
            in project.command(command, code=1).stderr
        )
        assert project.documents() == before
    project.configure(keep=[{"css": "p"}], fields=[]).command("apply")
    assert project.documents() == before
    project.configure(keep=[{"css": "i"}]).command("apply", code=1)
    project.command("apply", "--allow-deletions")
    assert set(project.field("content").values()) == {"From Acme Wiki"}


def test_many_workers_hold_an_outage_and_let_a_move_through(serve, shared_project):
    sites = [serve(sections(**{name: 12})) for name in "abc"]
    project = shared_project.configure(start_urls=[site.url for site in sites], delay=0.05)
    project.crawl()
    before = {document["url"]: document["content"] for document in project.documents()}
    sites[0].pages, sites[0].fallback = {}, challenge
    sites[1].pages = moved(sites[1].pages, version=2)
    sites[2].pages["/c/0.html"] = 404

    workers = [project.start_crawl() for _ in range(2)]
    said = "".join(worker.communicate(timeout=120)[1] for worker in workers)

    assert [worker.returncode for worker in workers] == [1, 1], said
    expected = {url: text for url, text in before.items() if "/b/" not in url and "/c/0.html" not in url}
    expected |= {f"{sites[1].url}/view?id={n}": prose(f"/b/{n}.html 2") for n in range(12)}
    assert {document["url"]: document["content"] for document in project.documents()} == expected
