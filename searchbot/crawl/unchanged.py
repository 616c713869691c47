"""The short way for a page that answers 304 under an unedited profile: no pipelines, only its stored links."""

from searchbot.crawl.run import Run
from searchbot.indexing.documents import decode_extract
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.rules.patterns.pattern import RunawayPatternError


def confirm_unchanged(run: Run, record: UrlRecord, robots: str) -> bool:
    """Returns False if the pipelines might make anything else of the page than they did in the last walk."""
    was_indexed = (
        record.outcome == Outcome.PAGE and not record.dropped and record.checked_run >= run.plan.earlier_full_run
    )
    if not (was_indexed and run.plan.same_profile and run.skips_unaffected):
        return False
    stored = run.ledger.responses.of_staying_page(record.id)
    try:
        if not stored or stored.head.robots != robots:
            return False
        if run.frontier.follow(record, stored.head, decode_extract(stored.extract)).dropped:
            return False
    except RunawayPatternError:
        return False
    run.record(record, Outcome.PAGE)
    return True
