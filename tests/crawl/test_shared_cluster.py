"""Several projects, checkouts and profile names on one cluster."""

import json
import os
import pty
import shutil
import subprocess
import threading

import pytest

from searchbot.profile.locations import shipped_mappings
from tests.support.project import Project, wait_until
from tests.support.site import hub_and_leaves, page

REPAIR = "written again from this ledger"
TRIAL = "/1$->Stage->Trial"


@pytest.fixture
def checkout(tmp_path, unique, cluster_url):
    """Makes projects whose profiles have the same name, unless a suffix is given."""

    def make(folder, site, suffix="", url=cluster_url, **options):
        project = Project(tmp_path / folder, unique + suffix, cluster_url)
        return project.configure(site, elasticsearch={"url": url}, routes=f".->{unique}", **options)

    return make


def without_times(project):
    return [{**document, "indexed_at": None} for document in project.documents()]


def write_as_0_2_0(project, engine):
    """Its documents have no labels."""
    for hit in engine.search(index=project.name, size=100)["hits"]["hits"]:
        engine.index(index=project.name, id=hit["_id"], document=hit["_source"], refresh=True)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_second_project_with_the_same_name_is_refused_and_a_lost_ledger_recovers(serve, checkout, engine, is_old):
    first = checkout("first", serve(hub_and_leaves(2)))
    first.crawl()
    if is_old:
        write_as_0_2_0(first, engine)
    before = first.documents()
    second = checkout("second", other_site := serve(hub_and_leaves(1)))

    for refusal in (second.crawl(code=2), second.command("check", code=2)):
        assert f"searchbot drop {first.name}" in refusal.stderr
    assert (first.documents(), other_site.hits) == (before, [])
    shutil.rmtree(first.state)
    first.crawl()
    assert first.documents() == before


def test_start_urls_may_be_edited(serve, checkout):
    project = checkout("server", serve(hub_and_leaves(1)))
    project.crawl()
    moved = serve(hub_and_leaves(2))
    project.configure(moved).crawl("-a", "allow_deletions=true")
    assert {document["url"] for document in project.documents()} == {f"{moved.url}/{n}" for n in ("", 0, 1)}


def test_documents_on_a_site_that_only_a_list_names_are_recognised_without_the_ledger(serve, checkout):
    site = serve(hub_and_leaves(1))
    lists = serve({"/list": f"{site.url}/"})
    project = checkout("server", None, start_url_lists=[f"{lists.url}/list"], hosts=[site.url.removeprefix("http://")])
    project.crawl()
    shutil.rmtree(project.state)
    project.configure(hosts=[]).command("check")
    project.configure(start_url_lists=[f"{serve({}).url}/list"]).command("check", code=2)


@pytest.mark.parametrize("command", [["crawl"], ["apply"], ["crawl", "--due"]], ids=" ".join)
def test_a_second_checkouts_trial_is_undone(serve, checkout, proxy, command):
    site = serve(hub_and_leaves(15))
    site.pages |= {"/9": page("Excluded", links=["/1x"]), "/1x": page("Excluded and never seen by the server")}
    server = checkout("server", site, url=proxy.url, url_filter="-/1.$\n-/[2-9]$")
    server.crawl()
    before = without_times(server)
    checkout("laptop", site, categories=TRIAL).crawl()
    assert len(server.documents()) == 17

    assert REPAIR in server.command(*command).stderr
    assert without_times(server) == before
    proxy.requests.clear()
    assert REPAIR not in server.command(*command).stderr
    assert not any(request.is_bulk or "scroll" in request.path for request in proxy.requests)


@pytest.mark.parametrize("shards", [1, 3])
def test_a_trial_with_a_copy_of_the_ledger_is_undone_though_counts_are_equal(serve, checkout, shards):
    site = serve(hub_and_leaves(20))
    server, laptop = checkout("server", site), checkout("laptop", site, categories=TRIAL)
    for project in (server, laptop):
        file = shutil.copytree(shipped_mappings(), project.folder / "es_mappings") / "default.json"
        content = json.loads(file.read_text())
        content["settings"]["index"]["number_of_shards"] = shards
        file.write_text(json.dumps(content))
    server.crawl()
    server.command("apply")
    shutil.copytree(server.state, laptop.state)
    laptop.command("apply")
    assert server.field("categories")["/1"] == {"Stage": ["Trial"]}

    server.command("apply")
    assert server.field("categories")["/1"] == {}


