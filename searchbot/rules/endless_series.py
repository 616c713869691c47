"""Calendars and pagers that go on for ever: page after page under like URLs that says nothing new.

Each such step adds to the suspicion of the next like URL. A page with news of its own clears it.
"""

import re
from datetime import UTC, datetime

MAX_SUSPICION = 1000
FIRST_SUSPECT_DEPTH = 6  # an endless series gets deep, and most pages are spared the comparison

_SAME_TEXT, _FAR_DATE, _OTHER_NUMBERS = 100, 50, 1
_NEW_WORDS_OF_A_CALENDAR = 3  # the names of this month and its neighbours
_YEARS_BACK, _YEARS_AHEAD = 10, 2

_NUMBER = re.compile(r"-?\d+")
_WORD = re.compile(r"\w+")
_YEAR = re.compile(
    r"(?<!\d)([12]\d{3})(?:[-/_.](?:0?[1-9]|1[0-2])|(?:0[1-9]|1[0-2])(?:[0-3]\d)?)(?!\d)|\b(?:y|yr|year)=(\d{4})(?!\d)",
    re.IGNORECASE,
)


def are_alike(url: str, other: str) -> bool:
    """They differ only in numbers, or both hold a date."""
    return _NUMBER.sub("0", url) == _NUMBER.sub("0", other) or bool(_year(url) and _year(other))


def suspicion_of_step(url: str, text: str, earlier_text: str) -> int:
    """0 if the page has something to say that the one before it did not."""
    if text == earlier_text:
        return _SAME_TEXT
    if abs(len(text) - len(earlier_text)) > 200:
        return 0
    new_words = set(_WORD.findall(text)).difference(_WORD.findall(earlier_text))
    if sum(not word.isdigit() for word in new_words) > _NEW_WORDS_OF_A_CALENDAR:
        return 0
    year, now = _year(url), datetime.now(UTC).year
    return _FAR_DATE if year and not now - _YEARS_BACK <= year <= now + _YEARS_AHEAD else _OTHER_NUMBERS


def _year(url: str) -> int | None:
    found = _YEAR.search(url.split("/", 3)[-1])
    return int(found[1] or found[2]) if found else None
