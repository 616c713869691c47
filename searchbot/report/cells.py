"""Crawled text as a CSV cell that no spreadsheet runs as a formula."""

import re

from searchbot.terminal import printable

_SIGN = "[=+@＝＋＠－-]"
# Where the list separator is a semicolon, Excel starts a cell after each one and each line break, whatever the quotes.
_BEFORE_FORMULA = re.compile(rf'\A(?=\s*{_SIGN})|[;\t\n](?="*{_SIGN})')


def inert(text: str) -> str:
    """With a ' before anything that could start a formula, and without control characters."""
    return _BEFORE_FORMULA.sub(r"\g<0>'", printable(text))
