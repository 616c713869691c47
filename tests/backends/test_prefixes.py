import pytest

from searchbot.errors import QueryError


def words(count):
    return " ".join(f"paa{n}" for n in range(count))


def test_a_prefix_after_punctuation_finds_a_word_behind_thousands_of_others(abc):
    abc.store(
        abc.put("others", content=f"os and {words(5000)}"),
        abc.put("wanted", content="Use os.path here."),
        abc.put("longer", title="In my.os.path", content="pa os"),
    )
    assert abc.found("os.pa*") == ["longer", "wanted"]
    assert abc.found("my.os.pa*") == ["longer"]
    assert abc.found("os.zz*") == abc.found("zz.pa*") == []
    assert abc.found("os -os.pa*") == ["others"]


def test_a_prefix_of_too_many_words_asks_for_more_letters(open_embedded):
    abc = open_embedded()
    abc.store(abc.put("a", content=f"{words(10_000)} os.path"))
    with pytest.raises(QueryError, match="Type more letters"):
        abc.found("os.pa*")
    assert abc.found("os.pat*") == ["a"]