def test_a_trial_that_is_killed_while_the_server_crawls_is_undone(serve, checkout, proxy):
    site = serve(hub_and_leaves(2))
    server, laptop = checkout("server", site), checkout("laptop", site, url=proxy.url, categories=TRIAL)
    server.crawl()
    shutil.copytree(server.state, laptop.state)
    asked, killed, text = threading.Event(), threading.Event(), site.pages["/0"]
    site.pages["/0"] = lambda _: asked.set() or (killed.wait(60) and text)

    with server.start_crawl() as crawl:
        wait_until(asked.is_set)
        with laptop.spawn("searchbot", "apply", laptop.name) as trial:
            proxy.intercept = lambda request: trial.kill() if request.is_bulk else None
            trial.wait()
        wait_until(lambda: proxy.bulks[0].status)
        killed.set()
        assert crawl.wait() == 0
    assert server.field("categories")["/1"] == {"Stage": ["Trial"]}

    server.crawl()
    assert server.field("categories")["/1"] == {}


def test_checkouts_that_share_a_ledger_are_one_writer(serve, checkout, postgresql_url, proxy):
    site = serve(hub_and_leaves(2))
    one, two = (checkout(name, site, url=proxy.url, ledger=postgresql_url) for name in ("one", "two"))
    one.crawl()
    site.pages["/0"] = page("New")
    proxy.requests.clear()
    assert REPAIR not in two.crawl().stderr + one.crawl().stderr
    assert [len(request.ids) for request in proxy.bulks] == [1]


def test_a_renamed_profile_is_named_and_dropped_and_its_neighbour_is_left_alone(serve, checkout, engine, unique):
    site = serve(hub_and_leaves(2))
    old, neighbour = checkout("a", site, "old"), checkout("b", serve(hub_and_leaves(1)), "neighbour")
    old.configure(routes=f"/0->{unique}_own\n.->{unique}").crawl()
    assert "searchbot drop" not in neighbour.crawl().stderr
    shutil.rmtree(old.profile)
    new = checkout("a", site, "new")
    assert f"searchbot drop {old.name}\n" in new.crawl().stderr
    kept = new.documents(), neighbour.documents()

    assert "has 3 documents" in new.run("searchbot", "drop", old.name, "--dry-run").stdout
    assert len(old.documents()) == 3
    assert "Removed 3 documents" in new.run("searchbot", "drop", old.name, stdin=subprocess.DEVNULL).stdout
    assert (new.documents(), neighbour.documents()) == kept
    assert engine.count(index=unique)["count"] == 5
    (index,) = engine.indices.get_alias(index=f"{unique}*").values()
    assert set(index["aliases"]) == {unique, f"searchbot-{new.name}", f"searchbot-{neighbour.name}"}
    assert "There is no profile" in new.run("searchbot", "drop", old.name, code=2).stderr
    assert "searchbot drop" not in new.crawl().stderr


def test_a_ledger_that_was_renamed_with_its_profile_is_refused(serve, checkout):
    site = serve(hub_and_leaves(1))
    old, new = checkout("a", site, "old"), checkout("a", site, "new")
    old.crawl()
    old.state.rename(new.state)
    assert f"Move {new.state} away and crawl again. Then run: searchbot drop {old.name}" in new.crawl(code=2).stderr


def test_drop_asks_on_a_terminal_and_a_crawl_brings_the_documents_back(serve, checkout):
    project = checkout("a", serve(hub_and_leaves(1)))
    project.crawl()
    keyboard, terminal = pty.openpty()
    for answer, code, paths in ((b"\n", 1, ["/", "/0"]), (b" Yes\n", 0, [])):
        os.write(keyboard, answer)
        assert "Remove them?" in project.command("drop", code=code, stdin=terminal).stderr
        assert project.paths() == paths
    os.close(keyboard)
    os.close(terminal)
    project.command("apply")
    assert project.paths() == ["/", "/0"]


def test_drop_guesses_neither_the_cluster_nor_the_name(serve, checkout, proxy):
    site = serve({})
    one, _ = checkout("a", site, "one"), checkout("a", site, "two", url=proxy.url)
    assert "--cluster-of" in one.run("searchbot", "drop", "old", code=2).stderr
    assert "cannot name a profile" in one.run("searchbot", "drop", "*", "--cluster-of", one.name, code=2).stderr
    assert proxy.requests == []
