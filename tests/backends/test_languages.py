"""How both back ends read words."""

import json

import pytest

from searchbot.search.query.parser import MAX_PARTS
from searchbot.search.vocabulary import Characters, Vocabulary

FORMS = {  # typed, written
    "da": ("huse", "husene"),
    "de-AT": ("Haus", "Häuser"),
    "en": ("city", "cities"),
    "es": ("información", "informaciones"),
    "fi": ("talo", "talossa"),
    "fr": ("chanter", "chantées"),
    "hu": ("könyv", "könyvek"),
    "it": ("libro", "dell'libri"),
    "nb": ("bil", "bilene"),
    "nl": ("manen", "maan"),
    "pt": ("informação", "informações"),
    "ro": ("copil", "copilul"),
    "ru": ("книга", "книгами"),
    "sv": ("flicka", "flickorna"),
    "tr": ("kitap", "kitaplar"),
}
WORDS = Vocabulary(
    synonyms=(
        (("TV", "television"),) * 2,
        (("usa", "United States of America"),) * 2,
        (("colour",), ("color",)),
        (("パソコン", "pc"),) * 2,
    ),
    stop_words=("the", "of", "für"),
)


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def keys(answer):
    return "".join(hit["_source"]["url"][-1] for hit in answer["hits"]["hits"])


def by_template(engine, abc, text):
    return keys(engine.search_template(index=abc.news, id="searchbot", params={"q": text}))


def store_texts(abc, **texts):
    abc.store(*(abc.put(key, content=text) for key, text in texts.items()))


def test_words_are_stemmed_by_the_documents_language(abc):
    abc.store(
        *(abc.put(code, language=code, content=f"x {written} y") for code, (_, written) in FORMS.items()),
        abc.put("polish", language="pl", content="cities"),
        abc.put("undeclared", title="Running"),
    )
    assert {code: code in abc.found(typed) for code, (typed, _) in FORMS.items()} == dict.fromkeys(FORMS, True)
    expected = {"city": ["en"], "cities": ["en", "polish"], '"city"': [], "title:runs": ["undeclared"]}
    assert {text: abc.found(text) for text in expected} == expected
    assert [marked(abc.search(typed).hits[0]) for typed in ("Haus", "книга")] == [["Häuser"], ["книгами"]]


def test_a_document_without_a_language_is_stemmed_in_the_profiles(open_profile):
    abc = open_profile(vocabulary=Vocabulary(default_language="de"))
    store_texts(abc, a="Häuser running")
    assert (abc.found("haus"), abc.found("run")) == (["a"], [])


@pytest.mark.parametrize("pair", [("cafe", "café"), ("oeuvre", "œuvre"), ("run", "running")])
def test_the_spelling_that_was_typed_ranks_first(abc, pair):
    store_texts(abc, a=f"a {pair[0]} b", b=f"a {pair[1]} b")
    assert abc.ranked(pair[0]) == ["a", "b"]
    assert abc.ranked(pair[1]) == ["b", "a"]


@pytest.mark.parametrize(("typed", "first"), [("resume", "b"), ("résumé", "a"), ("cafe", "c"), ("café", "d")])
def test_the_title_with_the_spelling_typed_ranks_first(abc, request, typed, first):
    abc.store(
        abc.put("a", title="Résumé tips", content="Writing a résumé."),
        abc.put("b", title="Resume a download", content="How to resume it."),
        abc.put("c", title="Cafe", content="A place."),
        abc.put("d", title="Café", content="A place."),
    )
    assert abc.ranked(typed)[0] == first
    if request.node.callspec.params["open_profile"] == "elastic":
        engine = request.getfixturevalue("engine")
        assert by_template(engine, abc, typed)[0] == keys(engine.search(index=abc.news, q=typed))[0] == first


def test_other_forms_are_found_without_their_accents(abc):
    pages = {"fr": "activité université", "es": "organización organizaciones categoría", "de": "Müller", "en": "CO₂ m²"}
    abc.store(*(abc.put(code, language=code, content=text) for code, text in pages.items()))
    expected = {"activites": ["fr"], "universites": ["fr"], "organizacion": ["es"], "categorias": ["es"]}
    expected |= {"mueller": ["de"], "co2": ["en"], "m2": ["en"]}
    assert {text: abc.found(text) for text in expected} == expected


