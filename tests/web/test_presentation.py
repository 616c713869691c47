import pytest

from searchbot.search.searcher import Hit
from searchbot.web.navigation import category_tree, nearby_pages
from searchbot.web.snippets import marked_snippet, marked_title
from searchbot.web.state import State


def test_a_snippet_leaves_the_title_to_the_heading_and_shows_where_it_is_cut():
    document = {"title": "Beans & peas", "content": "Beans & peas\nSow <beans> in May."}
    hit = Hit(document, "Beans & peas Sow <beans> in", 1.0, ((0, 5), (18, 23)))
    assert marked_title(hit) == "<mark>Beans</mark> &amp; peas"
    assert marked_snippet(hit) == "Sow &lt;<mark>beans</mark>&gt; in …"


def test_a_sentence_that_starts_with_the_title_stays_whole():
    assert marked_snippet(Hit({"title": "Beans", "content": "Beans climb."}, "Beans climb.", 1.0)) == "Beans climb."


@pytest.mark.parametrize(
    ("page", "last", "shown"),
    [(1, 2, [1, 2]), (4, 5, [1, 2, 3, 4, 5]), (50, 99, [1, None, 49, 50, 51, None, 99])],
)
def test_paging_shows_the_ends_and_the_neighbours(page, last, shown):
    assert nearby_pages(page, last) == shown


def test_a_selection_that_finds_nothing_stays_in_sight():
    (authors,) = category_tree(State(selections=(("Author", "Z"),)), {"Author": dict.fromkeys("ABCDEFGHIJ", 1)})
    assert authors.in_sight[-1] == ("Z", 0, True, "?q=")
