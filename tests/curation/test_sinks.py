"""Users' own sinks and pipelines."""

import json
import re
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.project import path_of
from tests.support.site import hub_and_leaves, page

RECORDER = """
import json, os, pathlib, signal
from searchbot.sinks import Sink

class Recorder(Sink):
    def __init__(self, name, token=""):
        self.name, self.token = name, token

    def save(self, updates):
        self.note([("add" if u.is_new else "change", u.document["url"], u.document) for u in updates])

    def delete(self, deletions):
        self.note([("delete", d.url, None) for d in deletions])

    def note(self, events):
        if os.environ.get("FAULT") == f"{self.name} fails":
            raise ConnectionError(f"{self.token} was refused")
        with open(f"{self.name}.jsonl", "a") as log:
            log.writelines(json.dumps(event) + "\\n" for event in events)
        if os.environ.get("FAULT") == f"killed after {events[0][0]}":
            os.kill(os.getpid(), signal.SIGKILL)
"""


def with_recorders(project, *names, **options):
    (project.profile / "recorder.py").write_text(RECORDER)
    sinks = [{"class": "recorder.Recorder", "name": name, "options": {"name": name, **options}} for name in names]
    return project.configure(sinks=sinks)


def take_events(project, name):
    log = project.folder / f"{name}.jsonl"
    events = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    log.unlink(missing_ok=True)
    return events


def take(project, name):
    """What a sink got since the last look. Deletions must come last."""
    events = [f"{kind} {path_of(url)}" for kind, url, _ in take_events(project, name)]
    assert events == sorted(events, key=lambda event: event.startswith("delete"))
    return sorted(events)


def with_fault(project, fault):
    return {"env": project.environment | {"FAULT": fault}}


def test_the_manuals_sink_and_pipeline_work_as_shown(serve, project):
    manual = (Path(__file__).parents[2] / "docs" / "extending.md").read_text()
    files = dict(re.findall(r"`([\w.]+\.(?:py|yml|cfg))`[^\n]*:\n\n```\w+\n(.*?)```", manual, re.DOTALL))
    site = serve(
        {
            "/": page("Home", "Ask S-123456 first.", ["/a", "/b", "/draft"]),
            "/a": page("A", "Old."),
            "/b": page("B", "Going."),
            "/draft": page("Draft plan", "Unfinished."),
        }
    )
    project.configure(site)
    with (project.profile / "profile.yml").open("a") as options:
        options.write(files.pop("profile.yml"))
    assert list(files) == ["table_sink.py", "redact.py", "my_settings.py", "scrapy.cfg"]
    for name, text in files.items():
        (project.folder / name).write_text(text)
    project.environment["DATABASE_URL"] = f"sqlite:///{project.folder}/copy.db"

    def table():
        with closing(sqlite3.connect(project.folder / "copy.db")) as database:
            return {path_of(url): content for url, content in database.execute("SELECT url, content FROM pages")}

    project.crawl()
    assert table() == project.field("content") == {"/": "Ask [staff number] first.", "/a": "Old.", "/b": "Going."}

    site.pages.update({"/a": page("A", "New."), "/b": 404})
    assert "Sink table_sink.TableSink: 1 changed, 1 removed" in project.command("crawl").stderr
    assert table() == project.field("content") == {"/": "Ask [staff number] first.", "/a": "New."}


def test_a_failing_sink_stops_nothing_else_and_held_deletions_wait(serve, project):
    site = serve(hub_and_leaves(510))
    project.environment["TOKEN"] = "hunter2"
    with_recorders(project.configure(site), "flaky", "sound", token="${TOKEN}")

    failed = project.crawl(code=1, **with_fault(project, "flaky fails"))

    assert re.search(
        r"sink flaky \(profile.yml:\d+\) failed: ConnectionError: \*\*\* was refused, at .*recorder.py:17",
        failed.stderr,
    )
    assert re.findall(r"Sink +(\w+) failed", project.command("status").stdout) == ["flaky"]
    assert sorted((event[2] for event in take_events(project, "sound")), key=lambda d: d["url"]) == project.documents()
    assert not any(b"hunter2" in file.read_bytes() for file in project.state.rglob("*") if file.is_file())

    project.configure(url_filter=r"-/1\d\d$")
    with_recorders(project, "flaky", "sound", "late", token="${TOKEN}")
    project.command("apply", "--dry-run", "--allow-deletions")
    project.command("explain", "/unlinked")
    assert list(project.folder.glob("*.jsonl")) == []

    assert "The change is held" in project.command("apply", code=1).stderr
    assert take(project, "flaky") == take(project, "late") == sorted(f"add {path}" for path in site.pages)
    assert take(project, "sound") == []
    status = project.command("status").stdout
    assert "Sink" not in status
    assert status.endswith("Or run: searchbot watch abc\n")

    project.configure(routes="/7$->moved").command("apply", "--allow-deletions")
    assert take(project, "sound") == ["change /7", *(f"delete /{n}" for n in range(100, 200))]


def test_a_kill_before_the_acknowledgement_loses_nothing(serve, project):
    site = serve(hub_and_leaves(2))
    overrides = project.profile / "overrides.yml"
    with_recorders(project.configure(site), "log")

    project.crawl(code=-signal.SIGKILL, **with_fault(project, "killed after add"))
    assert take(project, "log") == ["add /", "add /0", "add /1"]

    overrides.write_text("- {url: /0, hide: true}")
    project.command("apply")
    assert take(project, "log") == ["add /", "add /1", "delete /0"]

    overrides.write_text("- {url: [/0, /1], hide: true}")
    project.command("apply", code=-signal.SIGKILL, **with_fault(project, "killed after delete"))
    assert take(project, "log") == ["delete /1"]

    overrides.write_text("- {url: /0, hide: true}")
    project.command("apply")
    assert take(project, "log") == ["change /1"]

    with_recorders(project, "log", token="of another store").command("apply")
    assert take(project, "log") == ["change /", "change /1"]


def test_pages_that_all_turn_into_one_maintenance_page_stay_in_the_sink(serve, project):
    site = serve(hub_and_leaves(12))
    with_recorders(project.configure(site), "log").crawl()
    take(project, "log")

    site.pages.update({f"/{n}": page("Maintenance", "Back soon.") for n in range(12)})
    project.crawl(code=1)

    assert take(project, "log") == []


def test_sinks_and_exports_work_on_a_ledger_in_postgresql(serve, shared_project):
    site = serve(hub_and_leaves(2))
    with_recorders(shared_project.configure(site), "log").crawl()
    assert take(shared_project, "log") == ["add /", "add /0", "add /1"]

    (shared_project.profile / "overrides.yml").write_text("- {url: /0, hide: true}\n- {url: /1, title: Mine}")
    shared_project.command("apply")

    assert take(shared_project, "log") == ["change /1", "delete /0"]
    assert shared_project.command("export", "--format", "links").stdout.replace(site.url, "") == "/\t/0\n/\t/1\n"
