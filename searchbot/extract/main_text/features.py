"""What the model is told of each block. The numbers depend neither on the language nor on spaces."""

from collections.abc import Iterable
from itertools import chain, compress, repeat, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from searchbot.extract.main_text.box_tree import BoxTree, Floats, Indexes, first_places
from searchbot.extract.main_text.hints import HINTS, Names, box_label, parse_label
from searchbot.extract.main_text.wording import Wording
from searchbot.extract.visible_text import Box, Outline

_PROSE_LENGTH = 80
_OPENING_LENGTH = 30
_MENU_LABEL_LENGTH = 25
_H1, _HEADING, _P = map(HINTS.index, ("<h1>", "<heading>", "<p>"))
_PAGE_HINTS = list(map(HINTS.index, ("<main>", "<article>", "message", "product", "post", "comment", "card")))
_END_HINTS = list(map(HINTS.index, ("comment", "share", "related", "byline", "<form>", "<footer>", "<heading>")))
_MARKS = ("0123456789", "$€£¥₹₽₩￥", "©", "|·•»›", ",，、،", ".。।۔։።", "?？؟", "!！", ":：", "…]", "(){}=_<>;")
_DENSE = len(_MARKS) + 1
_DENSE_WEIGHT = 2.5  # a Chinese, Japanese or Korean character says about as much as this many letters

_KIND_OF_CHARACTER = np.zeros(0x10000, np.uint8)
_KIND_OF_CHARACTER[0x3040:0xD7B0] = _DENSE
for _kind, _characters in enumerate(_MARKS, 1):
    _KIND_OF_CHARACTER[list(map(ord, _characters))] = _kind


class _Measures(NamedTuple):
    links: Floats
    prose: Floats
    headings: NDArray[np.uint8]
    digits: NDArray[np.bool_]
    echoes: Floats


