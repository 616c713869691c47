"""The words that blocks open with, which give away labels such as "Share this", "Posted in" and "Related"."""

import re
from itertools import chain

from searchbot.extract.main_text.box_tree import Indexes

_OPENING_LENGTH = 48
_WORD = re.compile(r"[^\W\d]{2,}|[©@]")
_MAX_BLOCKS_UNDER_HEADING = 12
_MARK = '"'  # tells a word of the text from a word of a class name


class Wording:
    """The first words of each block of a page, and of the heading above it."""

    def __init__(self, blocks: list[str], heading_above: Indexes) -> None:
        self._words = [_WORD.findall(block[:_OPENING_LENGTH].lower()) for block in blocks]
        self._heading_above = heading_above

    def words(self) -> set[str]:
        return {_MARK + word for word in chain.from_iterable(self._words)}

    def numbers(self, vocabulary: dict[str, int]) -> list[list[int]]:
        """For each block: word n is 2n + 1 in the block itself, and 2n in the heading above."""
        known = [{2 * n for word in words if (n := vocabulary.get(_MARK + word)) is not None} for words in self._words]
        return [
            [n + 1 for n in known[block]]
            + [*(known[heading] if 0 < block - heading <= _MAX_BLOCKS_UNDER_HEADING else ())]
            for block, heading in enumerate(self._heading_above.tolist())
        ]
