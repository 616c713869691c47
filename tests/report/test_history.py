"""What each run changed and how it ended, in the report."""

import csv
import json
import signal
import threading
from contextlib import closing

import pytest

from searchbot.ledger import Ledger, history
from searchbot.ledger.findings import ChangeKind
from searchbot.ledger.history import PastChange
from searchbot.report.history import ending_of
from tests.support.project import wait_until
from tests.support.site import hub_and_leaves, page, prose, redirect


@pytest.fixture(params=["project", "shared_project"], ids=["sqlite", "postgresql"])
def on_each_ledger(request):
    return request.getfixturevalue(request.param)


def report_without(site, project):
    return json.loads(json.dumps(project.report()).replace(site.url, "").replace(project.name, "abc"))


def changes(run):
    return {change["url"]: f"{change['kind']}: {change['reason']}" for change in run["changes"]}


def test_each_run_lists_its_pages_with_their_reasons(serve, on_each_ledger):
    project = on_each_ledger
    names = ["edited", "gone", "renamed", "copied", "noindex", "routed", "shut/", *map(str, range(30))]
    pages = {f"/{name}": page(name, prose(name)) for name in names}
    site = serve({"/": page("Home", links=pages), **pages, "/behind": page("Behind", prose(0))})
    site.pages["/shut/"] = page("Shut", prose("shut"), ["/behind"])
    project.configure(site).crawl()
    site.pages |= {
        "/edited": page("Retitled", prose("edited")),
        "/gone": 410,
        "/renamed": redirect("/new"),
        "/new": pages["/renamed"],
        "/copied": pages["/1"],
        "/noindex": page("noindex", prose("noindex"), head="<meta name=robots content=noindex>"),
    }
    project.configure(url_filter="-/shut/", routes="/routed->@_other").crawl("-a", "allow_deletions=yes")

    second, first = report_without(site, project)["crawls"]
    filtered = "filtered: matches regex-urlfilter.txt:1 (-/shut/)"
    assert changes(second) == {
        "/behind": f"removed: cut off: it lies behind /shut/, which is {filtered}",
        "/copied": "removed: duplicate: indexed as /1",
        "/gone": "removed: broken: HTTP 410",
        "/noindex": "removed: noindex: the page asks not to be indexed",
        "/renamed": "removed: redirects to /new",
        "/shut/": f"removed: {filtered}",
        "/routed": "moved: from abc to abc_other, by index-name-mapping.txt:1 (/routed->abc_other)",
        "/edited": "changed: new title",
        "/new": "added: redirected from /renamed",
    }
    assert len(first["changes"]) == 39
    assert changes(first)["/"].startswith("added: named by profile.yml:")
    assert changes(first)["/behind"] == "added: found on /shut/"
    project.command("report", "--run", "2", "-o", "changes.csv")
    with (project.folder / "changes.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))
    assert len(rows) == 11
    assert ["removed", f"{site.url}/gone", f"{second['started']}: broken: HTTP 410", "", ""] in rows


def test_problems_stand_until_they_are_mended_and_a_failed_run_names_its_cause(serve, project):
    leaves = {f"/{n}": page(f"Page {n}", prose(n), ["/dead"]) for n in range(7)}
    home = page("Home", links=[*leaves, "docs/", "/typo"])
    site = serve({"/": home, **leaves, "/docs/": page("Docs", links=["../old?a=1&amp;b=2#top"])})
    site.pages["/old?a=1&b=2"] = redirect("/lost")
    project.configure(site).crawl()
    site.pages["/"] = page("Home", links=[*leaves, "docs/"])
    project.command("crawl", "--url", "/")

    assert report_without(site, project)["broken_links"] == [
        {"url": "/dead", "detail": "HTTP 404", "linked_from": list(leaves)},
        {
            "url": "/lost",
            "detail": "HTTP 404",
            "linked_from": ["/docs/"],
            "written_as": {"/docs/": "../old?a=1&amp;b=2"},
        },
    ]
    site.pages["/docs/"] = page("Docs")
    assert "Failed 1 URL\n" in project.crawl().stderr
    assert [row["url"] for row in report_without(site, project)["broken_links"]] == ["/dead"]
    site.pages = dict.fromkeys(site.pages, 404)
    project.crawl(code=1)

    text = project.command("report").stdout
    assert "crawl, exit 1: 9 documents (no change). 9 documents would be deleted on " in text
    assert f"      changed {site.url}/  new size\n" in text
    assert "no run 9. The last is 4." in project.command("report", "--run", "9", code=2).stderr
    with closing(Ledger(project.state, project.name)) as ledger:
        runs = [(run.name, run.counts["broken"], run.counts["held"]) for run in ledger.runs.recent(4)]
    assert runs == [("crawl", 1, 9), ("crawl", 1, 0), ("crawl --url", 3, 0), ("crawl", 3, 0)]


def test_an_interrupted_crawl_says_so_and_lists_what_it_sent(serve, on_each_ledger):
    site, released = serve(hub_and_leaves(1)), threading.Event()
    site.pages["/0"] = lambda _: released.wait(30) and 503
    with on_each_ledger.configure(site).start_crawl() as crawl:
        wait_until(lambda: "/0" in site.paths())
        crawl.send_signal(signal.SIGINT)
        released.set()
        crawl.communicate()

    [run] = report_without(site, on_each_ledger)["crawls"]
    assert "The run was interrupted." in run["detail"] or "The workers were stopped." in run["detail"]
    assert list(changes(run)) == ["/"]


@pytest.fixture(params=["sqlite", "postgresql"])
def ledger(request, tmp_path):
    place = tmp_path if request.param == "sqlite" else request.getfixturevalue("postgresql_url")
    with closing(Ledger(place, request.node.name, "write")) as ledger:
        yield ledger


def test_frequent_runs_push_no_crawl_out_of_the_history(ledger):
    def run(kind, option=None, result="5 documents (no change)", exit_code=0):
        ledger.runs.describe(number := ledger.runs.begin(kind, option), result, {}, [])
        ledger.runs.end(number, exit_code)
        return number

    killed, crawl = ledger.runs.begin("crawl"), run("crawl")
    edits = [run("refresh", "--url", "5 documents (1 changed)") for _ in range(5)]
    failed = run("refresh", "--due", exit_code=1)
    applies = [run("apply") for _ in range(5)]
    quiet = [run(kind, "--due") for kind in ("refresh", "crawl") * 5]

    listed = [past.id for past in ledger.runs.notable(3)]
    assert listed[::-1] == [killed, crawl, *edits[-2:], failed, *applies[-3:], quiet[-1]]
    assert ending_of(ledger, ledger.runs.get(killed)).state == "killed"


def test_the_oldest_runs_lose_their_lists_whole(ledger, monkeypatch):
    monkeypatch.setattr(history, "MAX_CHANGES", 7)
    for run in range(1, 5):
        ledger.history.record(run, [PastChange("added", f"/{n}", "") for n in range(3)])

    assert [len(list(ledger.history.changes(run, ChangeKind.ADDED))) for run in range(1, 5)] == [0, 0, 3, 3]