class Features:
    """Tables with a column for each block that is `scored`.

    Menus hold many of a page's blocks and are plain to see, so the first item of each stands for the others.
    """

    def __init__(self, outline: Outline, outside_landmarks: list[bool], summary: str) -> None:
        links, outside = np.array(outline.link_shares), np.array(outside_landmarks)
        in_menu = ~outside & ((links > 0.5) | (np.fromiter(map(len, outline.blocks), np.intp) < _MENU_LABEL_LENGTH))
        self.scored = ~(in_menu & np.concatenate([[False], in_menu[:-1]]))
        links, outside, scored = links[self.scored], outside[self.scored], self.scored.tolist()
        texts = list(compress(outline.blocks, scored))
        self._tree = tree = BoxTree(outline, self.scored)
        inline_classes = compress(outline.inline_classes, scored)
        self._box_labels, self._inline_labels, self._names = _names(tree.boxes, inline_classes)
        self.groups = tree.groups()
        self.lengths, marks = lengths_and_marks(texts)
        bits = np.array([names.hint_bits for names in self._names], "<u8")[self._box_labels]
        hints = np.unpackbits(bits.view(np.uint8).reshape(-1, 8), axis=1, bitorder="little")[:, : len(HINTS)]
        hints_above, depth = tree.inherit(hints)
        own_hints = hints[tree.owners].T
        repeats, is_first = _repeats(texts)
        prose = self.lengths * (1 - links) * (self.lengths > _PROSE_LENGTH) * outside / repeats
        blocks = _Measures(links, prose, own_hints[_HEADING], marks[0] > 0, _echoes(texts, summary))
        # Many sites spend the h1 on their own name.
        title_scores = (2 * own_hints[_H1] + own_hints[_HEADING]) * (1 + 2 * blocks.echoes) * (1 - links / 3)
        title = int(title_scores.argmax()) if title_scores.max() > 1 else -1
        heading_above = np.maximum.accumulate(np.arange(len(links)) * (own_hints[_HEADING] | own_hints[_H1]))
        self.wording = Wording(texts, heading_above)

        rows = [self.lengths, links, repeats, is_first, outside, depth, own_hints[_P], blocks.echoes, *marks]
        surroundings = tree.surroundings(4)
        rows += self._place(blocks, title) + self._company(blocks, title, surroundings)
        rows += self._section(blocks, heading_above) + self._ends(blocks, surroundings[0])
        rows += self._body(blocks, surroundings[0], hints_above[_END_HINTS] > 0)
        page = [self.lengths.sum(), prose.sum(), prose.sum() / self.lengths.sum()]
        page += list((hints_above[_PAGE_HINTS] > 0) @ self.lengths / self.lengths.sum())
        of_page = np.repeat(np.array(page)[:, None], len(links), axis=1)
        table = np.vstack([np.array(rows, np.float32), of_page, hints_above], dtype=np.float32)
        # log1p takes four times as long.
        self.numbers: NDArray[np.float32] = np.copysign(np.log(1 + np.abs(table)), table)

    def words(self) -> set[str]:
        return {word for names in self._names for word in names.words}

    def word_table(self, vocabulary: dict[str, int]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """The page's known words, and which blocks have each: word n is 2n on any box around, 2n + 1 on its own."""
        tree, count, names = self._tree, len(self.lengths), self._names
        words = chain.from_iterable(each.words for each in names)
        numbers = np.fromiter(map(vocabulary.get, words, repeat(-1)), np.intp)
        labels = np.repeat(np.arange(len(names)), [len(each.words) for each in names])
        known = np.flatnonzero(np.bincount(numbers[numbers >= 0]))
        rows = np.searchsorted(known, numbers[numbers >= 0])
        in_label = np.zeros((len(names), len(known)), bool)
        in_label[labels[numbers >= 0], rows] = True
        in_box = in_label[self._box_labels]
        own = (in_box[tree.owners] | in_label[self._inline_labels]).T

        boxes, rows = np.divmod(np.flatnonzero(in_box), max(len(known), 1))
        edges = np.zeros(len(known) * (count + 1), np.int32)
        np.add.at(edges, rows * (count + 1) + tree.starts[boxes], np.int32(1))
        np.add.at(edges, rows * (count + 1) + tree.stops[boxes], np.int32(-1))
        around = np.cumsum(edges, out=edges).reshape(-1, count + 1)[:, :count] > 0
        around[around.all(axis=1)] = False  # a word around the whole page tells sites apart, not blocks
        return np.concatenate([2 * known, 2 * known + 1]), np.vstack([around, own])

    def _place(self, blocks: _Measures, title: int) -> list[Floats]:
        """Where a block is in the page, and what is next to it."""
        count = len(self.lengths)
        text_before, prose_before = np.cumsum(self.lengths), np.cumsum(blocks.prose)
        prose_before /= prose_before[-1] + 1
        rows = [text_before / text_before[-1], prose_before, prose_before - prose_before[max(title, 0)]]
        rows += [np.arange(count, dtype=float) - title if title >= 0 else np.zeros(count), np.full(count, title < 0)]
        for values in (self.lengths, blocks.links):
            padded = np.concatenate([[0], values, [0]])
            rows += [padded[:-2], padded[2:]]
        return rows + [np.convolve(values, np.ones(11))[5:-5] for values in (blocks.prose, blocks.links)]

    def _section(self, blocks: _Measures, heading: Indexes) -> list[Floats]:
        """The heading above a block, what else is under it, and the images next to the block."""
        places = np.arange(len(heading), dtype=float)
        size, text = np.bincount(heading)[heading], np.bincount(heading, self.lengths)[heading]
        rows = [places - heading, self.lengths[heading], blocks.links[heading], size, text]
        rows += [np.bincount(heading, values)[heading] / text for values in (blocks.prose, blocks.links * self.lengths)]
        images = np.sign(self._tree.images)
        return [*rows, blocks.echoes[heading], images[:-1], images[1:]]

    def _ends(self, blocks: _Measures, holders: Indexes) -> list[Floats]:
        """How far a block is from the ends of its box, where bylines and appeals are; and its links' length."""
        starts, stops, places = self._tree.starts[holders], self._tree.stops[holders], np.arange(len(holders))
        prose = np.concatenate([[0], np.cumsum(blocks.prose)])
        before, after = prose[:-1] - prose[starts], prose[stops] - prose[1:]
        is_closing = before / (before + 20 * after + 500)
        return [places - starts, stops - places - 1, before, after, is_closing, blocks.links * self.lengths]

    def _body(self, blocks: _Measures, holders: Indexes, hinted: NDArray[np.bool_]) -> list[Floats]:
        """Where a block is from the box whose children hold the most prose, and what lies between the two."""
        tree, places = self._tree, np.arange(len(self.lengths))
        held = np.bincount(holders, blocks.prose * np.where(hinted[0], 0.2, 1))
        body = int(held.argmax())
        start, stop = tree.starts[body], tree.stops[body]
        middle = np.searchsorted(np.cumsum(blocks.prose * (holders == body)), held[body] / 2).clip(start, stop - 1)
        rows = [holders == body, (start <= places) & (places < stop), held[holders] / (held[body] + 1)]
        rows += [(start - places).clip(0), (places + 1 - stop).clip(0), self.groups == self.groups[middle]]
        rows += [np.full(len(places), held[body] / (blocks.prose.sum() + 1)), tree.steps_out_from(body)]
        passed = np.cumsum(np.vstack([hinted, blocks.links > 0.5]), axis=1)
        return [*rows, *(passed - passed[:, [middle]]).clip(0), (passed[-1, middle] - passed[-1]).clip(0)]

    def _company(self, blocks: _Measures, title: int, surroundings: list[Indexes]) -> list[Floats]:
        """What the blocks like it hold, and the boxes around it."""
        tree, lengths, count = self._tree, self.lengths, len(self.lengths)
        all_text, all_prose = lengths.sum(), blocks.prose.sum() + 1
        members, group_text = np.bincount(self.groups)[self.groups], np.bincount(self.groups, lengths)[self.groups]
        rows = [members.astype(float), group_text / members, group_text / all_text]
        counted = [tree.images[:count], blocks.headings, blocks.digits]
        found = [np.arange(count) == title, blocks.echoes]
        sums = tree.sums(np.array([np.ones(count), lengths, lengths * blocks.links, blocks.prose, *counted, *found]))
        for boxes in surroundings:
            around = sums[:, boxes]
            size, text, linked, prose = around[:4]
            rows += [size, text / size, text / all_text, linked / text, prose / all_prose]
            rows += [*around[4:7] / size, *np.sign(around[7:])]
        return rows


def _names(boxes: list[Box], inline_classes: Iterable[str]) -> tuple[Indexes, Indexes, list[Names]]:
    """Which names each box has, and the inline elements of each block; and those names, each parsed once."""
    labels = [*map(box_label, boxes), *zip(repeat(""), inline_classes)]
    firsts = first_places(labels)
    numbers = (np.cumsum(firsts == np.arange(len(labels))) - 1)[firsts]
    return numbers[: len(boxes)], numbers[len(boxes) :], list(starmap(parse_label, dict.fromkeys(labels)))


def _repeats(blocks: list[str]) -> tuple[Floats, Floats]:
    """How often each block's text is on the page, and whether this is the first time."""
    firsts = first_places(blocks)
    return np.bincount(firsts)[firsts].astype(float), (firsts == np.arange(len(blocks))).astype(float)


def _echoes(blocks: list[str], summary: str) -> Floats:
    """Whether the page's title or description repeats how each block opens."""
    return np.array(
        [len(block) > _OPENING_LENGTH / 2 and block[:_OPENING_LENGTH] in summary for block in blocks], float
    )


def lengths_and_marks(blocks: list[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each block's length; and rows for how dense each kind of mark is in it (digits first) and which ends it."""
    sizes = np.array(list(map(len, blocks)))
    ends = np.cumsum(sizes)
    codes = np.frombuffer("".join(blocks).encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _KIND_OF_CHARACTER.take(codes, mode="clip")
    places = np.flatnonzero(kinds)
    cells = kinds[places].astype(np.intp) * len(blocks) + np.searchsorted(ends, places, "right")
    counts = np.bincount(cells, minlength=(_DENSE + 1) * len(blocks)).reshape(-1, len(blocks))
    lengths = sizes + (_DENSE_WEIGHT - 1) * counts[_DENSE]
    return lengths, np.vstack([100 * counts[1:_DENSE] / lengths, kinds[ends - 1] == np.arange(1, _DENSE)[:, None]])
