"""Which URLs a run does not ask the site for. A page that is replayed still counts towards max_pages."""

from searchbot.crawl.options import Mode
from searchbot.crawl.run import Run
from searchbot.ledger.urls import Due, Outcome, UrlRecord
from searchbot.rules.urls.roles import DOCUMENT_ROLES, LISTS, Role


def is_always_fetched(record: UrlRecord) -> bool:
    return record.is_requested or record.second_look or record.role in LISTS


def is_answered_by_ledger(run: Run, record: UrlRecord) -> bool:
    if record.due == Due.REPLAY:
        return True
    is_suspect = run.asks_for_suspects and record.role != Role.ROW and run.ledger.suspects.get(record.id)
    if is_suspect and (run.mode is not Mode.CRAWL or not run.budget.is_spent):
        return False
    if run.mode is not Mode.CRAWL:
        return True
    if is_always_fetched(record):
        return False
    resumes, due_by = run.plan.resumes, run.plan.due_by
    if due_by and not run.visit_times.is_due(record, due_by):
        run.budget.spent += record.outcome == Outcome.PAGE and record.role in DOCUMENT_ROLES
        return True
    # Whatever could delete a document is asked again.
    if resumes and resumes <= record.checked_run < run.id and record.outcome == Outcome.PAGE and not record.dropped:
        run.budget.spent += 1
        return True
    return run.budget.is_spent


def is_answered_by_sitemap(run: Run, record: UrlRecord) -> bool:
    """Not when its own time has come, or the user asked for it."""
    is_vouched_for = not (run.plan.due_by or record.is_requested) and run.freshness.is_vouched_for(record)
    run.budget.spent += is_vouched_for
    return is_vouched_for
