"""Calendars and pagers that go on for ever: page after page under like URLs that says nothing new.

Each such step adds to the suspicion of the next like URL. A page with news of its own clears it, and so do
new documents that the series links to.
"""

import re
from datetime import UTC, datetime

ENDLESS_SERIES = "an endless calendar or pager"
MAX_SUSPICION = 1000
FIRST_SUSPECT_DEPTH = 6  # an endless series gets deep, and most pages are spared the comparison

_SAME_TEXT, _FAR_DATE, _OTHER_NUMBERS = 100, 50, 1
_NEW_WORDS_OF_A_CALENDAR = 3  # the names of this month and its neighbours
_YEARS_BACK, _YEARS_AHEAD = 10, 2
_FIRST_YEAR_OF_ARCHIVES = 1990

_NUMBER = re.compile(r"-?\d+")
_WORD = re.compile(r"\w+")
_YEAR = re.compile(
    r"(?<!\d)([12]\d{3})(?:[-/_.](?:0?[1-9]|1[0-2])|(?:0[1-9]|1[0-2])(?:[0-3]\d)?)(?!\d)|\b(?:y|yr|year)=(\d{4})(?!\d)",
    re.IGNORECASE,
)
_DATE = re.compile(
    r"(?<!\d)(?:19|20)\d\d(?:[-/_.]?\d\d?){1,2}(?!\d)|(?<!\d)1?\d{9}(?:000)?(?!\d)|\b(?:y|yr|year|m|month|d|day)=\d+",
    re.IGNORECASE,
)


def are_alike(url: str, other: str) -> bool:
    """They differ only in numbers, or both hold a date."""
    return differ_only_in_numbers(url, other) or bool(_year(url) and _year(other))


def differ_only_in_numbers(url: str, other: str) -> bool:
    return _NUMBER.sub("0", url) == _NUMBER.sub("0", other)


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


class SeenDocuments:
    """The pages of a series and those that they link to. A calendar's empty days differ too, but are no news."""

    def __init__(self) -> None:
        self._texts: set[int] = set()
        self._words: set[str] = set()
        self._undated_urls: set[str] = set()

    def add(self, url: str, text: str, series_url: str, depth: int) -> bool:
        """Returns whether it is a new document."""
        words, undated = {word for word in _WORD.findall(text) if not word.isdigit()}, _DATE.sub("", url)
        has_new_words = len(words - self._words) > _NEW_WORDS_OF_A_CALENDAR
        is_another = hash(text) not in self._texts and undated not in self._undated_urls
        self._texts.add(hash(text))
        self._words |= words
        self._undated_urls.add(undated)
        # A site can make up texts that differ in a number or a name, so those count only within bounds.
        year = _year(series_url)
        is_plausible = _FIRST_YEAR_OF_ARCHIVES <= year <= datetime.now(UTC).year if year else depth < MAX_SUSPICION
        return has_new_words or (is_another and is_plausible)


def _year(url: str) -> int | None:
    found = _YEAR.search(url.split("/", 3)[-1])
    return int(found[1] or found[2]) if found else None
