"""What released versions stored opens whole: the ledger, the embedded index and the indices in a cluster."""

import json
from contextlib import ExitStack

import pytest

from tests.ledger.released_state import (
    ARCHIVES,
    COLLAPSED,
    EMPTY,
    GONE,
    NOINDEX,
    TEXTS,
    outage_pages,
    released_project,
    released_site,
    remove,
    restore,
    title_of,
)
from tests.support.project import path_of
from tests.web.served import serving

NAMES = sorted(archive.stem for archive in ARCHIVES.glob("*.zip"))
HEALTHY = [name for name in NAMES if not name.endswith(("-held", "-guide"))]
HELD = [name for name in NAMES if name.endswith("-held")]
GUIDES = [name for name in NAMES if name.endswith("-guide")]


@pytest.fixture
def site():
    with released_site() as site:
        yield site


@pytest.fixture
def restored(request, tmp_path, site):
    def start(name):
        cluster_url = None if "embedded" in name else request.getfixturevalue("cluster_url")
        postgresql_url = request.getfixturevalue("postgresql_url") if "postgresql" in name else None
        project = released_project(tmp_path, site, cluster_url, postgresql_url)
        remove(project)  # of a test that was killed
        cleanup.callback(remove, project)
        restore(name, project)
        return project

    with ExitStack() as cleanup:
        yield start


def found(project, *arguments):
    return [path_of(hit["url"]) for hit in project.search(*arguments)["hits"]]


def exported(project):
    documents = map(json.loads, project.command("export").stdout.splitlines())
    return {path_of(document["url"]): document["content"] for document in documents}


def assert_whole(project):
    assert project.field("content") == TEXTS
    assert project.field("title") == {path: title_of(path) for path in TEXTS}
    assert project.field("index") == {path: "released-shop" if path in COLLAPSED else "released" for path in TEXTS}
    assert project.field("categories")["/beans"] == {"Author": ["Smith"]}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_release_is_searched_and_read_before_any_run_and_is_whole_after_one(restored, site, name):
    project = restored(name)

    assert found(project, "cellar") == ["/apples"]
    assert found(project, "climbing") == ["/beans"]
    with serving(project, project.name) as server:
        assert server.get("/?q=cellar").texts("//mark") == ["cellar"]
    status = json.loads(project.command("status", "--json").stdout)
    assert (status["documents"], status["undelivered"]) == (len(TEXTS), 0)
    assert exported(project) == TEXTS

    project.command("apply")
    assert site.hits == []
    assert_whole(project)
    assert found(project, "cellar") == ["/apples"]
    assert [path_of(row["url"]) for row in project.report()["broken_links"]] == ["/broken"]

    site.pages["/apples-copy"] = site.pages["/apples"] = site.pages["/apples"].replace("cool", "dark")
    project.crawl()
    assert project.field("content") == TEXTS | {"/apples": TEXTS["/apples"].replace("cool", "dark")}


@pytest.mark.parametrize("name", GUIDES)
def test_a_release_gains_sections_through_apply(restored, site, name):
    project = restored(name)
    assert [hit["section"] for hit in project.search("dotted")["hits"]] == [None]

    project.command("apply")

    assert site.hits == []
    (hit,) = project.search("dotted")["hits"]
    assert hit["section"] == {"title": "Splitting", "url": f"{site.url}/#part"}


@pytest.mark.parametrize("name", [name for name in HEALTHY if name.endswith("-elasticsearch")])
def test_a_released_sqlite_ledger_moves_to_postgresql(restored, postgresql_url, name):
    project = restored(name).configure(ledger=postgresql_url)

    project.command("migrate")

    assert exported(project) == TEXTS
    project.command("apply")
    assert_whole(project)


@pytest.mark.parametrize("name", HELD)
def test_held_deletions_wait_until_the_site_has_been_asked_again(restored, site, name):
    project = restored(name)
    before = project.field("content")
    # That release indexed the maintenance page once, in place of the first page that had turned into it.
    assert before == TEXTS | {COLLAPSED[0]: "We will be back soon."}

    project.command("apply", "--allow-deletions")
    assert site.hits == []
    assert project.field("content") == before

    healthy, site.pages = site.pages, outage_pages()
    assert "--allow-deletions" in project.crawl(code=1).stderr
    assert project.field("content") == before

    site.pages = healthy
    project.crawl()
    assert_whole(project)


@pytest.mark.parametrize("name", HELD)
def test_held_deletions_are_carried_out_by_a_crawl_that_allows_them(restored, site, name):
    project = restored(name)
    site.pages = outage_pages()

    project.command("crawl", "--allow-deletions")

    assert set(TEXTS) - set(project.paths()) == {*GONE, *NOINDEX, *EMPTY, *COLLAPSED[1:]}
