import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchbot.query.parser import MAX_CHARACTERS, MAX_PARTS, QueryError, parse_query
from searchbot.query.tree import MATCH_ALL, AllOf, Phrase, Word

typing = st.text(st.sampled_from('" “”\t-*:ab\udcff') | st.characters(), max_size=60)
seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (" annual\treport ", [Word("annual"), Word("report")]),
        ('the "annual  report"2024', [Word("the"), Phrase("annual report"), Word("2024")]),
        ("“annual report” „der Plan“", [Phrase("annual report"), Phrase("der Plan")]),
        ('"never closed', [Phrase("never closed")]),
        ("title:a OR -b*", [Word("title:a"), Word("OR"), Word("-b*")]),
        ("R & D", [Word("R"), Word("D")]),
        ("?!", [Word("?!")]),
    ],
)
def test_words_and_phrases_are_read_as_typed(text, parts):
    assert parse_query(text) == AllOf(tuple(parts))


@pytest.mark.parametrize("text", ["", " \n", '""', '" "', '"'])
def test_an_empty_search_matches_all(text):
    assert parse_query(text) == MATCH_ALL


@pytest.mark.parametrize(("unit", "limit"), [("x", MAX_CHARACTERS), ("x ", MAX_PARTS)])
def test_a_search_past_a_limit_is_refused_naming_it(unit, limit):
    parse_query(unit * limit)
    with pytest.raises(QueryError, match=f"Shorten it to {limit:,} or fewer"):
        parse_query(unit * (limit + 1))


@seeded
@given(typing)
def test_no_letter_or_digit_is_lost_and_every_part_can_be_sent(text):
    kept = "".join(part.text for part in parse_query(text).parts).encode().decode()
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))


@seeded
@given(typing)
def test_a_query_written_out_parses_to_itself(text):
    query = parse_query(text)
    written = " ".join(f'"{part.text}"' if isinstance(part, Phrase) else part.text for part in query.parts)
    assert parse_query(written) == query
