import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# The tests' own environment stands in for the one that make would install.
MAKE_DEMO = ["make", "demo", f"VENV={sys.prefix}", f"--assume-old={sys.prefix}/installed"]


def run(project, *command, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("SEARCHBOT_", "MAKE"))}
    return subprocess.run(command, cwd=project, env=inherited | variables, capture_output=True, text=True)


def searchbot(project, *arguments):
    done = run(project, Path(sys.executable).with_name("searchbot"), *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def copy_project(project, port):
    shutil.copytree(ROOT / "config/demo", project / "config/demo")
    for name in ("Makefile", "scrapy.cfg", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, project)
    profile = project / "config/demo/profile.yml"
    profile.write_text(re.sub(r"127\.0\.0\.1:\d+", f"127.0.0.1:{port}", profile.read_text()))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The project after `make demo`, and what that printed. The variable names a cluster that never answers."""
    project = tmp_path_factory.mktemp("demo")
    with socket.socket() as cluster:
        cluster.bind(("127.0.0.1", 0))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            copy_project(project, probe.getsockname()[1])
        done = run(project, *MAKE_DEMO, SEARCHBOT_ELASTICSEARCH_URL=f"http://127.0.0.1:{cluster.getsockname()[1]}")
    assert done.returncode == 0, done.stderr
    return project, done.stdout


def test_the_demo_shows_hits_and_facets(demo):
    _, shown = demo
    assert "Making compost" in shown
    assert re.search(r"^Section: .*Forum \(\d\)", shown, re.MULTILINE)


def test_every_suggested_command_works_with_the_site_gone(demo):
    project, shown = demo
    suggestions = re.findall(r"^    (\S.*)", shown.partition("Try next:")[2], re.MULTILINE)
    assert suggestions.pop(1).endswith("searchbot serve demo")  # it never ends, and has tests of its own
    assert len(suggestions) == 3
    for suggestion in suggestions:
        assert suggestion.startswith("SEARCHBOT_ELASTICSEARCH_URL= ")
        done = run(project, "sh", "-c", suggestion)
        assert done.returncode == 0, done.stderr


def test_the_suggested_edit_moves_the_forum(demo, tmp_path):
    project = shutil.copytree(demo[0], tmp_path / "edited")
    routes = project / "config/demo/index-name-mapping.txt"
    routes.write_text(routes.read_text().replace("# /forum/", "/forum/"))
    assert "4 pages move from demo_advice to demo_forum" in searchbot(project, "apply", "demo", "--dry-run")


def test_drafts_private_pages_and_trimmed_text_are_not_indexed(demo):
    project, _ = demo
    documents = searchbot(project, "export", "demo").lower()
    site = "".join(page.read_text(encoding="utf-8") for page in (project / "config/demo/site").rglob("*.html")).lower()
    for word in ("surcharge", "padlock", "raffle", "marrows", "letterbox", "towpath"):
        assert word in site
        assert word not in documents


def test_every_rule_of_the_demo_is_in_use(demo):
    assert searchbot(demo[0], "check", "demo").startswith("The profile demo is valid.\n")


def test_the_demo_runs_twice_and_is_searchable_afterwards(demo):
    project, _ = demo
    again = run(project, *MAKE_DEMO)
    assert again.returncode == 0, again.stderr
    answer = json.loads(searchbot(project, "search", "demo", "", "--json"))
    assert answer["total"] == 14
    assert answer["facets"].keys() == {"Author", "Board", "Section", "Topic", "Year"}


def test_a_taken_port_is_named_and_nothing_is_crawled(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        copy_project(tmp_path, port)
        done = run(tmp_path, *MAKE_DEMO)
    assert done.returncode != 0
    assert f"cannot be served on port {port}" in done.stderr
    assert not (tmp_path / "data").exists()


def test_an_old_python_is_refused_before_anything_is_installed(tmp_path):
    copy_project(tmp_path, 0)
    old = tmp_path / "old-python"
    old.write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.2\n')
    old.chmod(0o755)
    done = run(tmp_path, "make", "demo", f"PYTHON={old}", "VENV=.venv")
    assert done.returncode != 0
    assert re.search("needs Python 3.11 or newer.*Python 3.9.2", done.stderr)
    assert not (tmp_path / ".venv").exists()
