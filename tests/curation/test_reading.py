"""Overrides, fields and sinks as people write them."""

import re
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from searchbot.crawl.edits import RuleDigests
from searchbot.errors import ProfileError
from searchbot.indexing.sink_classes import load_sink_classes
from searchbot.profile.loader import load_profile

START = "start_urls: [https://www.abc.com/, docs/]\n"
CLASSES = """from searchbot.sinks import Sink
class Plain: pass
class Half(Sink):
    def save(self, updates): pass
class Whole(Half):
    def __init__(self, path="x"): pass
    def delete(self, deletions): pass
class Lazy(Whole):
    async def save(self, updates): pass
"""


@pytest.fixture
def load(tmp_path):
    def write_and_load(overrides="", options=""):
        (tmp_path / "profile.yml").write_text(START + options)
        (tmp_path / "overrides.yml").write_bytes(overrides if isinstance(overrides, bytes) else overrides.encode())
        return load_profile(str(tmp_path))

    return write_and_load


def test_a_url_brings_no_line_break_or_control_character_into_a_title(load):
    overrides = load("- {pattern: '/tags/(.+)', title: 'Tag $1'}").overrides

    assert overrides.of("https://www.abc.com/tags/a%0D%0Ab%1B%00c%20%C3%A9").get("title") == "Tag a b c é"


def test_an_edit_to_a_text_counts_even_where_it_looks_like_a_comment(load):
    entry = "- url: /a\n  abstract: |\n    Our\n    #{} seller\n"
    first, commented, second = (
        RuleDigests.of(load(text), ()) for text in (entry.format(1), "# Mine\n" + entry.format(1), entry.format(2))
    )

    assert first == commented != second


def test_the_strongest_entry_decides_each_key(load, tmp_path):
    overrides = load(
        "- {pattern: '/tags/(.+)', hide: yes, title: 'Tag $1, \\$5', link: 'https://b.com/?t=$1'}\n"
        "- {pattern: /tags/, title: Later, priority: 3}\n"
        "- {url: 'HTTP://ABC.com/tags/café/?utm_source=x#top', hide: no, title: 'Costs $5 in ${HOME}'}\n"
        "- {url: 'docs/a b.txt', priority: 0}\n"
    ).overrides

    def said(url):
        return {key: setting.value for key, setting in overrides.of(url).settings.items()}

    assert said("https://www.abc.com/tags/a%20b") == {
        "hide": True, "title": "Tag a b, $5", "link": "https://b.com/?t=a%20b", "priority": 3,
    }  # fmt: skip
    assert said("https://www.abc.com/tags/caf%C3%A9") == {
        "hide": False, "title": "Costs $5 in ${HOME}", "link": "https://b.com/?t=caf%C3%A9", "priority": 3,
    }  # fmt: skip
    assert said((tmp_path / "docs" / "a b.txt").as_uri()) == {"priority": 0}
    assert said("https://www.abc.com/") == {}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", " \t\r\n\r\n").encode("utf-16"),
        lambda text: text.replace("url", "URL").replace("title: ", "Title:\xa0") + "-\n",
    ],
)
def test_the_file_means_the_same_however_it_is_saved(load, save):
    overrides = load(save("- url: /a\n  title: Café\n")).overrides

    assert overrides.of("https://www.abc.com/a").get("title") == "Café"


def test_the_manuals_examples_and_the_template_are_valid(load):
    root = Path(__file__).parents[2]
    overrides, fields = re.findall(r"```yaml\n(.*?)```", (root / "docs" / "curation.md").read_text(), re.DOTALL)
    template = (root / "searchbot" / "profile" / "template" / "overrides.yml").read_text()

    assert list(load(overrides, fields).categories.names) == ["Section", "Code", "Owner", "Topic", "Author", "Version"]
    assert load(template).overrides.entries == []
    assert len(load(re.sub(r"(?m)^# (?=[- ])", "", template)).overrides.entries) == 2


