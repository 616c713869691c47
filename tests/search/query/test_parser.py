from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.errors import QueryError
from searchbot.search.query.parser import MAX_CHARACTERS, MAX_DEPTH, MAX_PARTS, MAX_PREFIXES, parse_query
from searchbot.search.query.tree import (
    MATCH_ALL,
    AllOf,
    AnyOf,
    Category,
    Label,
    Not,
    Period,
    Phrase,
    Prefix,
    Word,
    wanted_texts,
)

seeded = settings(derandomize=True, deadline=None, database=None)
PIECES = [*'" “”\t-+*:()[]ab.\udcff', " OR ", " AND ", "NOT ", "title:", "date:", "site:", "2024", "..", " TO "]
a, b, c = map(Word, "abc")


def day(*parts):
    return datetime(*parts, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (" a\tb AND c ", [a, b, c]),
        ('the "annual  report"2024', [Word("the"), Phrase("annual report"), Word("2024")]),
        ("“annual report” „der Plan“", [Phrase("annual report"), Phrase("der Plan")]),
        ('"never closed', [Phrase("never closed")]),
        ("a b OR c", [AnyOf((AllOf((a, b)), c))]),
        ("+a (b OR c)", [a, AnyOf((b, c))]),
        ("a NOT b -c", [a, Not(b), Not(c)]),
        ('-(a OR b) -"c"', [Not(AnyOf((a, b))), Not(Phrase("c"))]),
        ("a or b", [a, Word("or"), b]),
        ("OR a) AND (b NOT", [a, b]),
        ("NOT", [Word("NOT")]),
        ("count(*) --force std::map a:", [Word("count(*)"), Word("--force"), Word("std::map"), Word("a:")]),
        ('Title:(bud* OR "a b")', [AnyOf((Prefix("bud", "title"), Phrase("a b", "title")))]),
        ("site:https://www.ABC.com/ filetype:.PDF", [Label("site", "abc.com"), Label("filetype", "pdf")]),
        ("-lang:de-AT", [Not(Label("lang", "de"))]),
        ('Author:"J Smith" "Forum Area":Tips', [Category("Author", "J Smith"), Category("Forum Area", "Tips")]),
        ("date:2024", [Period("date", day(2024, 1, 1), day(2025, 1, 1))]),
        ("published:2023-12..2024-02", [Period("published", day(2023, 12, 1), day(2024, 3, 1))]),
        ("modified:[2024-02-29 TO *]", [Period("modified", day(2024, 2, 29), None)]),
        ("date:>2023 before:2025", [Period("date", day(2024, 1, 1), None), Period("date", None, day(2025, 1, 1))]),
        ("R & D", [Word("R"), Word("D")]),
        ("?!", [Word("?!")]),
    ],
)
def test_a_search_is_read_as_people_mean_it(text, parts):
    assert parse_query(text) == AllOf(tuple(parts))


@pytest.mark.parametrize("text", ["", " \n", "*"])
def test_an_empty_search_matches_all(text):
    assert parse_query(text) == MATCH_ALL


@pytest.mark.parametrize(
    ("unit", "limit"), [("x", MAX_CHARACTERS), ("x ", MAX_PARTS), ("xy* ", MAX_PREFIXES), ("(x ", MAX_DEPTH)]
)
def test_a_search_past_a_limit_is_refused_naming_it(unit, limit):
    parse_query(unit * limit)
    with pytest.raises(QueryError, match=f"{limit:,} (levels )?or fewer"):
        parse_query(unit * (limit + 1))


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        *((text, "no word to search for") for text in ('""', '" "', '"', "()", 'title:"', "title:()", '-""')),
        ("a*", "at least 2 letters"),
        ("date:yesterday", "as in date:2024-03-31"),
        ("after:01/02/2024", "year, month and day"),
        ("date:2023-02-30", "names no date"),
        ("date:9999", "names no date"),
        ("date:2024..2023", "earlier date first"),
    ],
)
def test_what_cannot_be_searched_for_gets_a_remedy(text, remedy):
    with pytest.raises(QueryError, match=remedy):
        parse_query(text)


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join))
def test_whatever_is_typed_gives_a_message_or_text_that_can_be_sent(text):
    try:
        query = parse_query(text)
    except QueryError:
        return
    assert all(leaf.text.encode().strip() for leaf in wanted_texts(query))


@seeded
@given(st.text(st.sampled_from('" “”\t().ab1\udcffé中'), max_size=30).filter(lambda text: text.count("(") <= MAX_DEPTH))
def test_no_letter_or_digit_is_lost(text):
    text += " a"
    kept = "".join(leaf.text for leaf in wanted_texts(parse_query(text)))
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))
