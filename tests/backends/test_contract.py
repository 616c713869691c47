"""What both back ends promise."""

import json
import random
import unicodedata

import pytest

from searchbot.errors import BackendError
from searchbot.search.merge import search_all
from searchbot.search.query.parser import MAX_PARTS, parse_query
from searchbot.search.searcher import Results, Search


def test_a_new_back_end_is_empty(abc):
    abc.backend.check([abc.news])
    abc.backend.refresh()
    assert abc.search() == Results(0, [], {})
    assert (abc.backend.index_stats(), list(abc.backend.scan()), abc.backend.outdated()) == ({}, [], [])


def test_scan_and_hits_return_the_source_unchanged(abc):
    change = abc.put("a", title="Crème 🍮", content="one\ntwo", mine={"deep": [1, 2.5, None, {"x": 2**70}]})
    abc.store(change)
    assert list(abc.backend.scan()) == [(change.id, json.loads(change.source))]
    assert abc.search("two").hits[0].document == json.loads(change.source)


def test_the_last_change_of_a_document_wins(abc):
    abc.store(abc.put("a", title="old"), abc.put("b"), abc.delete("c"))
    abc.store(abc.put("a", title="newer"), abc.put("a", title="newest"), abc.put("b"), abc.delete("b"))
    assert abc.found() == abc.found("newest") == ["a"]


def test_deleting_what_is_missing_succeeds_and_creates_no_index(abc):
    abc.store(abc.put("a"))
    abc.store(abc.delete("missing"), abc.delete("a", out_of=abc.docs))
    assert abc.counts() == {abc.news: 1}


def test_a_moving_page_stands_in_two_indices_until_one_deletes_it(abc):
    abc.store(abc.put("a"), abc.put("a", into=abc.docs), abc.put("b"))
    assert abc.counts() == {abc.news: 2, abc.docs: 1}
    abc.store(abc.delete("a"))
    assert [abc.found(index=name) for name in (abc.news, abc.docs, "*", "nowhere")] == [["b"], ["a"], [], []]


def test_holdings_count_unrefreshed_writes_and_leave_out_emptied_indices(abc):
    abc.backend.write([abc.put("a"), abc.put("b", into=abc.docs)])
    generation = abc.backend.index_stats()[abc.news].generation
    abc.backend.write([abc.put("c"), abc.delete("b", out_of=abc.docs)])
    assert abc.backend.index_stats() == {abc.news: (2, generation)}


def test_a_broken_document_costs_only_itself_and_its_old_version_stays(abc):
    abc.store(abc.put("b", title="kept"))
    pretty = abc.put("d")._replace(source=abc.put("d").source.replace(b", ", b",\n"))
    changes = [abc.put("a"), abc.put("b", title={"no": "text"}), abc.put("c")._replace(source=b"{broken"), pretty]
    assert list(abc.backend.write(changes)) == [1, 2]
    abc.backend.refresh()
    assert (abc.found(), abc.found("kept")) == (["a", "b", "d"], ["b"])


def test_profiles_see_only_their_own_documents(open_profile):
    abc, xyz = open_profile("abc"), open_profile("xyz")
    abc.store(abc.put("a", categories={"Author": ["Smith"]}))
    xyz.store(xyz.put("x", categories={"Forum": ["Tips"]}))
    assert (abc.found(), abc.found(index=abc.news), abc.counts()) == (["a"], ["a"], {abc.news: 1})
    assert abc.search().facets == {"Author": {"Smith": 1}}
    assert [key for key, _ in xyz.backend.scan()] == [xyz.id("x")]


def test_all_words_must_match_in_any_field_and_phrases_in_order(abc):
    abc.store(
        abc.put("spread", title="annual", headings=["final", "report"], abstract="of", content="budget"),
        abc.put("together", content="The annual report: max_wal_size"),
        abc.put("half", content="annual size of a max wal"),
    )
    expected = {
        "annual report": ["spread", "together"],
        "annual report of budget": ["spread"],
        '"annual report"': ["together"],
        '"report annual"': [],
        '"final report"': [],
        "max_wal_size": ["together"],
        "wal": ["half", "together"],
        "budget & annual": ["spread"],
        "annu": [],
    }
    assert {text: abc.found(text) for text in expected} == expected


