"""Cron expressions, in the machine's local time."""

import time
from datetime import UTC, datetime, timedelta, tzinfo

from cronsim import CronSim, CronSimError

_NAMES = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "midnight": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
    "annually": "0 0 1 1 *",
}


class _LocalZone(tzinfo):
    """The C library's zone with its clock changes. datetime itself only offers today's fixed offset."""

    def utcoffset(self, moment: datetime | None) -> timedelta | None:
        return moment.replace(tzinfo=None).astimezone().utcoffset() if moment else None

    def fromutc(self, moment: datetime) -> datetime:
        return datetime.fromtimestamp(moment.replace(tzinfo=UTC).timestamp()).replace(tzinfo=self)

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> None:
        return None


def parse_cron(text: str) -> str:
    expression = " ".join(text.lower().split())
    expression = _NAMES.get(expression.removeprefix("@"), expression)
    try:
        next_time(expression, time.time())
    except CronSimError as error:
        raise ValueError(f"this is not a cron expression ({str(error).lower()})") from None
    except StopIteration:
        raise ValueError("this time never comes") from None
    return expression


def next_time(expression: str, after: float) -> float:
    """As in Debian's cron, a fixed time that a clock change skips or repeats comes once."""
    times = (moment.timestamp() for moment in CronSim(expression, datetime.fromtimestamp(after, _LocalZone())))
    return next(moment for moment in times if moment > after)
