"""The import directions of docs/architecture.md."""

import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "searchbot"
MAY_IMPORT = {"rules": [], "query": [], "ledger": [], "profile": ["rules"], "extract": ["rules"], "index": ["query"]}


def imports_of(part):
    sources = "\n".join(file.read_text() for file in (PACKAGE / part).rglob("*.py"))
    return set(re.findall(r"^\s*(?:from|import) ((?:searchbot\.)?\w+)", sources, re.MULTILINE))


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_part_imports_only_what_it_may(part):
    ours = {name.removeprefix("searchbot.") for name in imports_of(part) if name.startswith("searchbot")}

    assert ours - {part} == set(MAY_IMPORT[part])


@pytest.mark.parametrize("part", [*MAY_IMPORT, "crawl", "report"])
def test_only_the_glue_knows_scrapy(part):
    assert "scrapy" not in imports_of(part)
