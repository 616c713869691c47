"""Questions, titles, advice and several profiles, on both engines."""

import shutil

import pytest

from searchbot.errors import QueryError
from searchbot.search.analysis import STEMMERS
from searchbot.search.function_words import function_words, question_words
from searchbot.search.merge import search_all
from searchbot.search.passages import RESCORED_HITS
from searchbot.search.questions import is_question
from searchbot.search.request import SearchRequest
from searchbot.search.vocabulary import Vocabulary
from tests.ledger.released_state import ARCHIVES

FILLER = "Lorem ipsum dolor sit amet, consectetur adipiscing elit.\n" * 30


def ask(profiles, text, limit=100, offset=0, open_facets=False, **request):
    backends = [profile.backend for profile in (profiles if isinstance(profiles, list) else [profiles])]
    return search_all(backends, SearchRequest(text, **request).search(limit, offset, dict, open_facets=open_facets))


def keys(results):
    return [hit.document["url"].rpartition("/")[2] for hit in results.hits]


def store_help(abc):
    abc.store(
        abc.put("vpn", title="Remote access", content="Setting up the VPN takes a minute.", categories={"A": ["it"]}),
        abc.put("desk", title="Desks", content="Set your desk to the right height.", categories={"A": ["hr"]}),
        abc.put("chat", title="Chat", content="How do I? A question that I do ask.", categories={"A": ["hr"]}),
    )


def test_a_question_is_ranked_by_its_meaningful_words_and_says_so(abc):
    store_help(abc)
    results = ask(abc, "how do I set up a VPN in Narnia")
    assert keys(results) == ["vpn", "desk"]
    assert (results.total, results.facets) == (2, {"A": {"hr": 1, "it": 1}})
    assert (results.relaxed, results.left_out) == (True, ("how", "do", "I", "a", "in", "Narnia"))
    assert results.missing == ("Narnia",)


def test_only_a_question_or_plain_words_that_find_nothing_are_relaxed(abc):
    store_help(abc)
    expected = {"set vpn": ["vpn"], "vpn desk": ["desk", "vpn"], "vpn AND desk": [], '"vpn desk"': [], "+vpn +desk": []}
    expected |= {"vpn desk -chat": [], 'vpn "desk"': [], "vpn des*": [], "how do I": ["chat"]}
    expected |= {"how do I set up a VPN -minute": ["desk"], "how do I set up a VPN A:it": ["vpn"]}
    expected |= {'what is the "right height" for a VPN?': ["desk"], 'where is the "wrong height" of a desk?': []}
    expected |= {"is “right height” for a VPN?": ["desk"], "where is “wrong height”?": ["desk"], "“wrong height”": []}
    assert {text: sorted(keys(ask(abc, text))) for text in expected} == expected
    assert not ask(abc, "set vpn").relaxed
    assert ask(abc, "vpn desk", exact=True).total == ask(abc, "how do I set up a VPN?", exact=True).total == 0


def test_a_selection_narrows_a_search_and_never_relaxes_it(abc):
    store_help(abc)
    assert keys(ask(abc, "set vpn", selections=(("A", "hr"),))) == []
    results = ask(abc, "vpn desk", selections=(("A", "hr"),), open_facets=True)
    assert (keys(results), results.total, results.facets) == (["desk"], 1, {"A": {"hr": 1, "it": 1}})


def test_words_in_one_passage_beat_the_same_words_far_apart(abc):
    abc.store(
        abc.put("apart", content=f"Printers\n{FILLER}toner\n{FILLER}replace"),
        abc.put("near", content=f"{FILLER}{FILLER}{FILLER}Toner for the printers is replaced weekly."),
    )
    assert keys(ask(abc, "how do I replace a printer's toner?")) == ["near", "apart"]


def test_the_pages_of_a_question_fit_together(abc):
    count = RESCORED_HITS + 8
    abc.store(*(abc.put(str(n), content=f"toner {'and ' * (n * 7 % count * 9)} printer") for n in range(count)))
    text = "where is the printer toner?"
    whole = keys(ask(abc, text))
    assert len(set(whole)) == count
    assert [key for start in range(0, count, 7) for key in keys(ask(abc, text, 7, start))] == whole
    assert ask(abc, text, 0).total == len(ask(abc, text, sort="date").hits) == count


def test_questions_in_other_languages(abc):
    cases = {
        "de": ("Passwörter ändern Sie im Portal.", "Wie kann ich mein Passwort ändern"),
        "fr": ("Les imprimantes sont au sous-sol.", "où est l'imprimante"),
        "ru": ("Пропуска выдают на проходной.", "где мне получить пропуск"),
        "tr": ("Kitaplar her ay gönderilir.", "kitap ne zaman gelir?"),
        "zh": ("员工可以在门户网站重置密码。", "我怎么重置我的密码"),
        "ja": ("経費の精算は月末までに行います。", "経費はどうやって精算しますか"),
    }
    abc.store(*(abc.put(code, language=code, content=text) for code, (text, _) in cases.items()))
    assert {code: keys(ask(abc, text)) for code, (_, text) in cases.items()} == {code: [code] for code in cases}