@pytest.mark.parametrize(
    ("overrides", "options", "line", "words"),
    [
        ("# a\nurl: /a\nhide: true", "", 2, "Start each entry with a dash"),
        ("- url: /a\n  titel: A", "", 2, "Did you mean title?"),
        ("- url: /a\n- title: A", "", 1, "the entry sets nothing"),
        ("- {url: /a, hide: true}\n- title: A", "", 2, "either url or pattern"),
        ("- url: /a\n  title: Report: 2026", "", 2, "single quotes"),
        ("- url: /a\n  priority: 256", "", 2, "less than or equal to 255"),
        ("- url: /a\n  hide: maybe", "", 2, "boolean"),
        ("- url: /a\n  link: javascript:alert(1)", "", 2, "not a web address"),
        ("- url: /a\n  categories: Finance", "", 2, "Write {name: value}"),
        ("- url: /a\n  categories:\n    Dept.: A", "", 3, "cannot hold a dot"),
        ("- hide: true\n  url: www.abc.com/a", "", 2, "Write it in full"),
        ("- hide: true\n  url: about.html", "", 2, "Write it in full"),
        ("- hide: true\n  url: https://me:secret@abc.com/", "", 2, "user name or password"),
        ("- hide: true\n  pattern: '('", "", 2, ""),
        ("- pattern: /a\n  title: Save $5", "", 1, "no group 5"),
        ("", "fields:\n  - category: A\n    css: 'a['", 4, "invalid CSS selector"),
        ("", "fields:\n  - category: A\n    css: 'a::text'", 4, "CSS selector"),
        ("", "fields:\n  - category: A\n    xpath: '//a['", 4, "XPath 1.0"),
        ("", "fields:\n  - category: A\n    xpath: '//a[@id and has (.)]'", 4, "XPath 1.0"),
        ("", "fields:\n  - category: A\n    xpath: '//a[contains(.)]'", 4, "XPath 1.0"),
        ("", "fields:\n  - category: A\n    xpath: '//a[@id=$id]'", 4, "XPath 1.0"),
        ("", "fields: [{category: A}]", 2, "either css or xpath"),
        ("", "fields: [{category: A.B, css: a}]", 2, "cannot hold a dot"),
        ("", "sinks: [Table]", 2, "as in mine.Table"),
        ("", "sinks: [{clas: a.B}]", 2, "Did you mean class?"),
        ("", "sinks: [absent_module.Table]", 2, "Put absent_module.py in"),
        ("", "sinks: [broken_module.Table]", 2, "broken_module.py:2"),
        ("", "sinks: [own_classes.Absent]", 2, "own_classes.py has no Absent"),
        ("", "sinks: [own_classes.Plain]", 2, "no subclass"),
        ("", "sinks: [own_classes.Half]", 2, "no method delete"),
        ("", "sinks: [own_classes.Lazy]", 2, "cannot be async"),
        ("", "sinks: [{class: own_classes.Whole, options: {pth: secret}}]", 2, "Its options are: path"),
        ("", "sinks:\n  - own_classes.Whole\n  - own_classes:Whole", 4, "line 3 has the same name"),
    ],
)
def test_a_mistake_names_file_line_and_remedy(load, tmp_path, monkeypatch, overrides, options, line, words):
    (tmp_path / "own_classes.py").write_text(CLASSES)
    (tmp_path / "broken_module.py").write_text("import os\nimport absent_library")
    monkeypatch.setattr(sys, "path", list(sys.path))

    with pytest.raises(ProfileError) as refusal:
        load_sink_classes(load(overrides, options))

    assert f"{'overrides' if overrides else 'profile'}.yml:{line}: " in str(refusal.value)
    assert words in str(refusal.value)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "xpath",
    [
        "(//a[@x='](' and(@y or (@z))][position() = last()-1])[1]/child::text ()",
        '//div[count(a)-count(b) > 3 div(2)][re:test(@id, "^x$")]/descendant::node()[not(self::comment())]',
    ],
)
def test_an_intricate_xpath_is_not_refused(load, xpath):
    profile = load(options=yaml.safe_dump({"fields": {"category": "A", "xpath": xpath}}))

    assert [field.xpath for field in profile.text_rules.fields] == [xpath]


KEYS = st.sampled_from(["url", "pattern", "title", "abstract", "priority", "categories", "link", "hide"])
TEXTS = st.sampled_from(
    ["", " ", "/", "(a)", "$1", "$2", "true", "7", "http://", "http://h/", "file:", "é", "\0", "~x"]
)
VALUES = st.one_of(TEXTS, st.none(), st.lists(TEXTS, max_size=2), st.dictionaries(TEXTS, TEXTS, max_size=2))


@settings(
    derandomize=True, max_examples=150, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(where=st.sampled_from(["url", "pattern"]), subject=TEXTS, rest=st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_entry_is_either_usable_or_refused_with_its_place(load, where, subject, rest):
    try:
        overrides = load(yaml.safe_dump([{where: subject, "hide": "true"} | rest])).overrides
        outcome = f"decided by {len(overrides.of('https://www.abc.com/').lines)}"
    except ProfileError as error:
        outcome = str(error)
    assert re.search(r"overrides.yml:\d+: |^decided by \d$", outcome)
