"""The import directions, as the table in docs/architecture.md gives them."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "searchbot"
SCRAPY = {"scrapy", "scrapy_playwright", "twisted"}
# It is a program of its own, which nothing imports.
EXCEPTIONS = {("watch/child.py", "cli")}


def read_rules():
    """What each part may import: parts by their names, and "Scrapy"."""
    table = (ROOT / "docs" / "architecture.md").read_text().partition("| May import |\n")[2].partition("\n\n")[0]
    rules = {}
    for row in table.splitlines()[1:]:
        _, first, _, last, _ = row.split("|")
        parts, named = (set(re.findall(r"`(\w+)(?:/|\.py)`", cell)) for cell in (first, last))
        above = set(rules) if "all above" in last else set()
        assert named <= set(rules), f"{first} may import only from the rows above it"
        rules |= dict.fromkeys(parts, parts | named | above | ({"Scrapy"} if "Scrapy" in last else set()))
    return rules


def imports_in(source, package):
    """Each line with the part that it imports, also inside a function."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names):
                paths = [alias.name.split(".") for alias in names]
            case ast.ImportFrom(module, names, level):
                base = package[: len(package) - level + 1] if level else ()
                paths = [[*base, *(module.split(".") if module else ()), alias.name] for alias in names]
            case _:
                continue
        for top, *rest in paths:
            if top in SCRAPY:
                yield node.lineno, "Scrapy"
            elif top in ("searchbot", "tests", "benchmarks"):
                yield node.lineno, rest[0] if top == "searchbot" and rest else top


def part_of(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_every_part_has_a_rule():
    assert {part_of(file) for file in PACKAGE.rglob("*.py")} - {"__init__"} == set(read_rules())


def test_each_part_imports_only_what_it_may():
    rules = read_rules()
    breaches = [
        f"{name}:{line} imports {target}"
        for file in sorted(PACKAGE.rglob("*.py"))
        for line, target in imports_in(file.read_text(), file.parent.relative_to(ROOT).parts)
        if target not in rules.get(part_of(file), ())
        and (name := file.relative_to(PACKAGE).as_posix(), target) not in EXCEPTIONS
    ]

    assert breaches == []


@pytest.mark.parametrize(
    ("source", "part"),
    [
        ("from searchbot import cli", "cli"),
        ("import os, searchbot.web.api as api", "web"),
        ("def lazy():\n    from searchbot.ledger.opening import open_ledger", "ledgers"),
        ("from ..crawl.run import Run", "crawl"),
        ("from .. import sinks", "sinks"),
        ("from . import urls", "rules"),
        ("from twisted.internet import error", "Scrapy"),
        ("from tests.support import site", "tests"),
    ],
)
def test_no_form_of_import_is_missed(source, part):
    assert [target for _, target in imports_in(source, ("searchbot", "rules"))] == [part]
