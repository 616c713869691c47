import csv
import json

import pytest

from searchbot.export.json_lines import json_line
from searchbot.report.cells import inert
from tests.support.site import page

FORMULA = '=HYPERLINK("https://other.test/","Open")'


def test_a_feed_holds_no_formula(project, serve):
    head = '<meta name="author" content="Smith;=1+1">'
    site = serve({"/": page(FORMULA, "Sums</p><p>@SUM(A1) and a-b", head=head)})
    project.configure(site, meta="author->Author", boilerplate="off").crawl("-o", "feed.csv", "-o", "feed.jsonl")
    with (project.folder / "feed.csv").open(newline="", encoding="utf-8") as file:
        (row,) = csv.DictReader(file)
    assert row["title"] == f"'{FORMULA}"
    assert row["content"].endswith("Sums\n'@SUM(A1) and a-b")
    assert "Smith;'=1+1" in row["categories"]
    assert (row["url"], row["priority"], row["published"]) == (f"{site.url}/", "0", "")
    assert json.loads((project.folder / "feed.jsonl").read_text())["title"] == FORMULA


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        (" +1", "' +1"),
        ("\t-1", "'\t'-1"),
        ("＝1", "'＝1"),
        ('a;"=1;@b', "a;'\"=1;'@b"),
        ("a\r=1\x1b", "a\ufffd=1\ufffd"),
        ("a=1; b-c", "a=1; b-c"),
    ],
)
def test_no_cell_can_start_a_formula(text, cell):
    assert inert(text) == cell


def test_json_lines_keep_their_value_and_hold_no_control_character():
    document = {"title": "é \x9b31m \u202e \u2066 \u2028 \\\x85 …"}
    line = json_line(json.dumps(document, ensure_ascii=False).encode())
    assert json.loads(line) == document
    assert line.decode().removesuffix("\n").isprintable()
