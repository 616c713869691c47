"""Which URLs a run does not ask the site for. A page that is replayed still counts towards max_pages."""

from searchbot.crawl.order import Mode
from searchbot.crawl.run import Run
from searchbot.ledger.suspects import REPLAY
from searchbot.ledger.urls import Outcome, Visit
from searchbot.rules.roles import DOCUMENT_ROLES, LISTS, Role


def is_always_fetched(visit: Visit) -> bool:
    return visit.is_requested or visit.second_look or visit.role in LISTS


def is_answered_by_ledger(run: Run, visit: Visit) -> bool:
    if visit.due == REPLAY:
        return True
    is_suspect = run.asks_for_suspects and visit.role != Role.ROW and run.ledger.suspects.get(visit.id)
    if is_suspect and (run.mode is not Mode.CRAWL or not run.budget.is_spent):
        return False
    if run.mode is not Mode.CRAWL:
        return True
    if is_always_fetched(visit):
        return False
    resumes, due_by = run.plan.resumes, run.plan.due_by
    if due_by and not run.visit_times.is_due(visit, due_by):
        run.budget.spent += visit.outcome == Outcome.PAGE and visit.role in DOCUMENT_ROLES
        return True
    # Whatever could delete a document is asked again.
    if resumes and resumes <= visit.checked_run < run.id and visit.outcome == Outcome.PAGE and not visit.dropped:
        run.budget.spent += 1
        return True
    return run.budget.is_spent


def is_answered_by_sitemap(run: Run, visit: Visit) -> bool:
    """Not when its own time has come, or the user asked for it."""
    is_vouched_for = not (run.plan.due_by or visit.is_requested) and run.freshness.is_vouched_for(visit)
    run.budget.spent += is_vouched_for
    return is_vouched_for
