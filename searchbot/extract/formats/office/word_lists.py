"""Word's lists, which DOC and DOCX define alike: a paragraph names a list, and lists share definitions."""

from collections.abc import Hashable
from typing import NamedTuple

from searchbot.extract.formats.numbering import Level, Numbering

MAX_STYLE_DEPTH = 10


class WordList(NamedTuple):
    """A definition's levels with this list's changes. It counts on from other lists, unless it restarts."""

    definition: Hashable
    levels: dict[int, Level]
    restarts: dict[int, int]


class Item(NamedTuple):
    """What a paragraph or its style says about its list. What is None comes from the style that it is based on."""

    list_number: int | None
    depth: int | None
    based_on: Hashable


class WordLists:
    """Gives each paragraph its label, in the order of reading."""

    def __init__(self) -> None:
        self.lists: dict[int, WordList] = {}
        self.styles: dict[Hashable, Item] = {}
        self._numbering = Numbering()

    def resolve(self, item: Item) -> tuple[int, int] | None:
        """The list and the depth, if it is in a list."""
        number, depth, base = item
        for _ in range(MAX_STYLE_DEPTH):
            if not (style := self.styles.get(base)):
                break
            number, depth = style.list_number if number is None else number, style.depth if depth is None else depth
            base = style.based_on
        return (number, depth or 0) if number in self.lists else None

    def next_label(self, number: int, depth: int) -> str:
        definition, levels, restarts = self.lists[number]
        if depth in restarts:
            self._numbering.restart(definition, depth, restarts.pop(depth))
        return self._numbering.next_label(definition, levels, depth)