def test_a_question_keeps_its_synonyms(open_profile):
    abc = open_profile(vocabulary=Vocabulary(synonyms=((("work from home",), ("vpn",)),)))
    store_help(abc)
    assert keys(ask(abc, "can I work from home?")) == ["vpn"]


@pytest.mark.parametrize("language", STEMMERS)
def test_every_stemmed_language_has_function_words(language):
    assert set() < question_words([language]) < function_words([language])


@pytest.mark.parametrize(
    "text",
    ["where clause", "comment on table", "vpn?", "CREATE TABLE IF NOT EXISTS", "what is this OR that?", "北京大学"],
)
def test_keywords_are_no_question(text):
    assert not is_question(text, ["en"])


def test_the_page_of_that_title_comes_first(abc):
    titles = {"insert": "INSERT", "foreign key": "3.3. Foreign Keys", "asyncio": "asyncio — Asynchronous I/O"}
    links = ["one", "two", "three"]
    abc.store(
        *(abc.put(f"own-{n}", title=title, content="Text") for n, title in enumerate(titles.values())),
        *(
            abc.put(f"long-{n}", title=f"More on {t}", content=f"{t} {t}", link_text=links)
            for n, t in enumerate(titles)
        ),
    )
    assert [keys(ask(abc, text)) for text in titles] == [[f"own-{n}", f"long-{n}"] for n in range(3)]


def test_pages_that_are_routed_together_do_not_make_their_subject_count_less(abc):
    abc.store(
        *(abc.put(f"manual-{n}", abc.docs, content="A table is a table.") for n in range(5)),
        *(abc.put(f"news-{n}", content="Nothing of the kind.") for n in range(20)),
        abc.put("mention", content="Lunch is on the table."),
    )
    assert keys(ask(abc, "table"))[-1] == "mention"


def test_words_are_found_joined_or_apart(abc):
    abc.store(abc.put("a", content="Guest Wi-Fi"), abc.put("b", content="The login page"), abc.put("c", title="Email"))
    expected = {"wifi": ["a"], "guest wifi": ["a"], "log in": ["b"], "log in page": ["b"], "e-mail": ["c"]}
    assert {text: keys(ask(abc, text)) for text in expected} == expected
    assert not ask(abc, "log in page").relaxed


def test_a_compound_finds_its_two_words_and_the_snippet_marks_either_spelling(abc):
    texts = {"one": "The login page", "two": "Log in to the Wi-Fi", "far": "The log is in, but not able to load"}
    abc.store(*(abc.put(key, content=FILLER + text) for key, text in texts.items()))

    def marked(text):
        return [[hit.snippet[start:end] for start, end in hit.highlights] for hit in ask(abc, text).hits]

    assert marked("login") == marked("how do I login?") == [["login"], ["Log in"]]
    assert ["login"] in marked("log in")
    assert (marked("wifi"), marked("notable")) == ([["Wi-Fi"]], [])


def test_pasted_code_is_found_and_an_exclusion_is_named(abc):
    code = ["IS NOT NULL", "CREATE TABLE IF NOT EXISTS", "pg_dump -Fc", "rm -rf", "integer NOT NULL"]
    abc.store(abc.put("a", content="\n".join(code)))
    answers = [ask(abc, text) for text in code]
    assert [(answer.total, answer.excluded, answer.plain_query) for answer in answers] == [
        *[(1, (), None)] * 3,
        (0, ("rf",), "rm rf"),
        (0, ("NULL",), "integer not NULL"),
    ]


def test_the_plain_search_keeps_an_excluded_filter(open_embedded):
    results = ask(open_embedded(), "rm -rf -site:a.example NOT title:old")
    assert (results.excluded, results.plain_query) == (("rf",), "rm rf -site:a.example NOT title:old")


def test_an_embedded_index_of_an_earlier_release_answers_questions_beside_another(tmp_path, open_embedded):
    shutil.unpack_archive(ARCHIVES / "0.2.0-embedded.zip", tmp_path / "old")
    (manifest,) = (tmp_path / "old").rglob("manifest.json")
    shutil.move(manifest.parent, tmp_path / "Old")
    old, new = open_embedded("Old"), open_embedded("New")
    new.store(new.put("wine", content="A cellar."))
    assert old.backend.outdated()
    assert [keys(ask(old, text)) for text in ("cellars", "cell*", '"cool cellar"')] == [["apples"]] * 3
    for profiles in ([old, new], [new, old]):
        assert {"apples", "wine"} <= set(keys(ask(profiles, "where is the cool cellar?")))


