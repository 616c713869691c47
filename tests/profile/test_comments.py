"""Comments after a rule."""

import pytest

from searchbot.errors import ProfileError
from searchbot.profile.loader import load_profile
from searchbot.profile.word_lists import read_stop_words, read_synonyms
from searchbot.rules.pages.categories import collect
from searchbot.rules.urls.routing import route

FILTER, CATEGORIES = "regex-urlfilter.txt", "regex-url-to-category-mapping.txt"


def load(folder, files):
    for name, text in {"profile.yml": "start_urls: http://h/", **files}.items():
        (folder / name).write_text(text)
    return load_profile(str(folder))


@pytest.mark.parametrize("comment", ["   # staff only", " # a->b, c", "\t#mine", "  #1 rule", " #", " ## (", "\xa0# é"])
def test_a_comment_changes_no_rule(tmp_path, comment):
    rules = {
        "profile.yml": "start_url_lists: urls.txt",
        "urls.txt": "http://h/a",
        FILTER: "-/p1",
        "index-name-mapping.txt": "/p1->news",
        "meta-tag-mapping.txt": "author->Author",
        CATEGORIES: "/p1->Section->News",
        "synonyms.txt": "tv, television",
        "stopwords.txt": "the",
    }
    profile = load(tmp_path, {name: rule + comment * name.endswith(".txt") for name, rule in rules.items()})

    assert list(profile.admission.starts) == ["http://h/a"]
    assert profile.admission.url_filter.rejection("http://h/p1") == f"matches {FILTER}:1 (-/p1)"
    assert route(profile.routes, "http://h/p1")[0] == "news"
    assigned = profile.categories.assign("http://h/p1", {"author": ["Smith"]})
    assert collect(assigned) == {"Author": ["Smith"], "Section": ["News"]}
    assert read_synonyms(profile.location) == ((("tv", "television"),) * 2,)
    assert read_stop_words(profile.location) == ("the",)


@pytest.mark.parametrize("value", ["C#", "#1", " #fff", "C# and F#", "Issue #12", r"Item \# 5"])
def test_a_value_may_hold_the_sign(tmp_path, value):
    profile = load(tmp_path, {CATEGORIES: f"(?x) /p 1 # digits ->Kind->{value}  # mine"})

    assert collect(profile.categories.assign("http://h/p1", {})) == {"Kind": [value.strip().replace("\\", "")]}


@pytest.mark.parametrize("rule", ["-/a[ #]+1", "-/a[ ][#]1", r"-/a \#1", r"-\Q/a #\E", "-(?x) /a #mine", "-/a #1"])
def test_a_pattern_may_hold_the_sign(tmp_path, rule):
    url_filter = load(tmp_path, {FILTER: rule}).admission.url_filter

    assert url_filter.rejection("http://h/a%20%231")
    assert not url_filter.rejection("http://h/b")


@pytest.mark.parametrize(
    ("name", "rule"),
    [(FILTER, "-/p1 #staff"), (FILTER, "-/p1# staff"), (FILTER, "-/p1  // staff"), (CATEGORIES, "/a->B->C #mine")],
)
def test_what_may_be_a_comment_is_refused(tmp_path, name, rule):
    with pytest.raises(ProfileError, match=rf"{name}:1: .*comment"):
        load(tmp_path, {name: rule})
