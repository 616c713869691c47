"""Which blocks of an elaborate page are content: the model's choice, with safeguards."""

import numpy as np
from numpy.typing import NDArray

from searchbot.extract.main_text.box_tree import Floats
from searchbot.extract.main_text.features import Features
from searchbot.extract.main_text.model import Model, likeliest_blocks, shipped_model
from searchbot.extract.visible_text import HEADINGS, Box, Outline

_MIN_CHANCE_OF_HEADING = 0.25
_MIN_SHARE_OF_MAIN = 0.15
_MIN_SHARE_OF_MANUAL = 0.75
_SAFEGUARDED = HEADINGS | {"pre", "table", "dl", "main"}
_SECTIONS = frozenset({"section", "article", "main"})
_MAX_CELL_LENGTH = 150  # on average; a table with longer cells lays a page out
_MAX_CELL_LINKS = 0.3
_MAX_REPEATED_LENGTH = 60
_MAY_REPEAT = frozenset({"pre", "td", "dt", "dd"})


def content_blocks(outline: Outline, outside_landmarks: list[bool], summary: str, model: Model | None) -> list[bool]:
    features = Features(outline, outside_landmarks, summary)
    chances = (model or shipped_model()).chances(features)
    columns = np.cumsum(features.scored) - 1
    kept = likeliest_blocks(chances, features.lengths)[columns]
    kept |= _safeguarded(kept, chances[columns], outline, features.lengths[columns] * outside_landmarks)
    return _without_copies(kept.tolist(), outline)


def _safeguarded(kept: NDArray[np.bool_], chances: Floats, outline: Outline, lengths: Floats) -> NDArray[np.bool_]:
    """What is content although the model did not choose it. Blocks in landmarks have no length here."""
    links = np.array(outline.link_shares)
    guarded = np.zeros_like(kept)
    boxes = [box for box in outline.boxes if box.tag in _SAFEGUARDED or box.role == "main"]
    titles = [box for box in boxes if box.tag == "h1" and lengths[box.start]]
    title = max(titles, key=lambda box: chances[box.start], default=None)
    for box in boxes:
        if box.tag == "pre" or box is title:
            guarded[box.start : box.stop] = True
        elif box.tag in HEADINGS and box.stop < len(kept) and kept[box.stop]:
            guarded[box.start : box.stop] |= chances[box.start] > _MIN_CHANCE_OF_HEADING
        elif box.tag in ("table", "dl") and box.start and kept[box.start - 1]:
            cells = slice(box.start, box.stop)
            guarded[cells] |= lengths[cells].mean() < _MAX_CELL_LENGTH and links[cells].mean() < _MAX_CELL_LINKS
        elif box.tag == "main" or box.role == "main":
            # A listing or a table of contents looks like boilerplate, but then little else is there.
            main = slice(box.start, box.stop)
            guarded[main] |= lengths[main] @ kept[main] < _MIN_SHARE_OF_MAIN * lengths[main].sum()
    for box in _around_code(outline) if any(box.tag == "pre" for box in boxes) else ():
        whole = slice(box.start, box.stop)
        guarded[whole] |= lengths[whole] @ kept[whole] > _MIN_SHARE_OF_MANUAL * lengths[whole].sum()
    return guarded & (lengths > 0)


def _around_code(outline: Outline) -> list[Box]:
    """The sections that hold code, as a manual's do: there the shortest line matters."""
    holders: set[int] = set()
    for index in range(len(outline.boxes) - 1, 0, -1):
        box = outline.boxes[index]
        if box.tag == "pre" or index in holders:
            holders.add(box.parent)
    return [
        box
        for index, box in enumerate(outline.boxes)
        if index in holders and (box.tag in _SECTIONS or box.role == "main" or "section" in box.classes)
    ]


def _without_copies(kept: list[bool], outline: Outline) -> list[bool]:
    """Pages repeat paragraphs for other screen sizes, in sliders and in quotes. One copy is enough to be found."""
    seen = set()
    for index, block in enumerate(outline.blocks):
        if kept[index] and len(block) > _MAX_REPEATED_LENGTH:
            kept[index] = block not in seen or outline.boxes[outline.owners[index]].tag in _MAY_REPEAT
            seen.add(block)
    return kept
