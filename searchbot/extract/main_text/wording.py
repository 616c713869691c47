"""The words that blocks open with, which give away labels such as "Share this", "Posted in" and "Related"."""

import re
from itertools import chain, repeat

import numpy as np

from searchbot.extract.main_text.box_tree import Indexes

_OPENING_LENGTH = 32
_WORD = re.compile(r"[^\W\d]{2,}|[©@]")
_MAX_BLOCKS_UNDER_HEADING = 12


class Wording:
    """The first words of each block of a page, and of the heading above it."""

    def __init__(self, blocks: list[str], heading_above: Indexes) -> None:
        # In capitals, so that the vocabulary tells them from the words of class names.
        words = [_WORD.findall(block[:_OPENING_LENGTH].upper()) for block in blocks]
        self._words = list(chain.from_iterable(words))
        self._blocks = np.repeat(np.arange(len(blocks)), np.fromiter(map(len, words), np.intp))
        self._under = np.minimum(np.bincount(heading_above, minlength=len(blocks)) - 1, _MAX_BLOCKS_UNDER_HEADING)

    def words(self) -> set[str]:
        return set(self._words)

    def pairs(self, vocabulary: dict[str, int]) -> tuple[Indexes, Indexes]:
        """Blocks in order, and their known words: word n is 2n + 1 in the block itself, and 2n in the heading above."""
        numbers = np.fromiter(map(vocabulary.get, self._words, repeat(-1)), np.intp)
        blocks, numbers = self._blocks[numbers >= 0], numbers[numbers >= 0]
        copies = 1 + self._under[blocks].clip(0)
        below = np.arange(copies.sum()) - np.repeat(np.cumsum(copies) - copies, copies)
        span = 2 * len(vocabulary) + 1
        cells = np.sort((np.repeat(blocks, copies) + below) * span + 2 * np.repeat(numbers, copies) + (below == 0))
        return np.divmod(cells[np.diff(cells, prepend=-1) > 0], span)
