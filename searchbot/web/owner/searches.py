"""The owner's page of what visitors search for."""

from itertools import islice

from searchbot.ledger import Ledger
from searchbot.profile.loader import Profile
from searchbot.report.search_log import DAYS_KEPT
from searchbot.report.searches import search_sections

ROWS_SHOWN = 50


def read_searches(profile: Profile, _: Ledger) -> dict[str, object]:
    sections = search_sections(profile)
    return {
        "sections": [each._replace(rows=list(islice(each.rows, ROWS_SHOWN))) for each in sections],
        "days": DAYS_KEPT,
        "most_rows": ROWS_SHOWN,
    }
