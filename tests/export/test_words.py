import re
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.export import word_counts
from searchbot.export.references import emails_in
from searchbot.export.source import ExportedDocument
from searchbot.export.splitting import Splitter
from searchbot.export.word_counts import WordFilter, count_pages
from searchbot.profile.locations import Location
from searchbot.profile.word_lists import read_stop_words
from searchbot.search.analysis import terms_of
from searchbot.search.scripts import visible
from searchbot.search.vocabulary import PLAIN, Characters, Vocabulary


def test_the_command_lists_words_and_the_pages_of_one(crawled, site):
    assert crawled.command("words", "--limit", "2").stdout == "compost\t12\nnote\t12\n"
    assert crawled.command("words", "--non-latin", "--min-length", "3", "--sort", "word").stdout == (
        "книги\t1\nчитаем\t1\n"
    )
    assert crawled.command("words", "--pages", "BUDGET").stdout == (
        f"{site.url}/news/budget\tThe Budget\t2\n{site.url}/staff/\tStaff\t1\n"
    )
    assert crawled.command("words", "--pages", "compost", "--limit", "1").stdout == f"{site.url}/news/0\tNote 0\t1\n"
    assert crawled.command("words", "--pages", "raffle").stderr == "No page has 'raffle'.\n"
    assert "is not a word" in crawled.command("words", "--pages", "?", code=2).stderr


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({}, {"éclair": 3, "nasa": 2, "b52": 1, "мир": 1}),
        ({"prefix": "ECL"}, {"éclair": 3}),
        ({"min_length": 4, "max_length": 5}, {"nasa": 2}),
        ({"digits": True}, {"b52": 1}),
        ({"capitals": True}, {"nasa": 2, "b52": 1}),
        ({"non_latin": True}, {"мир": 1}),
        ({"digits": False, "capitals": False, "non_latin": False}, {"éclair": 3}),
    ],
)
def test_words_are_counted_across_batches_and_filtered(monkeypatch, wanted, expected):
    monkeypatch.setattr(word_counts, "PAGES_IN_A_BATCH", 1)
    documents = [
        ExportedDocument({"content": text}) for text in ("éclair Éclair NASA", "e\u0301clair B52", "ÉCLAIR Nasa мир")
    ]

    counts = count_pages(documents, Splitter(PLAIN), WordFilter(**wanted), by_word=False)

    assert list(counts) == list(expected.items())


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.text("aZ9éßİΣςёº²½ǅﬁकि्ไท้東の한ｶ😀 \t\n.-_'’+#]^\\&\u00a0\u200b", max_size=20),
    st.sampled_from([Characters(), Characters("+#", "º"), Characters("]^\\-&", "9の")]),
)
def test_words_are_cut_where_the_index_cuts_them(text, characters):
    words = Splitter(Vocabulary(characters=characters)).words(text)
    terms = [terms_of(word, characters) for word in words]

    # Composing sorts the marks of two scripts that stand on one letter.
    assert [term for each in terms for term in each] == terms_of(normalize("NFC", visible(text)), characters)
    assert all(len(each) == 1 or re.search("[ไท้]", word) for word, each in zip(words, terms, strict=True))


def test_marks_and_invisible_characters_cut_no_word():
    assert Splitter(PLAIN).words("हिन्दी น้ำ Sil\u00adbe") == ["हिन्दी", "น้ำ", "Silbe"]


def test_stop_words_keep_their_accents_and_may_have_several_parts():
    splitter = Splitter(Vocabulary(stop_words=("the", "don't", "我们")))
    text = "THE thé, Don’t don then 我们的我"

    assert list(splitter.counts(text)) == ["thé", "don", "then", "的", "我"]
    assert splitter.without_stop_words(text).split() == ["thé,", "don", "then", "的我"]


def test_addresses_are_told_from_what_only_looks_like_one():
    text = """<O'Neil+x@mail.abc.co.uk>, 'info@müller.de'. 请联系li@abc.cn获取 logo@2x.png react@18.2.10 @abc.com
        git@abc.com:team/repo https://user:secret@abc.com/ root@localhost"""

    assert emails_in(text) == ["o'neil+x@mail.abc.co.uk", "info@müller.de", "li@abc.cn"]


def test_the_commands_lines_can_be_pasted_as_stop_words_without_their_counts(tmp_path):
    (tmp_path / "stopwords.txt").write_text("the\t404\r\n2027\t365\r\n1 2\r\nof\t12 # common\r\n")

    assert read_stop_words(Location(tmp_path)) == ("1", "2", "2027", "of", "the")
