"""The manual's examples and links."""

import argparse
import doctest
import functools
import http.server
import json
import os
import re
import shlex
import subprocess
import threading
from pathlib import Path

import pytest

from searchbot import settings
from searchbot.cli.main import _COMMANDS
from searchbot.profile.loader import load_profile
from searchbot.profile.options.model import Options
from tests.support.project import BIN
from tests.support.site import page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = {module.__name__.rpartition(".")[2]: module for module in _COMMANDS}


def examples_in(languages):
    blocks = re.compile(rf"^```(?:{languages})\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [(file.name, block) for file in PAGES for block in blocks.findall(file.read_text())]


@pytest.mark.parametrize(
    ("reference", "names"),
    [
        ("docs/profile.md", [f"`{key}`" for key in Options.model_fields]),
        ("docs/commands.md", [f"`searchbot {name} " for name in COMMANDS]),
        ("docs/commands.md", [f"`{name}`" for name in vars(settings) if name.startswith("SEARCHBOT_")]),
        ("README.md", [f"(docs/{file.name})" for file in PAGES[1:]]),
    ],
    ids=["keys", "commands", "settings", "pages"],
)
def test_the_manual_lists_everything(reference, names):
    text = (ROOT / reference).read_text()

    assert [name for name in names if name not in text] == []


def test_the_commands_in_examples_take_their_options():
    shell = "".join(block for _, block in examples_in("sh|console"))
    lines = re.findall(r"^(?:\$ )?searchbot (\w+) ([^>\n]*)", shell, re.MULTILINE)

    assert len(lines) > 20
    for name, words in lines:
        COMMANDS[name].add_arguments(parser := argparse.ArgumentParser(allow_abbrev=False))
        assert parser.parse_known_args(shlex.split(words, comments=True))[1] == [], words


@pytest.mark.parametrize(
    "example", [pytest.param(block, id=name) for name, block in examples_in("yaml") if not block.startswith("- ")]
)
def test_the_examples_of_profiles_are_valid(example, tmp_path, monkeypatch):
    monkeypatch.setenv("SEARCHBOT_ELASTICSEARCH_URL", "https://cluster.invalid")
    for name in re.findall(r"\$\{(\w+)", example):
        monkeypatch.setenv(name, "postgresql://ledger.invalid/abc" if "LEDGER" in name else "secret")
    for name in re.findall(r"[\[ ]([\w-]+\.txt)", example):
        (tmp_path / name).write_text("https://www.abc.com/listed\n")
    start = "" if "start_urls:" in example else "start_urls: [https://www.abc.com/]\n"
    (tmp_path / "profile.yml").write_text(start + example)

    assert set(re.findall(r"^(\w+):", example, re.MULTILINE)) <= load_profile(str(tmp_path)).options.model_fields_set


def test_the_rest_examples_give_the_answers_that_are_shown(serve, elastic_project):
    def by(author):
        return f'<meta name="author" content="{author}">'

    site = serve(
        {
            "/": page("Home", "Welcome", ["/news/budget", "/news/report"]),
            "/news/budget": page("Budget", "The budget is in the annual report.", head=by("Smith")),
            "/news/report": page("Annual report", "All about the year.", head=by("Jones")),
        }
    )
    project = elastic_project.configure(site, routes="/news/->@_news", meta="author->Author")
    project.crawl()
    examples = re.findall(
        r"```sh\n(curl .*?)```\s+```json\n(.*?)```", (ROOT / "docs" / "rest.md").read_text(), re.DOTALL
    )

    assert len(examples) == 7
    for command, shown in examples:
        command = command.replace("-u elastic ", "").replace("http://localhost:9200", project.cluster_url)
        answer = subprocess.run(command.replace("abc", project.name), shell=True, capture_output=True, check=True)
        assert json.loads(answer.stdout) == json.loads(shown)


@pytest.fixture
def demo_site():
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=ROOT / "config" / "demo" / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_tutorials_commands_print_what_is_shown(demo_site, cluster_url, unique, tmp_path):
    """Its `console` blocks are run. Its `sh` blocks install, or start what the fixtures stand in for."""
    session = "".join(block for name, block in examples_in("console") if name == "tutorial.md")
    session = session.replace("wrenmoor", unique).replace("127.0.0.1:8000", demo_site)
    session = session.replace('-u "elastic:$ELASTIC_PASSWORD" ', "")
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SEARCHBOT_", "SCRAPY_"))}
    environment |= {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "PYTHONUNBUFFERED": "1"}
    run = functools.partial(subprocess.run, shell=True, cwd=tmp_path, env=environment, encoding="utf-8")

    assert len(steps) == session.count("\n$ ") + 1 > 10
    for command, shown in steps:
        command = command.replace("http://localhost:9200", cluster_url)
        result = run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert result.returncode == 0, result.stdout
        expected = re.sub(r"http://localhost:9200|in [\d.]+ s", "...", shown).strip()
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(expected, result.stdout.strip(), flags), result.stdout


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_links_lead_somewhere(file):
    prose = re.sub(r"```.*?```|`[^`]*`", "", file.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = file.parent / target if target else file
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