def test_possessives_commas_and_conjunctions_are_read_as_in_prose(abc):
    store_texts(abc, a="The report of the president.", b="Bank of America", c="une école")
    expected = {"president's report": "a", "l\u2019école": "c", "bank,america": "b", "bank and america": "b"}
    expected |= {"bank or report or école": "abc", "america bank or report": "b", "and": "", "bank or": ""}
    assert {text: "".join(abc.found(text)) for text in expected} == expected


def test_the_longest_search_works_with_every_language(abc, request):
    words, chinese = " ".join(f"word{number}" for number in range(MAX_PARTS)), "我们在北京大学学习中文和历史" * 2
    fields = {"title": "x", "headings": ["x"], "link_text": ["x"], "content": "x"}
    abc.store(*(abc.put(code, language=code, **fields) for code in FORMS), abc.put("a", content=f"{words} {chinese}"))
    assert abc.found(words) == abc.found(chinese) == ["a"]
    if request.node.callspec.params["open_profile"] == "elastic":
        engine = request.getfixturevalue("engine")
        assert by_template(engine, abc, words) == by_template(engine, abc, chinese) == "a"


def test_the_template_excludes_words_and_takes_prefixes(open_elastic, engine):
    abc = open_elastic(vocabulary=Vocabulary(synonyms=WORDS.synonyms))
    store_texts(abc, a="bank of America", b="a bank", c="the USA")
    expected = {"bank -of": "b", "-bank": "c", "ban*": "ab", "": "abc", "united states of america": "c", '("': ""}
    expected |= {'bank -"of america"': "b", "*": "abc"}
    assert {text: "".join(sorted(by_template(engine, abc, text))) for text in expected} == expected


def test_words_are_found_inside_unspaced_text(abc):
    store_texts(
        abc, ja="東京都のデータベースはPostgreSQLです", zh="我们在北京大学学习", ko="서울에서 Linux를", no="京都と東北"
    )
    expected = {"東京": ["ja"], "データ": ["ja"], "ﾃﾞｰﾀ": ["ja"], "postgresql": ["ja"], "はPostgreSQL": ["ja"]}
    expected |= {"北京大学": ["zh"], "学": ["zh"], "北京*": ["zh"], "서울": ["ko"], "linux": ["ko"], "大北": []}
    assert {text: abc.found(text) for text in expected} == expected
    assert marked(abc.search("東京 postgresql").hits[0]) == ["東京", "PostgreSQL"]


def test_identifiers_are_found_whole_and_by_their_parts(abc):
    store_texts(abc, a="Call os.path.join for AB-1234.", b="join the path of an os, 1234 ab")
    expected = {"os.path.join": ["a"], "path.join": ["a"], "os.pa*": ["a"], "AB-1234": ["a"], "1234 join": ["a", "b"]}
    assert {text: abc.found(text) for text in expected} == expected
    store_texts(abc, c="the max wal size", d="the max_wal_size")
    assert abc.ranked("max_wal_size") == ["d", "c"]
    assert marked(abc.search("os.path.join ab-1234").hits[0]) == ["os.path.join", "AB-1234"]


def test_a_camel_case_name_is_found_by_its_parts_also_after_many_others(abc):
    store_texts(abc, few="Call parseHeaderLine().", many="getValue(x) " * 150 + "Call parseHeaderLine().")
    expected = {"header": ["few", "many"], "headerline": ["few", "many"], "value": ["many"]}
    assert {text: abc.found(text) for text in expected} == expected


def test_a_profiles_characters_take_effect_with_a_rebuild(open_profile):
    plain = open_profile()
    pages = [plain.put("plus", content="C++ in 10×20ºC"), plain.put("sharp", content="C#"), plain.put("c", content="C")]
    plain.store(*pages)
    assert plain.found("c++") == ["c", "plus", "sharp"]
    plain.backend.close()
    abc = open_profile(vocabulary=Vocabulary(characters=Characters("#+", "º")))
    assert abc.backend.outdated() == [abc.news]
    abc.backend.rebuild(abc.news, pages)
    assert [abc.found(text) for text in ("c++", "C#", "20", "c")] == [["plus"], ["sharp"], ["plus"], ["c", "plus"]]
    assert abc.found("c++*") == ["plus"]
    assert (marked(abc.search("c++").hits[0]), abc.backend.outdated()) == (["C++"], [])