def test_case_and_accents_do_not_matter(abc):
    spellings = {
        "CAFE": "café",
        "naïve": "NAIVE",
        "resume": unicodedata.normalize("NFD", "résumé"),
        "oeuvre": "Œuvre",
        "strasse": "Straße",
        "москва": "МОСКВА",
        "ΟΔΟΣ": "οδός",
        "istanbul": "İstanbul",
        "viet": "Việt",
    }
    abc.store(*(abc.put(typed, content=f"in {written} today") for typed, written in spellings.items()))
    assert {typed: abc.found(typed) for typed in spellings} == {typed: [typed] for typed in spellings}
    for typed, written in spellings.items():
        assert unicodedata.normalize("NFC", written) in unicodedata.normalize("NFC", abc.search(typed).hits[0].snippet)


def test_engine_syntax_is_only_text(abc):
    abc.store(abc.put("a", title="title a and b"), abc.put("b", title="b"))
    for text in ("title:a", "a AND b", "(a", "/a/", "a\\", '"a', "a \udcff\x00", "a " * MAX_PARTS):
        assert abc.found(text) == ["a"], text
    for text in ("*:*", "a^9", "x" * 1000, "a-" * 500, "\u0345"):
        assert abc.found(text) == [], text


def test_title_matches_rank_first(abc):
    titled = [abc.put(f"titled{n}", title="Notes on the budget for next year", content="other") for n in range(9)]
    abc.store(abc.put("stuffed", headings=["budget"] * 5, abstract="budget", content="budget " * 50), *titled)
    assert abc.ranked("budget")[-1] == "stuffed"


def test_a_snippet_is_plain_text_around_the_match_or_else_the_abstract(abc):
    filler = "Some other words.\n" * 100
    abc.store(abc.put("a", title="Plans", abstract="In short.", content=f"{filler}Our <b> & budget grew. {filler}"))
    snippet = abc.search("budget").hits[0].snippet
    assert "Our <b> & budget grew" in snippet
    assert len(snippet) < 300
    assert "\n" not in snippet
    assert abc.search("plans").hits[0].snippet == abc.search().hits[0].snippet == "In short."


def test_the_longest_content_and_an_endless_word_are_indexed(abc):
    abc.store(abc.put("a", content=f"{'x' * 70_000} {'word ' * 165_000} needle"))
    assert "needle" in abc.search("needle").hits[0].snippet


def test_facets_keep_any_name_and_value_exactly(abc):
    categories = {
        "Date": ["2024-01-01", "2024-01-01T10:00:00Z", "soon"],
        "Forum / Área [1]>": ["Tips/Tricks Forum", "", "a\x00b", "😀" * 1000],
        "date": ["007", "7", "true"],
        "Unused": [],
    }
    abc.store(abc.put("a", categories=categories), abc.put("b", categories={"date": ["7", "7"]}))
    expected = {name: dict.fromkeys(values, 1) for name, values in categories.items() if values}
    assert abc.search().facets == {**expected, "date": {"7": 2, "007": 1, "true": 1}}
    assert list(abc.search().facets["date"]) == ["7", "007", "true"]
    for name, values in categories.items():
        for value in values:
            assert abc.found(facets={name: [value]}) == (["a", "b"] if value == "7" else ["a"])


