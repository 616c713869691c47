"""Whatever lists a document's fields agrees with their declaration."""

import json
import re
from pathlib import Path

from searchbot.backends.embedded.schema import build_schema
from searchbot.backends.kibana.objects import build_objects
from searchbot.document import FIELDS, SEARCH_WEIGHTS
from searchbot.export.spreadsheet import FIRST_COLUMNS, LAST_COLUMNS
from searchbot.search.fields import INDEX_ONLY
from searchbot.web.openapi import description

ROOT = Path(__file__).parents[1]
DEFAULT = json.loads((ROOT / "es_mappings" / "default.json").read_text(encoding="utf-8"))


def test_the_default_mappings_give_each_field_its_declared_type():
    properties = DEFAULT["mappings"]["properties"]
    for_searching = {"spellings", "title_spellings", "if_question", "if_keywords", "if_correctable"}
    mapped = {name: field["type"] for name, field in properties.items() if name not in {*INDEX_ONLY, *for_searching}}
    assert mapped == {name: field.kind for name, field in FIELDS.items() if field.kind != "stored"}
    assert DEFAULT["mappings"]["_source"]["excludes"] == list(INDEX_ONLY)


def test_both_engines_search_every_field_that_has_a_weight():
    default_fields = {name.partition("^")[0] for name in DEFAULT["settings"]["index"]["query"]["default_field"]}
    embedded = {field["name"] for field in build_schema().__reduce__()[1][0]["inner"]}
    assert SEARCH_WEIGHTS.keys() <= default_fields & embedded
    assert {FIELDS[name].kind for name in SEARCH_WEIGHTS} == {"text"}


def test_the_api_describes_each_field_with_its_type():
    hit = description(["abc"])["components"]["schemas"]["Hit"]["properties"]
    assert hit.keys() == {*FIELDS, "snippet", "snippet_parts", "section", "pinned"}
    assert hit["headings"] == {"type": "array", "items": {"type": "string"}, "description": "The page's headings."}
    assert hit["language"]["anyOf"] == [{"type": "string"}, {"type": "null"}]


def test_the_columns_of_csv_and_kibana_are_declared_fields():
    (saved_search,) = (each for each in build_objects("abc", []) if each["type"] == "search")
    assert {*FIRST_COLUMNS, *LAST_COLUMNS, *saved_search["attributes"]["columns"]} <= FIELDS.keys()


def test_the_manual_lists_exactly_the_declared_fields():
    manual = (ROOT / "docs" / "profile.md").read_text(encoding="utf-8")
    section = re.split(r"\n#+ ", re.split(r"\n#+ A document\n", manual)[1])[0]
    first_cells = " ".join(re.findall(r"^\|([^|]*)\|", section, re.MULTILINE))
    assert sorted(re.findall(r"`(\w+)`", first_cells)) == sorted(FIELDS)
