import json
import signal
import sqlite3
from contextlib import closing
from itertools import pairwise

import psycopg

from tests.support.postgresql import PASSWORD
from tests.support.project import wait_until
from tests.support.site import Reply, hub_and_leaves, page, redirect
from tests.workers.fleet import ending, hits, linked_hosts, runs, start_at, status


def test_deletions_and_their_guard_are_decided_once_for_all_workers(serve, shared_project, start_worker):
    sites = [serve(hub_and_leaves(0), address=f"127.0.1.{n + 1}") for n in range(6)]
    for n, site in enumerate(sites):
        leaves = {f"/{k}": page(f"Page {k} of {n}") for k in range(4)}
        site.pages |= {"/": page(f"Home {n}", links=leaves), **leaves}
    project = start_at(shared_project, sites)
    project.crawl()
    for site in sites:  # too few on any worker's hosts for the guard, but too many in all
        site.pages |= {"/0": 404, "/1": 404, "/3": site.pages["/3"].replace("<p>", "<p>More.")}

    def keep_going_until_both_have_joined(hit):
        wait_until(lambda: len(status(project).workers) == 2)
        return Reply(body=page("Page 2 of 0"), seconds=1)

    sites[0].pages["/2"] = keep_going_until_both_have_joined
    endings = [ending(worker) for worker in [start_worker(project), start_worker(project)]]

    assert [(code, "12 documents would be deleted" in said) for code, said in endings] == [(1, True), (1, True)]
    assert len(project.paths()) == 30
    assert "12 removed" in project.command("apply", "--allow-deletions").stdout
    assert len(project.paths()) == 18
    assert runs(project) == [("crawl", 0), ("crawl", 1), ("apply", 0)]
    applied, shared, _ = ([tuple(one.values()) for one in run["changes"]] for run in project.report()["crawls"])
    assert shared == [("changed", f"{site.url}/3", "new abstract, content") for site in sites]
    assert applied == [("removed", f"{site.url}/{k}", "broken: HTTP 404") for site in sites for k in (0, 1)]


def test_a_worker_leaves_its_sites_to_the_next_and_one_with_another_profile_is_refused(
    serve, shared_project, start_worker
):
    site = serve(hub_and_leaves(12))
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.4"
    is_held = True

    def last_page(hit):
        wait_until(lambda: not is_held)
        return page("Last")

    site.pages["/11"] = last_page
    project = shared_project.configure(site, meta="author->Author")
    first = start_worker(project)
    wait_until(site.paths)
    project.configure(meta="\ufeff# Saved on Windows\r\nauthor->Author\r\n")
    second = start_worker(project)
    wait_until(lambda: len(status(project).workers) == 2)
    first.send_signal(signal.SIGTERM)
    code, said = ending(first)
    assert (code, "This worker has left" in said) == (1, True)

    assert "Another crawl or apply" in project.command("apply", code=1).stderr
    project.configure(meta="author->Writer")
    assert "differ from this one in meta-tag-mapping.txt" in project.crawl(code=2).stderr
    is_held = False

    assert ending(second)[0] == 0
    assert project.paths() == site.paths() == sorted(["/", *(f"/{n}" for n in range(12))])
    assert min(later.time - hit.time for hit, later in pairwise(site.hits)) > 0.3
    assert runs(project) == [("crawl", 0)]


def test_detours_over_another_workers_host_and_an_abandoned_host_end_as_with_one_worker(
    serve, shared_project, start_worker
):
    project, passed = shared_project, set()
    *sites, refusing = [serve({}, address=f"127.0.1.{n + 1}") for n in range(7)]
    refusing.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 86400"
    for n, site in enumerate(sites):
        other = sites[(n + 3) % len(sites)]

        def home(hit, n=n):
            wait_until(lambda: passed or len(status(project).workers) == 2)
            return Reply(body=page(f"Home {n}", links=["/a"]), seconds=0.5)

        site.pages |= {"/": home, "/a": Reply(body=page(f"A {n}", links=["/p"]), seconds=0.5)}
        site.pages["/p"] = lambda hit, n=n, to=other: page(f"P {n}") if n in passed else redirect(f"{to.url}/sso", 302)
        other.pages["/sso"] = lambda hit, n=n, back=site: passed.add(n) or redirect(f"{back.url}/p", 302)
    start_at(project, [*sites, refusing], concurrency=1, delay=0.2)

    endings = [ending(worker) for worker in [start_worker(project), start_worker(project)]]

    assert [(code, "86400 s between requests" in said) for code, said in endings] == [(1, True), (1, True)]
    assert project.paths().count("/p") == len(sites)
    refusing.pages["/"] = page("Mine")
    project.configure(start_urls=[refusing.url], robots_txt="ignore").crawl("-a", "allow_deletions=yes")
    assert project.field("title") == {"/": "Mine"}