def test_a_search_needs_one_chosen_value_of_every_chosen_category(abc):
    abc.store(
        abc.put("a", categories={"Author": ["Smith"], "Forum": ["Tips"]}),
        abc.put("b", categories={"Author": ["Jones"], "Forum": ["Tips"]}),
        abc.put("c", categories={"Author": ["Smith"]}),
    )
    assert abc.found(facets={"Author": ["Smith", "Jones"], "Forum": ["Tips"]}) == ["a", "b"]
    assert abc.search(facets={"Author": ["Smith"]}).facets == {"Author": {"Smith": 2}, "Forum": {"Tips": 1}}
    for facets in ({"Author": ["smith"]}, {"Unknown": ["x"]}, {"": ["x"]}, {"a.b*": ["x"]}, {"Author": ["\udcff"]}):
        assert abc.found(facets=facets) == []


def test_totals_facets_and_scans_are_exact_beyond_ten_thousand_documents(abc):
    tags = [f"tag{number % 250:03}" for number in range(10_020)]
    changes = [
        abc.put(f"p{number}", into=(abc.news, abc.docs)[number % 3 == 0], categories={"Tag": [tag]})
        for number, tag in enumerate(tags)
    ]
    random.Random(1).shuffle(changes)
    abc.store(*changes[:4000])
    abc.store(*changes[4000:])
    results = abc.search(limit=0)
    assert (results.total, results.hits) == (10_020, [])
    assert list(results.facets["Tag"].items()) == [(tag, tags.count(tag)) for tag in tags[:100]]
    assert len(abc.search(limit=20_000).hits) == 10_000
    assert sorted(key for key, _ in abc.backend.scan()) == sorted(change.id for change in changes)


def test_a_rebuild_replaces_one_index_and_its_generation(abc):
    abc.store(abc.put("old"), abc.put("other", into=abc.docs))
    before = abc.backend.index_stats()
    abc.backend.rebuild(abc.news, iter([abc.put("new")]))
    after = abc.backend.index_stats()
    assert abc.found() == ["new", "other"]
    assert after[abc.news].generation != before[abc.news].generation
    assert after[abc.docs] == before[abc.docs]


def test_a_failed_rebuild_leaves_the_old_index_serving(abc):
    def interrupted():
        yield abc.put("new")
        raise KeyboardInterrupt

    abc.store(abc.put("old"))
    with pytest.raises(KeyboardInterrupt):
        abc.backend.rebuild(abc.news, interrupted())
    with pytest.raises(BackendError, match="The old index goes on serving"):
        abc.backend.rebuild(abc.news, [abc.put("new"), abc.put("broken", title={})])
    abc.store(abc.put("later"))
    assert abc.found() == ["later", "old"]


def test_both_back_ends_agree_on_random_text(open_embedded, open_elastic):
    chance = random.Random(7)
    pieces = [*"abÉéßæøЖжёΣςάİı٣ﬁ中カ한_.'’/ \n", "a-b", "e\u0301", "  ", "हिं"]
    texts = ["".join(chance.choices(pieces, k=40)) for _ in range(150)]
    searches = ["".join(chance.choices(pieces, k=chance.randint(1, 3))) for _ in range(60)]
    answers = []
    for abc in (open_embedded(), open_elastic()):
        abc.store(*(abc.put(f"p{number}", content=text, language="xx") for number, text in enumerate(texts)))
        answers.append({search: abc.found(search) for search in searches})
    assert answers[0] == answers[1]
    assert sum(map(bool, answers[0].values())) > 20


def test_several_profiles_are_searched_at_once(open_embedded, open_elastic):
    abc, xyz = open_embedded("abc"), open_elastic("xyz")
    abc.store(*(abc.put(f"a{n}", title="budget", categories={"Author": ["Smith"]}) for n in range(4)))
    xyz.store(xyz.put("x", content="budget", categories={"Author": ["Jones", "Smith"]}), xyz.put("y"))
    results = search_all([xyz.backend, abc.backend], Search(parse_query("budget"), limit=3))
    assert results.total == 5
    assert list(results.facets["Author"].items()) == [("Smith", 5), ("Jones", 1)]
    assert [hit.document["profile"] for hit in results.hits] == [abc.name] * 3
