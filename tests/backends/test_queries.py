"""What a search finds on both back ends, and in which order."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from searchbot.document import TEASER_PRIORITY
from searchbot.errors import QueryError
from searchbot.search.answers import did_you_mean
from searchbot.search.merge import search_all
from searchbot.search.query.parser import MAX_DEPTH, MAX_PARTS, parse_query
from searchbot.search.request import SearchRequest
from searchbot.search.searcher import Search
from searchbot.search.suggestions import complete
from searchbot.search.vocabulary import Vocabulary

SMITH = {"Author": ["Émile Smith"], "Forum": ["Tips"]}
PAGES = {
    "a": {"title": "Budget", "content": "annual report", "categories": SMITH, "published": "2023-12-31T23:59:59Z"},
    "b": {"content": "budget error: timeout", "host": "blog.abc.example", "language": "de-AT", "modified": None},
    "c": {"content": "annual plan", "host": "xabc.example", "content_type": "application/pdf"},
    "d": {"url": "https://abc.example/news/2024/d", "categories": {"Author": ["Jones"]}, "published": "2024-06-01"},
}


def filled(abc):
    abc.store(*(abc.put(key, **fields) for key, fields in PAGES.items()))
    return abc


def test_keywords_find_a_page_in_any_form_and_a_whole_one_ranks_it_first(abc):
    abc.store(
        abc.put("a", title="Remote access", content="Connect first.", keywords=["home office", "tunnels"]),
        abc.put("b", title="Chairs for the home office", content="A home office needs a chair."),
    )
    assert abc.ranked("home office") == ["a", "b"]
    assert [abc.ranked(words) for words in ("tunnel", "connect tunnels", '"office tunnels"')] == [["a"], ["a"], []]


def test_operators_and_filters_narrow_a_search(abc):
    expected = {
        "budget AND annual": "a",
        "report OR plan": "ac",
        "annual -report": "c",
        "NOT annual": "bd",
        "timeout OR -annual": "bd",
        "annual (timeout OR plan)": "c",
        "bud*": "ab",
        "title:budget": "a",
        'title:"annual report"': "",
        "url:news": "d",
        "site:abc.example": "abd",
        "site:abc.example/news/2024": "d",
        "filetype:pdf": "c",
        "lang:de": "b",
        'author:"émile smith" OR Author:Jones': "ad",
        "Author:budget": "",
        "Author:Smith": "a",
        "Author:emile": "a",
        "Author: Smith": "a",
        "annual -Author: Smith": "c",
        "Author:Smi*": "a",
        "Author:Zz*": "",
        "title: budget": "a",
        "date: 2023": "a",
        "error:timeout": "b",
        "date:2023": "a",
        "date:2024-01..2024-06": "cd",
        "published:>=2024": "d",
        "before:2024": "a",
        "modified:2000..": "acd",
    }
    filled(abc)
    assert {text: "".join(abc.found(text)) for text in expected} == expected


def test_whatever_is_typed_gives_the_same_results_on_both_engines_or_a_message(open_embedded, open_elastic):
    words = Vocabulary(synonyms=((("plan", "annual report"),) * 2,), stop_words=("error",))
    profiles = [filled(open_profile(vocabulary=words)) for open_profile in (open_embedded, open_elastic)]
    pieces = [*'"()-*:\\/[{^~?\0\udcff中😀', *"     ", " OR ", " NOT ", "title:", "Author:", "site:", "date:", "2024"]
    pieces += ["budget", "annual", "plan", "error", " budget ", " an"]
    chance = random.Random(3)
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 7))) for _ in range(150)]
    texts += [
        "budget " * MAX_PARTS,
        "a OR b -(" * MAX_DEPTH + "plan OR -plan",
        "a-" * 500,
        "中" * 1000,
        "x" * 999 + "*",
        "ж" * 80 + "*",
    ]
    finding = 0
    for text in texts:
        try:
            parse_query(text)
        except QueryError:
            continue
        embedded, elastic = (profile.found(text) for profile in profiles)
        assert embedded == elastic or "😀" in text, text
        finding += bool(embedded)
    assert finding > 20


def test_a_search_that_outgrows_the_cluster_gets_a_message(open_elastic):
    many = tuple(f"word{number}" for number in range(500))
    abc = filled(open_elastic(vocabulary=Vocabulary(synonyms=((many, many),))))
    with pytest.raises(QueryError, match="Use fewer words"):
        abc.search("word1 word2 word3")


@pytest.mark.parametrize("text", ["*udget", "bu*et"])
def test_a_wildcard_that_finds_nothing_gets_a_message(abc, text):
    backends = [filled(abc).backend]
    assert search_all(backends, Search(parse_query("*budget"))).total == 2
    with pytest.raises(QueryError, match="only at the end"):
        search_all(backends, Search(parse_query(text)))


def test_each_signal_raises_a_page(abc):
    signals = {
        "title": {"title": "Red fox"},
        "headings": {"headings": ["Red fox"]},
        "emphasis": {"emphasis": ["red fox"]},
        "link_text": {"link_text": ["red fox"]},
        "links": {"link_text": ["here", "this page"]},
        "red-fox": {},
        "order": {"content": "a red fox b c d e f g h i j"},
        "nearness": {"content": "a red b fox c d e f g h i j"},
        "line": {"content": "a\nred b c d e f g h i j fox"},
        "priority": {"priority": 5},
    }
    plain = {"content": "a red b c d e f g h i j fox"}
    abc.store(abc.put("plain", **plain), *(abc.put(key, **plain | fields) for key, fields in signals.items()))
    scores = {hit.document["url"].rpartition("/")[2]: hit.score for hit in abc.search("red fox", limit=20).hits}
    assert [key for key in signals if scores[key] <= scores["plain"]] == []
    assert scores["title"] > scores["order"] > scores["nearness"]


def test_the_priority_of_teasers_lowers_a_score(abc):
    abc.store(abc.put("plain", content="fox"), abc.put("teasers", content="fox", priority=TEASER_PRIORITY))
    plain, teasers = (hit.score for hit in abc.search("fox").hits)
    assert teasers == pytest.approx(plain * 0.263, rel=0.01)


def test_signals_find_a_page_but_are_no_part_of_it(abc):
    abc.store(abc.put("a", link_text=["holidays"], emphasis=["sun"]))
    document = json.loads(abc.put("a").source)
    assert [hit.document for hit in abc.search("holiday").hits] == [document]
    assert list(abc.backend.scan()) == [(abc.id("a"), document)]


def test_pages_follow_each_other_by_relevance_or_date(abc):
    filled(abc)
    assert [abc.ranked(sort="date", limit=3, offset=offset) for offset in (0, 3, 10**6)] == [list("dca"), ["b"], []]
    assert [key for offset in (0, 1) for key in abc.ranked("budget", limit=1, offset=offset)] == ["a", "b"]
    assert abc.search(offset=9_999).total == 4


def test_several_profiles_are_paged_and_sorted_together(open_embedded, open_elastic):
    abc, xyz = filled(open_embedded("abc")), open_elastic("xyz")
    xyz.store(xyz.put("x", published="2024-03-01T00:00:00Z"))
    results = search_all([abc.backend, xyz.backend], Search(parse_query(""), limit=2, offset=1, sort="date"))
    assert [hit["url"][-1] for hit in results.as_json()["hits"]] == ["x", "c"]


def test_open_facets_ignore_only_their_own_selection(abc):
    filled(abc).store(abc.put("e", categories={"Author": ["Lee"], "Forum": ["Tips"]}))
    results = abc.search(facets={"Author": ["Lee", "Jones"], "Forum": ["Tips"]}, open_facets=True)
    assert (results.total, results.facets) == (1, {"Author": {"Lee": 1, "Émile Smith": 1}, "Forum": {"Tips": 1}})


def test_a_snippet_shows_the_passage_with_the_most_words_and_marks_them(abc):
    filler = "An œuvre 😀 of budgetary Straßen.\n" * 20
    abc.store(abc.put("a", content=f"The budget. {filler}Our café's œuvre has two budgets. {filler}"))
    (hit,) = abc.search("cafe budget -zebra").hits
    assert hit.snippet.startswith("Our café's")
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["café", "budgets"]


def test_suggestions_come_from_the_profiles_own_text(open_profile):
    abc, xyz = open_profile("abc"), open_profile("xyz")
    abc.store(
        abc.put("a", title="Budget", content="The annual café report on max_wal_size"),
        abc.put("b", content="A budding budget"),
    )
    xyz.store(xyz.put("x", content="budgerigar secret"))
    corrections = {"anual Bugdet": "annual budget", "title:budgte -plann": "title:budget -plann", "caef": "café"}
    corrections |= {"rpeorrt": "report", "budget": None, "secrat": None, "anual budding": "annual budding"}
    corrections |= {"a*": None, "what is the anual budget": "what is the annual budget"}
    assert {text: did_you_mean([abc.backend], SearchRequest(text)) for text in corrections} == corrections
    completions = {"bud": ["budget", "budding"], "annual Bud": ["annual budget"], "max_w": ["max_wal_size"]}
    completions |= {"cafe": ["café"], "b": [], "bud ": [], "": [], "sec": []}
    assert {text: complete([abc.backend], SearchRequest(text)) for text in completions} == completions


def test_suggestions_obey_every_filter(abc):
    abc.store(
        abc.put("a", content="budget", categories={"Team": ["Sales"]}),
        abc.put("b", into=abc.docs, content="budgie", categories={"Team": ["Zoo"]}),
    )

    def suggested(**filters):
        completions = complete([abc.backend], SearchRequest("bud", **filters))
        return completions, [did_you_mean([abc.backend], SearchRequest(t, **filters)) for t in ("bugdet", "budgei")]

    assert suggested()[0] == ["budget", "budgie"]
    assert suggested(selections=(("Team", "Sales"),)) == (["budget"], ["budget", "budget"])
    assert suggested(index=abc.docs) == (["budgie"], [None, "budgie"])
    assert suggested(selections=(("Team", "Sales"),), index=abc.docs) == ([], [None, None])


def test_threads_search_one_back_end_while_another_writes(open_profile):
    reader, writer = open_profile(), open_profile()
    writer.store(writer.put("0", content="cities"))
    with ThreadPoolExecutor(4) as pool:
        totals = pool.map(lambda _: reader.search("city").total, range(100))
        for number in range(1, 4):
            writer.store(writer.put(str(number), content="cities"))
    assert set(totals) <= {1, 2, 3, 4}
    assert reader.search("city").total == 4
