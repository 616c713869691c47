"""Some sites send a visitor without their cookie through a gate that sets it.

A run asks for each URL once, so a process that lacks the cookie, such as a worker that took the site over or a
refresh, would take every page for a redirect and delete it. It goes through the gate and asks again instead.
"""

from searchbot.crawl.run import Run
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.rules.patterns.pattern import RunawayPatternError
from searchbot.rules.urls.addresses import site_of
from searchbot.rules.urls.roles import DOCUMENT_ROLES


def may_be_cookie_redirect(run: Run, record: UrlRecord, target: str) -> bool:
    if record.role not in DOCUMENT_ROLES or site_of(target) != record.site or target == record.target:
        return False
    known = run.ledger.urls.find(target)
    if record.outcome == Outcome.PAGE or (
        record.outcome == Outcome.FAILED and not record.target
    ):  # it has a page to lose
        is_suspect = not (known and known.outcome and not known.target)
    else:  # a gate that is new to the run gets its own turn, and may send the crawler back
        is_suspect = bool(known and not record.redirects and (known.target if known.outcome else known.redirects))
    if not is_suspect:
        return False
    try:
        return not run.profile.admission.skip(target, record.depth, record.redirects + 1, record.role)
    except RunawayPatternError:
        return False
