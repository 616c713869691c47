"""The first and last lines of a page's text, where its site's template may stand."""

import re
from collections.abc import Sequence
from enum import StrEnum

MARGIN_LINES = 80  # at each end
PAGER_LABEL = re.compile(r"(?:^|, )\w+: ")  # as in "Next: Types, Up: Basics"


class LineKind(StrEnum):
    """What a line of text was in the markup. The letters are stored."""

    TEXT = "t"
    H1 = "h"
    LINKS = "l"  # a link, a button or a menu
    DATA = "d"  # a cell, a list item, a definition or code, which is content however often it recurs


def margin_lines(lines: Sequence[str]) -> Sequence[str]:
    return lines if len(lines) <= 2 * MARGIN_LINES else [*lines[:MARGIN_LINES], *lines[-MARGIN_LINES:]]
