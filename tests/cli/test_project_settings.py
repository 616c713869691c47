"""scrapy.cfg, and the user's own settings and components."""

import os
import sys

import pytest

from searchbot.cli.project_settings import check_own_components, load_settings
from searchbot.errors import UsageError
from tests.support.site import hub_and_leaves

CFG = "[settings]\ndefault = own_settings\n"
SETTINGS = "from searchbot.settings import *\nITEM_PIPELINES = {'own_steps.Step': 300}\n"
STEPS = "class Step:\n    def process_item(self, item):\n        return item['titel']\n"
FILES = {"scrapy.cfg": CFG, "own_settings.py": SETTINGS, "own_steps.py": STEPS}


def save(project, files):
    for name, content in (FILES | files).items():
        (project.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def check(project, monkeypatch):
    """As searchbot check does it, in a process that then forgets the project."""
    project.configure(start_urls=["http://127.0.0.1/"])
    monkeypatch.setattr(os, "environ", dict(project.environment))
    monkeypatch.setattr(sys, "path", list(sys.path))

    def check(files):
        save(project, files)
        check_own_components(settings := load_settings(str(project.profile)), str(project.profile))
        return settings

    yield check
    for name in ("own_settings", "own_steps"):
        sys.modules.pop(name, None)


def test_windows_line_ends_make_no_difference(check):
    assert "own_steps.Step" in check({"scrapy.cfg": CFG.replace("\n", " \r\n")})["ITEM_PIPELINES"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("scrapy.cfg", CFG.encode("utf-8-sig"), "scrapy.cfg: .* without a byte-order mark"),
        ("scrapy.cfg", CFG.encode("utf-16"), "scrapy.cfg: Scrapy reads only UTF-8"),
        ("scrapy.cfg", "default = own_settings", "scrapy.cfg:1: Scrapy cannot read this line"),
        ("scrapy.cfg", CFG + "own_steps", "scrapy.cfg:3: Scrapy cannot read this line"),
        ("scrapy.cfg", CFG.replace("[s", "[S"), r"Write \[settings\]"),
        ("scrapy.cfg", CFG.replace("own_settings", "own_settings.py"), "without .py"),
        ("own_settings.py", SETTINGS + "oops", "NameError: .*own_settings.py:3"),
        ("own_settings.py", "ITEM_PIPELINES = {}", r"from searchbot.settings import \*"),
        ("own_settings.py", SETTINGS + "ITEM_PIPELINES = ['own_steps.Step']", 'as {"module.Class": 300}'),
        ("own_steps.py", "class Other: ...", "own_steps.Step in ITEM_PIPELINES cannot be used"),
        ("own_steps.py", "\ndef (", r"SyntaxError: .*own_steps.py, line 2"),
    ],
)
def test_a_mistake_names_its_cause(check, name, content, message):
    with pytest.raises(UsageError, match=message):
        check({name: content})


def test_a_missing_pipeline_stops_the_commands_and_a_faulty_one_shows_one_traceback(serve, project):
    site = serve(hub_and_leaves(3))
    save(project.configure(site), {"own_steps.py": ""})

    assert "own_steps.Step in ITEM_PIPELINES" in project.command("check", code=2).stderr
    assert "own_steps.Step in ITEM_PIPELINES" in project.crawl(code=2).stderr
    assert site.paths() == []

    save(project, {})
    told = project.command("crawl", code=1).stderr
    assert told.count("Traceback") == 1
    assert "4  failed: a pipeline raised KeyError" in told
