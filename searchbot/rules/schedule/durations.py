"""Lengths of time, as people type them."""

import re

_DAY = 24 * 3600
_LONGEST = 3650 * _DAY
_UNITS = {
    name: seconds
    for seconds, names in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        _DAY: "d day days",
        7 * _DAY: "w wk wks week weeks",
        30 * _DAY: "mo month months",
        365 * _DAY: "y yr yrs year years",
    }.items()
    for name in names.split()
}
_PART = re.compile(r"(\d++(?:\.\d++)?|\.\d++)\s*+([a-z]++)\s*+")


def parse_duration(written: object) -> float:
    """In seconds. A bare number is refused, since it might mean minutes or days."""
    text = str(written).strip().lower()
    if not re.fullmatch(f"(?:{_PART.pattern})++", text) or any(unit not in _UNITS for _, unit in _PART.findall(text)):
        raise ValueError("this is not a length of time. Write a number and a unit, as in 90s, 10 min, 1h or 2 days")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in _PART.findall(text))
    if not 0 < seconds <= _LONGEST:
        raise ValueError("write a length of time above zero and of up to 10 years")
    return seconds
