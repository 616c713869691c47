"""Typos and unfinished queries, on both back ends."""

from searchbot.search.answers import answer
from searchbot.search.request import SearchRequest
from searchbot.search.suggestions import preview

MANUAL = {
    "vacuum": "Run vacuum to reclaim storage. The autovacuum daemon does it for you.",
    "dump": "Use pg_dump for a backup, and set shared_buffers. It is trivial with autoinc.",
    "paths": "Call os.path.join on the parts, or sha256 on part A1234.",
    "keys": "A foreign key needs the privilege to read. The VPD is a dumb thing.",
    "lions": "A lion, a rye field and a dye.",
    "more-lions": "The lion eats rye.",
}


def store_manual(abc):
    abc.store(*(abc.put(key, content=text) for key, text in MANUAL.items()))


def names(hits):
    return [hit.document["url"].rpartition("/")[2] for hit in hits]


def ask(abc, text, **options):
    found = answer([abc.backend], SearchRequest(text, **options), lambda each: each.search(10, 0, dict))
    return found.corrected, names(found.results.hits)


def test_words_identifiers_and_phrases_are_corrected(abc):
    store_manual(abc)
    expected = {
        "vaccum": ("vacuum", ["vacuum"]),
        "Vaccum?": ("vacuum?", ["vacuum"]),
        "pg_dupm": ("pg_dump", ["dump"]),
        "pg_dumb": ("pg_dump", ["dump"]),
        "shraed_bufers": ("shared_buffers", ["dump"]),
        "os.path.jion()": ("os.path.join()", ["paths"]),
        "sah256": ("sha256", ["paths"]),
        '"foreign kye"': ('"foreign key"', ["keys"]),
        "“foriegn  key” -lino": ("“foreign key” -lino", ["keys"]),
        "bakcup NOT vaccum": ("backup NOT vaccum", ["dump"]),
        "privil": ("privilege", ["keys"]),
        "autovac": ("autovacuum", ["vacuum"]),
        "reclaim stroage": ("reclaim storage", ["vacuum"]),
    }
    assert {text: ask(abc, text) for text in expected} == expected


def test_nonsense_short_words_numbers_and_real_phrases_find_nothing(abc):
    store_manual(abc)
    for text in ("xyzzyq", "vpn", "A1235", "sha265", '"foreign dye"', "qq_zzzz", "vaccum*"):
        assert ask(abc, text) == (None, []), text
    assert ask(abc, "vaccum", exact=True) == (None, [])


def test_a_typo_in_a_question_is_corrected_and_not_left_out(abc):
    store_manual(abc)
    assert ask(abc, "how do I vaccum my storage?") == ("how do I vacuum my storage?", ["vacuum"])
    assert ask(abc, "lion bakcup")[0] == "lion backup"
    assert ask(abc, "what is a foreign privledge?")[0] == "what is a foreign privilege?"
    assert ask(abc, "does a lion eat porridge or stoppage?")[0] is None  # two edits from "storage", on another page


def test_a_right_word_of_a_question_does_not_become_another_word(abc):
    abc.store(abc.put("site", content="Make the site public, and insert a section to accommodate guests."))
    for word in ("publish", "inspect", "session"):
        assert ask(abc, f"how do I {word} the site?") == (None, ["site"])
    assert ask(abc, "publish site?") == (None, ["site"])
    assert ask(abc, "how do I acomodate guests?")[0] == "how do I accommodate guests?"
    assert ask(abc, "sektiom") == ("section", ["site"])


def test_the_other_words_choose_among_candidates(abc):
    abc.store(*(abc.put(text, content=text) for text in ("barn owl", "bark mulch", "bark chips")))
    assert (ask(abc, "barz")[0], ask(abc, "barz owl")[0]) == ("bark", "barn owl")


def test_a_word_of_another_category_is_no_typo(abc):
    abc.store(*(abc.put(word, content=word, categories={"Kind": [word]}) for word in ("insert", "invert")))
    assert ask(abc, "insert", selections=(("Kind", "invert"),)) == (None, [])
    assert ask(abc, "inzert", selections=(("Kind", "invert"),)) == ("invert", ["invert"])


def test_a_preview_finishes_the_last_word_and_fills_up_with_its_other_endings(abc):
    abc.store(
        abc.put("budget", title="Budget", content="The yearly budget"),
        abc.put("buds", content="Budding trees in the yearly cycle"),
    )

    def shown(text):
        _, query, found = preview([abc.backend], SearchRequest(text), 5, dict)
        return query, names(found.results.hits)

    assert shown("bud") == ("budget", ["budget", "buds"])
    assert shown("yearly budd") == ("yearly budding", ["buds"])
    assert shown("yearly c") == ("yearly cycle", ["buds"])
    assert shown("bugdet") == ("budget", ["budget"])
    assert shown("bud ")[0] == "bud"