def test_max_pages_holds_for_all_workers_together(serve, shared_project, start_worker):
    sites = linked_hosts(serve, hosts=4, pages=40)
    project = start_at(shared_project, sites, max_pages=70, delay=0.25)
    workers = [start_worker(project), start_worker(project)]
    wait_until(lambda: sum(worker.visited > 0 for worker in status(project).workers) == 2)

    assert [ending(worker)[0] for worker in workers] == [0, 0]
    assert sum(len(site.paths(200)) for site in sites) == 70


def test_lists_databases_and_requested_pages_reach_the_workers_that_need_them(
    serve, shared_project, start_worker, tmp_path
):
    listed = [serve({"/": page(f"Home {n}", links=["/a"]), "/a": page(f"A {n}")}) for n in range(4)]
    project = shared_project

    def list_once_both_have_joined(hit):
        wait_until(lambda: len(status(project).workers) == 2)
        return Reply(body="\n".join(f"{site.url}/" for site in listed), headers={"Content-Type": "text/plain"})

    def wait_for_the_hook(hit):
        wait_until(lambda: "/news" in listed[1].paths())
        return page("A 0")

    listed[0].pages["/a"], listed[1].pages["/news"] = wait_for_the_hook, page("News")
    with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        shop.executescript("CREATE TABLE items (id, name); INSERT INTO items VALUES (1, 'Spade'), (2, 'Rake');")
    database = {"url": f"sqlite:///{tmp_path}/shop.db", "query": "SELECT * FROM items", "title": "name"}
    project.configure(
        start_url_lists=[f"{serve({'/list.txt': list_once_both_have_joined}).url}/list.txt"],
        browser={"hosts": [site.host for site in listed]},  # allows their private address, and adds no scope
        databases=[database | {"text": "name", "url_template": "http://shop.invalid/{id}"}],
    )
    workers = [start_worker(project), start_worker(project)]
    wait_until(lambda: "/a" in listed[0].paths())
    assert "The running crawl" in project.command("crawl", "--url", f"{listed[1].url}/news").stderr

    assert [ending(worker)[0] for worker in workers] == [0, 0]
    titles = [*(f"{name} {n}" for name in ("A", "Home") for n in range(4)), "News", "Rake", "Spade"]
    assert sorted(document["title"] for document in project.documents()) == titles


def test_migrate_moves_the_whole_ledger_so_that_nothing_is_downloaded_or_indexed_again(
    serve, elastic_project, postgresql_url
):
    sites = linked_hosts(serve, hosts=3, pages=4)
    project = start_at(elastic_project, sites)
    project.crawl()
    exported, report = project.command("export").stdout, project.report()
    assert "Name the database" in project.command("migrate", code=2).stderr

    project.configure(ledger=postgresql_url)
    assert "19 documents" in project.command("migrate").stdout
    assert "has been used already" in project.command("migrate", code=1).stderr
    (project.state / "ledger.sqlite").unlink()

    assert (project.command("export").stdout, project.report()) == (exported, report)
    for site in sites:
        site.hits.clear()
    sites[0].pages |= {"/3": page("Page 3 of 0", "Edited.", ["/new"]), "/new": page("New")}
    assert "20 documents (1 added, 1 changed)" in project.crawl().stderr
    assert [path for site in sites for path in site.paths(200)] == ["/3", "/new"]
    assert "New" in project.command("explain", f"{sites[0].url}/new").stdout
    assert len([json.loads(line) for line in project.command("export").stdout.splitlines()]) == 20
    with psycopg.connect(postgresql_url) as connection:
        assert PASSWORD not in str(connection.execute(f"SELECT * FROM searchbot_{project.name}.facts").fetchall())


def test_a_ledger_that_cannot_work_is_refused_without_showing_its_password(
    serve, project, elastic_project, postgresql_url
):
    site = serve(hub_and_leaves(0))
    said = project.configure(site, ledger=postgresql_url).crawl(code=2).stderr
    assert "The embedded index is a folder on one machine" in said
    elastic_project.configure(site)
    for url, code, cause in [
        (postgresql_url.replace(PASSWORD, f"{PASSWORD}2"), 1, "password authentication failed"),
        (postgresql_url.replace(PASSWORD, f"a@{PASSWORD}"), 2, "%40"),
        (postgresql_url.replace(PASSWORD, f"{PASSWORD}%"), 1, "%25"),
        (postgresql_url.replace("postgresql", "mysql"), 2, "write a PostgreSQL URL"),
    ]:
        said += elastic_project.configure(ledger=url).command("check", code=code).stderr
        assert cause in said
    assert PASSWORD not in said
    assert not hits([site])
