"""The first and last lines of a page's text, where its site's template may stand."""

import re
from collections.abc import Sequence
from enum import StrEnum

MARGIN_LINES = 80  # at each end
SHORT_PAGE_LINES = 15  # with no more, a page is too short for the model of main text
PAGER_LABEL = re.compile(r"(?:^|, )\w+: ")  # as in "Next: Types, Up: Basics"
SENTENCE_ENDS = tuple(".!?。！？")
_MAX_WORDING_LENGTH = 200


class LineKind(StrEnum):
    """What a line of text was in the markup. The letters are stored."""

    TEXT = "t"
    PARAGRAPH = "p"  # a plain one, in the element that holds most of the page's text
    H1 = "h"
    LINKS = "l"  # a link, a button or a menu
    DATA = "d"  # a cell, a list item, a definition or code, which is content however often it recurs


def wording_of(line: str) -> str:
    """A short line of several words, without its dates, numbers and addresses. Empty for any other line."""
    words = [word for word in line[: _MAX_WORDING_LENGTH + 1].split() if word.rstrip(":,.").isalpha()]
    return " ".join(words) if len(words) > 1 and len(line) <= _MAX_WORDING_LENGTH else ""


def margin_lines(lines: Sequence[str]) -> Sequence[str]:
    return lines if len(lines) <= 2 * MARGIN_LINES else [*lines[:MARGIN_LINES], *lines[-MARGIN_LINES:]]
