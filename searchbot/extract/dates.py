"""Dates in one form."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+\d(?:Z|[+-]\d\d:?\d\d)?")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)")
_DAY = r"\d\d?(?:\.|st|nd|rd|th|er)?"
_MONTH = r"[^\s\d,.]{3,20}\.?"
_WITH_MONTH_NAME = re.compile(rf"(?<!\w)(?:{_DAY} (?:de |of )?{_MONTH}|{_MONTH} {_DAY}),? (?:de )?\d{{4}}(?!\d)")


def timestamp(text: str) -> str | None:
    """An ISO 8601 or HTTP date in UTC. Other forms are ambiguous, and give none."""
    try:
        moment = datetime.fromisoformat(text) if text[:4].isdigit() else parsedate_to_datetime(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def written_date(text: str, language: str | None = None) -> str | None:
    """The date in a line such as "Last edited on 3 May 2024". One that can be read in two ways gives none."""
    if moment := timestamp(found[0] if (found := _ISO_TIME.search(text)) else text):
        return moment
    if found := _YEAR_FIRST.search(text):
        return _day(*map(int, found.groups()))
    if found := _YEAR_LAST.search(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        days = {_day(year, second, first), None if found[2] == "." else _day(year, first, second)} - {None}
        return days.pop() if len(days) == 1 else None
    return _with_month_name(found[0], language) if (found := _WITH_MONTH_NAME.search(text)) else None


def _day(year: int, month: int, day: int) -> str | None:
    return timestamp(f"{year:04}-{month:02}-{day:02}")


def _with_month_name(text: str, language: str | None) -> str | None:
    import dateparser  # type: ignore[import-untyped]  # slow to import
    from dateparser.data.languages_info import language_order  # type: ignore[import-untyped]

    languages = [language, "en"] if language and language in language_order else ["en"]
    moment = dateparser.parse(
        text, languages=languages, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    )
    return _day(moment.year, moment.month, moment.day) if moment else None