def test_synonyms_and_stop_words_change_words_but_not_phrases(open_profile):
    abc = open_profile(vocabulary=WORDS)
    store_texts(
        abc,
        tv="the tv in color",
        set="old televisions",
        usa="the USA",
        long="the United States of America",
        loose="America has states that are united in colour",
    )
    expected = {
        "tv": ["set", "tv"],
        "usa": ["long", "usa"],
        "united states of america": ["long", "loose", "usa"],
        "colour": ["tv"],
        "the old FÜR": ["set"],
        "old fur": [],
        "thé old": [],
        "the filetype:html": ["long", "tv", "usa"],
        "the": ["long", "tv", "usa"],
        "the -tv": ["long", "usa"],
        '"the old"': [],
        '"tv"': ["tv"],
    }
    assert {text: abc.found(text) for text in expected} == expected
    assert abc.ranked("tv")[0] == "tv"
    assert marked(abc.search("tv old").hits[0]) == ["old", "televisions"]


def test_plain_rest_searches_get_languages_synonyms_and_signals(open_elastic, engine):
    abc = open_elastic(vocabulary=WORDS)
    texts = {"a": "the cities", "b": "東京 television", "c": "京都 United States of America", "d": "max_wal_size café"}
    store_texts(abc, **texts, e="size cafe パソコン")
    linked = abc.put("f", link_text=["holiday"], emphasis=["sunny"])
    abc.store(linked)
    expected = {"city": "a", "東京": "b", "tv": "b", "usa": "c", "max_wal_size": "d", "the": "", "holiday": "f"}
    expected |= {"café": "de", "cafe": "ed", '"the cities"': "a", '"the television"': "", "pc": "e", "パソコン": "e"}
    expected |= {"the city": "a", "thé": "a"}

    assert {text: keys(engine.search(index=abc.news, q=text)) for text in expected} == expected
    del expected["the"]
    assert {text: by_template(engine, abc, text) for text in expected} == expected
    stored = engine.get(index=abc.news, id=linked.id)["_source"]
    assert stored == json.loads(abc.put("f").source)


def test_plain_rest_searches_differ_as_the_manual_says(open_elastic, engine):
    abc = open_elastic(vocabulary=WORDS)
    abc.store(abc.put("a", content="the colour", categories={"Author": ["John Smith"]}), abc.put("b", content="color"))
    expected = {"colour": "ab", "color zebra": "b", "the of": "", '"the"': "a"}
    expected |= {'categories.Author:"John Smith"': "a", "categories.Author:Smith": ""}
    assert {text: "".join(sorted(keys(engine.search(index=abc.news, q=text)))) for text in expected} == expected


def test_profiles_that_share_an_index_keep_their_own_words_and_rebuild_it_once(open_elastic, engine, caplog):
    cars = Vocabulary(synonyms=((("car", "auto"),) * 2,), default_language="de")
    abc, xyz = open_elastic("abc", vocabulary=WORDS), open_elastic("xyz", vocabulary=cars)
    own = abc.put("a", content="television auto")
    abc.store(own)
    xyz.store(xyz.put("x", content="television auto Häuser"))
    abc.backend.rebuild(abc.news, [own])
    assert (abc.backend.outdated(), xyz.backend.outdated()) == ([], [])
    assert [profile.found(text) for profile in (abc, xyz) for text in ("tv", "car")] == [["a"], [], [], ["x"]]
    assert [engine.count(index=abc.news, q=text)["count"] for text in ("tv", "car", "haus")] == [2, 2, 1]
    assert not caplog.text
    joining = open_elastic("xyz", vocabulary=Vocabulary(characters=Characters("+")))
    assert joining.backend.outdated() == [abc.news]
    joining.backend.rebuild(abc.news, [])
    assert abc.backend.outdated() == []
    assert "other join_characters" in caplog.text
