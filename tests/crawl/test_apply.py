"""Edit a rule, and the index follows without the site."""

import json
import shutil

import pytest

from searchbot.profile.locations import shipped_mappings
from tests.support.project import Project
from tests.support.site import hub_and_leaves, page

PAGES = {
    "/": page("Home", "Hi", ["/news/a", "/news/b", "/hub", "/shop"]),
    "/news/a": page("A", "Open <i>secret</i>"),
    "/news/b": page("B", "Plain"),
    "/hub": page("Hub", links=["/leaf"]),
    "/leaf": page("Leaf"),
    "/shop": page("Shop"),
}


def test_a_dry_run_prints_the_plan_and_apply_carries_it_out_without_the_site(serve, any_project):
    site = serve(PAGES)
    project = any_project.configure(site, url_filter="-/shop")
    name = project.name
    project.crawl()
    before = project.documents()
    site.hits.clear()
    project.configure(routes="/news/->@_news", url_filter="-/hub", categories="/$->Kind->Top", ignore=[{"css": "i"}])

    plan = project.command("apply", "--dry-run").stdout

    assert project.documents() == before
    assert plan.startswith("Plan: 3 documents (1 changed, 2 moved, 2 removed)\n")
    for part in (
        f"2 pages move from {name} to {name}_news\n      {site.url}/news/a\n      {site.url}/news/b\n",
        f"1 page is changed in {name}\n      {site.url}/\n",
        f"1 page is removed from {name} (filtered: matches regex-urlfilter.txt:1 (-/hub))\n      {site.url}/hub\n",
        f"1 page is removed from {name} (cut off from the start URLs)\n      {site.url}/leaf\n",
        f"1 allowed URL waits for the next crawl\n      {site.url}/shop\n",
    ):
        assert part in plan

    applied = project.command("apply").stdout

    assert applied.splitlines()[1:] == plan.splitlines()[1:-1]
    assert site.hits == []
    assert project.field("index") == {"/": name, "/news/a": f"{name}_news", "/news/b": f"{name}_news"}
    assert project.field("content")["/news/a"] == "Open"
    assert project.field("categories")["/"] == {"Kind": ["Top"]}


def test_taking_an_edit_back_restores_the_pages_from_the_ledger(serve, project):
    site = serve(PAGES)
    project.configure(site).crawl()
    site.stop()
    project.configure(max_depth=0).command("apply")
    assert project.paths() == ["/"]

    result = project.configure(max_depth=None).command("apply")

    assert project.paths() == sorted(PAGES)
    assert "5 pages are added to abc" in result.stdout


def test_apply_redoes_only_what_an_edit_affects(serve, elastic_project, proxy):
    project = elastic_project.configure(serve(PAGES), elasticsearch={"url": proxy.url})
    project.crawl()
    proxy.requests.clear()

    # Any extraction would fail in that time.
    project.configure(categories="/shop->Kind->Shop", keep=[{"css": "i", "url": "/nowhere/"}])
    project.command("apply", "-s", "SEARCHBOT_EXTRACT_TIMEOUT=0.0001")

    assert [len(bulk.ids) for bulk in proxy.bulks] == [1]


@pytest.mark.parametrize("edit", [{"url_filter": "-/hub"}, {"max_depth": 1}, {"start_urls": ["/hub"]}], ids=str)
def test_a_crawl_after_an_edit_ends_as_a_fresh_one_does(serve, project, tmp_path, edit):
    site = serve(PAGES)
    edit = {key: [site.url + value[0]] if key == "start_urls" else value for key, value in edit.items()}
    project.configure(site).crawl()

    project.configure(**edit).crawl()

    fresh = Project(tmp_path / "fresh").configure(site).configure(**edit)
    fresh.crawl()
    assert project.paths() == fresh.paths() != sorted(PAGES)


def test_an_edit_that_removes_too_much_is_held(serve, project):
    project.configure(serve(hub_and_leaves(15))).crawl()

    result = project.configure(url_filter="+/typo/").command("apply", code=1)

    assert "15 documents would be deleted" in result.stderr
    assert len(project.paths()) == 16
    assert "no change" in project.configure(url_filter="").command("apply").stdout


def test_a_new_or_emptied_back_end_is_refilled_from_the_ledger(serve, elastic_project, engine):
    site = serve(PAGES)
    project = elastic_project.configure(site, elasticsearch=None)
    project.crawl()
    exported = [json.loads(line) for line in project.command("export").stdout.splitlines()]
    site.stop()

    project.configure(elasticsearch={"url": project.cluster_url}).command("apply")
    assert project.documents() == exported

    engine.delete_by_query(index=project.name, query={"match": {"title": "Hub"}}, refresh=True)
    assert "1 added" in project.command("apply").stdout
    engine.indices.delete(index=",".join(engine.indices.get_alias(name=project.name)))
    project.command("apply")
    assert project.documents() == exported

    shutil.rmtree(project.state / "index")
    project.configure(elasticsearch=None).command("apply")
    assert project.search("")["total"] == len(PAGES)


def test_returning_to_an_earlier_back_end_brings_it_up_to_date(serve, elastic_project):
    project = elastic_project.configure(serve(PAGES))
    project.crawl()
    project.configure(elasticsearch=None, categories=".->Kind->New").command("apply")

    project.configure(elasticsearch={"url": project.cluster_url}).command("apply")

    assert project.field("categories") == {path: {"Kind": ["New"]} for path in PAGES}


def test_edited_mappings_rebuild_a_shared_index_behind_its_alias(serve, elastic_project, engine, tmp_path):
    project = elastic_project.configure(serve(PAGES))
    other = Project(tmp_path, f"{project.name}b", project.cluster_url)
    other.configure(serve({"/": page("Other")}), routes=f".->{project.name}").crawl()
    project.crawl()
    before, old_indices = project.documents(), set(engine.indices.get_alias(name=project.name))
    mappings = json.loads((shipped_mappings() / "default.json").read_text())
    mappings["mappings"]["properties"]["team"] = {"type": "keyword"}
    (tmp_path / "es_mappings").mkdir()
    (tmp_path / "es_mappings" / "default.json").write_text(json.dumps(mappings))

    assert f"{project.name} is rebuilt" in project.command("apply", "--dry-run").stdout
    assert set(engine.indices.get_alias(name=project.name)) == old_indices
    project.command("apply")

    (mapping,) = engine.indices.get_mapping(index=project.name).values()
    assert "team" in mapping["mappings"]["properties"]
    assert project.documents() == before
    assert other.field("title") == {"/": "Other"}
    assert "no change" in other.command("apply").stdout


def test_relabelling_alone_ends_as_a_fresh_crawl_does_with_duplicates_too(serve, project, tmp_path):
    twin = page("Twin", "Same", head='<meta name="author" content="Desk">')
    alias = page("Twin", "Same, same", head='<link rel="canonical" href="/a">')
    site = serve({"/": page("Home", links=["/a", "/b", "/c", "/d"]), "/a": twin, "/b": twin, "/c": twin, "/d": alias})
    edits = {"routes": "/[cd]$->other", "categories": "/(\\w)$->Letter->$1", "meta": "author->Author"}
    project.configure(site).crawl()

    project.configure(**edits).command("apply")

    fresh = Project(tmp_path / "fresh").configure(site, **edits)
    fresh.crawl()
    assert project.paths() == ["/", "/a", "/c", "/d"]
    for name in ("index", "categories", "content"):
        assert project.field(name) == fresh.field(name)
    assert "no change" in project.crawl().stderr
