"""Sums over an outline's boxes and their ancestors, for all blocks at once."""

from collections.abc import Hashable, Iterable
from itertools import compress, count
from operator import attrgetter
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from searchbot.extract.visible_text import Outline

Floats: TypeAlias = NDArray[np.float64]
Indexes: TypeAlias = NDArray[np.intp]


def first_places(values: Iterable[Hashable]) -> Indexes:
    """For each value, the place of the first one that equals it."""
    places: dict[Hashable, int] = {}
    return np.fromiter(map(places.setdefault, values, count()), np.intp)


class BoxTree:
    """The boxes around the chosen blocks as arrays, to add up those blocks' numbers and pass values down to them."""

    def __init__(self, outline: Outline, chosen: NDArray[np.bool_]) -> None:
        parents, starts, stops = (
            np.fromiter(map(attrgetter(name), outline.boxes), np.intp) for name in ("parent", "start", "stop")
        )
        before = np.concatenate([[0], np.cumsum(chosen)])
        starts, stops = before[starts], before[stops]
        has_blocks = starts < stops
        numbers = np.cumsum(has_blocks) - 1
        self.boxes = list(compress(outline.boxes, has_blocks.tolist()))
        self.parents, self.starts, self.stops = numbers[parents[has_blocks]], starts[has_blocks], stops[has_blocks]
        self.owners = numbers[np.array(outline.owners)[chosen]]
        self.images = np.bincount(before[outline.images], minlength=before[-1] + 1)  # in or before each block
        self._sizes = self.stops - self.starts
        self._kinds = first_places(map(attrgetter("tag", "classes"), self.boxes))

    def sums(self, measures: Floats) -> Floats:
        """From a column for each block to a column for each box."""
        before = np.zeros((len(measures), measures.shape[1] + 1))
        np.cumsum(measures, axis=1, out=before[:, 1:])
        return before[:, self.stops] - before[:, self.starts]

    def groups(self) -> Indexes:
        """A number for each block, shared by blocks whose box and its parent have the same tags and classes."""
        pairs = self._kinds * len(self._kinds) + self._kinds[self.parents]
        return np.unique(pairs[self.owners], return_inverse=True)[1]

    def surroundings(self, levels: int) -> list[Indexes]:
        """For each block, ever wider boxes around it. Wrappers that add no text do not count as a level."""
        sizes = self._sizes
        outermost = np.where(sizes[self.parents] == sizes, self.parents, np.arange(len(sizes)))
        for _ in range(9):  # doubling the stride covers the parser's 512 levels
            outermost = outermost[outermost]
        wider = self.parents[outermost]
        found = [np.where(sizes[self.owners] > 1, self.owners, wider[self.owners])]
        while len(found) < levels:
            found.append(wider[found[-1]])
        return found

    def steps_out_from(self, box: int) -> Floats:
        """For each block, how many times the box must be widened to hold it."""
        steps = np.zeros(len(self.owners))
        while box:
            if self._sizes[box] < self._sizes[self.parents[box]]:
                steps[: self.starts[box]] += 1
                steps[self.stops[box] :] += 1
            box = self.parents[box]
        return steps

    def inherit(self, flags: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], Floats]:
        """For each flag of a box and each block, how narrow the closest flagged box around it is; and its depth."""
        narrowness = flags * (1 + 12 * np.log2(self._sizes[0] / self._sizes)).astype(np.uint8)[:, None]
        above, depth = self.parents, np.sign(np.arange(len(self.parents), dtype=float))
        while above.any():
            narrowness = np.maximum(narrowness, narrowness[above])
            depth, above = depth + depth[above], above[above]
        return narrowness[self.owners].T, depth[self.owners]