def test_a_mistyped_field_is_named_if_nothing_is_found(abc):
    abc.store(abc.put("a", content="vacuum, data:none", categories={"Author": ["Smith"]}))
    for text, meant in {"titel:vacuum": "title:", "autor:smith": "Author:"}.items():
        with pytest.raises(QueryError, match=f"Did you mean {meant}"):
            ask(abc, text)
    assert [ask(abc, text).total for text in ("data:none", "author:jones", "error:timeout")] == [1, 0, 0]


def test_two_profiles_give_the_best_first_and_a_shared_page_once(open_profile):
    abc, xyz = open_profile(), open_profile("Xyz")
    shared = {"content": "The budget.", "categories": {"A": ["x"]}}
    abc.store(abc.put("mention", content=f"{FILLER} budget"), abc.put("shared", **shared))
    xyz.store(xyz.put("b", title="Budget"), xyz.put("c", title="Budget plans"), xyz.put("shared", **shared))
    for text in ("budget", "what is the budget?"):
        results = ask([abc, xyz], text)
        assert (keys(results)[:2], sorted(keys(results)[2:])) == (["b", "c"], ["mention", "shared"])
        assert (results.total, results.facets) == (4, {"A": {"x": 1}})


def test_a_profile_on_another_subject_does_not_win_a_question_because_the_words_are_rare_there(open_profile):
    it, hr = open_profile(), open_profile("Xyz")
    it.store(
        it.put("answer", content="To reset the printer, hold its button."),
        *(it.put(f"printer{n}", content=f"Model {n} is a printer. {FILLER} It has a reset.") for n in range(3)),
    )
    hr.store(
        hr.put("aside", content=f"Hold the printer. {FILLER}"),
        *(hr.put(f"leave{n}", content=f"Hold on to form {n}. {FILLER}") for n in range(12)),
    )
    question = "what do I hold to reset the printer?"
    whole = keys(ask([hr, it], question))
    assert whole[0] == "answer"
    assert [key for offset in range(0, 18, 3) for key in keys(ask([hr, it], question, 3, offset))] == whole


def test_a_synonym_in_one_profile_does_not_make_the_word_rare_there(open_profile):
    it = open_profile()
    hr = open_profile("Xyz", vocabulary=Vocabulary(synonyms=((("printer",), ("printer", "copier")),)))
    it.store(
        it.put("answer", content="To reset the printer, hold its button."),
        *(it.put(f"printer{n}", content=f"Model {n} is a printer. {FILLER}") for n in range(5)),
        *(it.put(f"reset{n}", content=f"Reset password {n}. {FILLER}") for n in range(15)),
    )
    hr.store(hr.put("party", content="The party is next to the printer."))
    plain, with_synonym = (ask(it, "how do I reset the printer?"), ask([hr, it], "how do I reset the printer?"))
    assert (keys(with_synonym)[0], with_synonym.hits[0].score) == ("answer", plain.hits[0].score)


def test_a_profile_is_not_relaxed_while_another_has_every_word(open_profile):
    abc, xyz = open_profile(), open_profile("Xyz")
    abc.store(abc.put("a", content="annual report"))
    xyz.store(xyz.put("x", content="annual party"))
    assert keys(ask([abc, xyz], "annual report")) == ["a"]


def test_counts_are_exact_beyond_the_most_frequent_values(open_profile):
    abc, xyz = open_profile(), open_profile("Xyz")
    common = {"Tag": [f"t{number}" for number in range(120)]}
    abc.store(*(abc.put(key, categories=common) for key in "ab"), abc.put("c", categories={"Tag": ["rare"]}))
    xyz.store(*(xyz.put(key, categories={"Tag": ["rare"]}) for key in "xyz"))
    ticked = ask(abc, "", selections=(("Tag", "rare"),), open_facets=True).facets["Tag"]
    assert (ticked["rare"], len(ticked)) == (1, 101)
    assert ask([abc, xyz], "").facets["Tag"]["rare"] == 4


def test_a_shared_page_counts_once_for_a_value_that_is_not_selected(open_profile):
    profiles = [open_profile("one"), open_profile("two")]
    for profile in profiles:
        profile.store(*(profile.put(team, categories={"Team": [team]}) for team in ("hr", "it")))
    search = SearchRequest(selections=(("Team", "hr"),)).search(10, 0, dict, open_facets=True)

    assert search_all([profile.backend for profile in profiles], search).facets == {"Team": {"hr": 1, "it": 1}}
