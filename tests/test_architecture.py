"""The order of the parts, as the table in docs/architecture.md gives it, and the rules that every module follows."""

import ast
import graphlib
import re
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for file in sorted((ROOT / "searchbot").rglob("*.py"))
}
SCRAPY = {"scrapy", "scrapy_playwright", "twisted"}
KNOW_SCRAPY = {"items", "fetch", "pipelines", "spiders", "settings", "cli"}


def parts_in_order():
    table = (
        (ROOT / "docs" / "architecture.md").read_text().partition("| Part of `searchbot/` |")[2].partition("\n\n")[0]
    )
    return [part for row in table.splitlines()[2:] for part in re.findall(r"`(\w+)(?:/|\.py)`", row.split("|")[1])]


def imports_in(source, package):
    """The modules that it imports, also inside a function or only for types."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                base = ".".join([*(package[: len(package) - level + 1] if level else ()), *filter(None, [module])])
                yield from (name if (name := f"{base}.{alias.name}") in MODULES else base for alias in names)


@cache
def imports_of(module):
    file = MODULES[module]
    return set(imports_in(file.read_text(), file.parent.relative_to(ROOT).parts))


def part_of(module):
    return module.partition(".")[2].partition(".")[0]


def test_the_table_lists_every_part_once():
    assert sorted(parts_in_order()) == sorted({part_of(module) for module in MODULES} - {""})
    assert len(parts_in_order()) <= 22


def test_each_part_imports_only_those_before_it():
    rank = {part: position for position, part in enumerate(["", *parts_in_order()])}

    assert [
        f"{module} imports {target}"
        for module in MODULES
        for target in imports_of(module)
        if (target in MODULES and rank[part_of(target)] > rank[part_of(module)])
        or target.partition(".")[0] in ("tests", "benchmarks")
        or (target.partition(".")[0] in SCRAPY and part_of(module) not in KNOW_SCRAPY)
    ] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: imports_of(module) & MODULES.keys() for module in MODULES}

    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def test_each_public_class_says_what_it_is_for():
    assert [
        f"{module}.{node.name}"
        for module, file in MODULES.items()
        for node in ast.parse(file.read_text()).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_") and not ast.get_docstring(node)
    ] == []


@pytest.mark.parametrize(
    ("source", "modules"),
    [
        ("from searchbot import cli", ["searchbot.cli"]),
        ("import os, searchbot.web.api as api", ["os", "searchbot.web.api"]),
        ("def lazy():\n    from searchbot.ledger import Ledger", ["searchbot.ledger"]),
        ("from ..crawl.plan import RunPlan", ["searchbot.crawl.plan"]),
        ("from .. import sinks", ["searchbot.sinks"]),
        ("from . import reasons", ["searchbot.rules.reasons"]),
    ],
)
def test_no_form_of_import_is_missed(source, modules):
    assert list(imports_in(source, ("searchbot", "rules"))) == modules
