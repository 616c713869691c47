"""Read `2024`, `2024-01..2024-06`, `>=2024-03-01` and the like. A year or month stands for all of it, in UTC."""

import re
from datetime import UTC, datetime, timedelta

from searchbot.errors import QueryError
from searchbot.search.query.tree import Period

DATE_FIELDS = ("date", "published", "modified")
PERIOD_NAMES = (*DATE_FIELDS, "after", "before")

_DATE = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?")
_RANGE = re.compile(r"\[?\s*(.*?)(?:\.\.|\s+TO\s+)(.*?)\s*\]?", re.IGNORECASE)


def parse_period(name: str, value: str) -> Period:
    written = {"after": ">=", "before": "<"}.get(name, "") + value
    try:
        start, end = _bounds(written)
    except (ValueError, OverflowError):
        example = f"{name}:2024-03-31" + (f", {name}:2023..2024-06 or {name}:>=2024" if name in DATE_FIELDS else "")
        raise QueryError(f"{name}:{value} names no date. Write year, month and day, as in {example}.") from None
    if start and end and start >= end:
        raise QueryError(f"{name}:{value} ends before it begins. Put the earlier date first.")
    return Period(name if name in DATE_FIELDS else "date", start, end)


def _bounds(written: str) -> tuple[datetime | None, datetime | None]:
    if between := _RANGE.fullmatch(written):
        first, last = (None if side in ("", "*") else _span(side) for side in between.groups())
        return first[0] if first else None, last[1] if last else None
    date = written.lstrip("<>=")
    start, end = _span(date)
    bounds = {"": (start, end), ">": (end, None), ">=": (start, None), "<": (None, start), "<=": (None, end)}
    if (sign := written.removesuffix(date)) not in bounds:
        raise ValueError(sign)
    return bounds[sign]


def _span(date: str) -> tuple[datetime, datetime]:
    if not (parts := _DATE.fullmatch(date)):
        raise ValueError(date)
    year, month, day = parts.groups()
    start = datetime(int(year), int(month or 1), int(day or 1), tzinfo=UTC)
    if day:
        return start, start + timedelta(days=1)
    return start, (start + timedelta(days=31 if month else 366)).replace(day=1)
