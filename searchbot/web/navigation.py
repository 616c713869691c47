"""The links that narrow a search or lead to its other pages."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote_plus

from searchbot.search.searcher import MAX_HITS
from searchbot.web.state import State

PAGE_SIZE = 10
MAX_PAGE = MAX_HITS // PAGE_SIZE
VALUES_IN_SIGHT = 6


class Choice(NamedTuple):
    """One value of a category, with its count and the link that selects or deselects it."""

    value: str
    documents: int
    selected: bool
    link: str  # to the search with this choice toggled


class Category(NamedTuple):
    """A category's values beside the results: those shown at once, and those folded away."""

    name: str
    in_sight: list[Choice]
    folded: list[Choice]


def category_tree(state: State, facets: Mapping[str, Mapping[str, int]]) -> list[Category]:
    counts = {name: dict(values) for name, values in facets.items()}
    for name, value in state.selections:  # one that finds nothing must still be there to take back
        counts.setdefault(name, {}).setdefault(value, 0)
    here, tree = state.link(), []
    for name, values in sorted(counts.items()):
        category, adding = Category(name, [], []), f"{here}&facet={quote_plus(name)}%3D"
        for position, (value, count) in enumerate(values.items()):
            selected = (name, value) in state.selections
            link = state.without((name, value)).link() if selected else adding + quote_plus(value)
            in_sight = selected or position < VALUES_IN_SIGHT or len(values) == VALUES_IN_SIGHT + 1
            (category.in_sight if in_sight else category.folded).append(Choice(value, count, selected, link))
        tree.append(category)
    return tree


def last_page(total: int) -> int:
    return max(1, min(-(-total // PAGE_SIZE), MAX_PAGE))


def nearby_pages(page: int, last: int) -> list[int | None]:
    """The first, the last and the neighbours. None stands for a gap."""
    numbers: list[int | None] = []
    previous = 0
    for number in sorted({1, last, *range(max(1, page - 1), min(last, page + 1) + 1)}):
        if number - previous > 1:
            numbers.append(previous + 1 if number - previous == 2 else None)
        numbers.append(previous := number)
    return numbers
