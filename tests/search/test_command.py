"""Word lists and search options, from a user's files to the command's answer."""

import pytest

from searchbot.errors import ProfileError
from searchbot.profile.loader import load_setup
from searchbot.profile.locations import Location
from searchbot.profile.word_lists import read_stop_words, read_synonyms
from tests.support.site import page


def test_word_lists_and_characters_take_effect_through_apply(serve, any_project):
    site = serve({"/": page("Home", "Television for C++ people", ["/c"]), "/c": page("Plain", "Only C here")})
    project = any_project.configure(site)
    project.crawl()
    (project.profile / "synonyms.txt").write_text("tv, television\n")
    (project.profile / "stopwords.txt").write_text("the\n")
    project.configure(join_characters="+").command("apply")
    assert [hit["title"] for hit in project.search("the tv OR c++")["hits"]] == ["Home"]
    assert project.command("search", "-television", "-html", "--limit", "5", "only").stdout.startswith("1 result\n")
    project.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    printed = project.command("search", "televison")
    assert "Showing results for: television" in printed.stdout
    assert "aiohttp.client" not in printed.stderr, "importing it takes longer than a search"


def test_a_typo_is_corrected_within_the_filters_unless_the_search_is_exact(serve, project):
    project.configure(serve({"/": page("Home", "Television")})).crawl()
    assert project.command("search", "televison").stdout.startswith("1 result\nShowing results for: television\n")
    assert project.search("televison")["corrected"] == "television"
    for option in (("--facet", "Author=Smith"), ("--index", "other"), ("--exact",)):
        assert project.command("search", "televison", *option).stdout == "0 results\n"


def test_solrs_forms_are_read(tmp_path):
    (tmp_path / "synonyms.txt").write_text("# why\nTV ,  big  screen, # note\ni-pod, i pod=>ipod\n1\\,000, c#\n")
    (tmp_path / "stopwords.txt").write_text("The\n | Snowball's comment\nof  a | more\n")
    assert read_synonyms(Location(tmp_path)) == (
        (("TV", "big screen"),) * 2,
        (("i-pod", "i pod"), ("ipod",)),
        (("1,000", "c#"),) * 2,
    )
    assert read_stop_words(Location(tmp_path)) == ("a", "of", "the")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("a => b => c", "more than one =>"),
        ("a =>", "a word is missing"),
        ("tv television", "Put commas"),
        ("tv; television", "';' does not separate"),
        ("tv -> television", "'->' does not separate"),
        ("and, &", "no letter or digit"),
    ],
)
def test_a_wrong_synonym_is_reported_with_its_line(tmp_path, line, complaint):
    (tmp_path / "synonyms.txt").write_text(f"a, b\n\n{line}\n")
    with pytest.raises(ProfileError, match=rf"synonyms\.txt:3: .*{complaint}"):
        read_synonyms(Location(tmp_path))


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"join_characters": "a"}, "part of words already"),
        ({"join_characters": ["+"], "split_characters": "+"}, "Keep it in one"),
        ({"default_language": "German"}, "not a language code"),
    ],
)
def test_a_wrong_option_gets_a_remedy(project, options, complaint):
    project.configure(start_urls=["https://abc.example/"], **options)
    with pytest.raises(ProfileError, match=complaint):
        load_setup(str(project.profile))
