"""The automatic numbers of lists and headings, such as "Article 4.2". A file holds only the rules for counting."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple

MAX_PATTERN_LENGTH = 100

_PLACEHOLDER = re.compile("%([1-9])")
_ROMAN_DIGITS = ("", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac")
_ROMAN_LETTERS = ("m--", "cdm", "xlc", "ivx")


class Level(NamedTuple):
    """How one level of a list is numbered."""

    pattern: str  # %1 stands for the number of the top level
    style: str  # how it writes one: 1, 01, a, A, i or I. Empty for a bullet.
    start: int = 1
    only_digits: bool = False  # also for the levels above, whatever their style


class Numbering:
    """Counts the items of a file's lists, in the order of reading."""

    def __init__(self) -> None:
        self._counts: defaultdict[Hashable, dict[int, int]] = defaultdict(dict)

    def restart(self, key: Hashable, depth: int, start: int) -> None:
        self._counts[key][depth] = start - 1

    def next_label(self, key: Hashable, levels: Mapping[int, Level], depth: int) -> str:
        """Lists with one key count together. The top level has depth 0."""
        if depth not in levels:
            return ""
        level, counts = levels[depth], self._counts[key]
        numbers = {above: counts.get(above, each.start) for above, each in levels.items() if above < depth}
        numbers[depth] = counts.get(depth, level.start - 1) + 1
        self._counts[key] = numbers

        def written(placeholder: re.Match[str]) -> str:
            if (place := int(placeholder[1]) - 1) not in numbers:
                return ""
            return _written(numbers[place], "1" if level.only_digits else levels[place].style)

        return _PLACEHOLDER.sub(written, level.pattern[:MAX_PATTERN_LENGTH]) if level.style else ""


def labelled(label: str, text: str) -> str:
    return f"{label} {text}" if label and text.strip() else text


def whole_number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,9}", text) else default


def _written(number: int, style: str) -> str:
    if style in ("a", "A") and 0 < number < 260:
        text = chr(ord("a") + (number - 1) % 26) * (1 + (number - 1) // 26)
    elif style in ("i", "I") and 0 < number < 4000:
        digits = zip(f"{number:04}", _ROMAN_LETTERS, strict=True)
        text = "".join(_ROMAN_DIGITS[int(digit)].translate(str.maketrans("abc", letters)) for digit, letters in digits)
    else:
        text = str(number).zfill(2 if style == "01" else 1) if style else ""
    return text.upper() if style.isupper() else text
