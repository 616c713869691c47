"""Dates in one form."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


def timestamp(text: str) -> str | None:
    """An ISO 8601 or HTTP date in UTC. Other forms are ambiguous, and give none."""
    try:
        moment = datetime.fromisoformat(text) if text[:4].isdigit() else parsedate_to_datetime(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
