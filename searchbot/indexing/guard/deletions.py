"""After a complete run: the pages that rules remove."""

from searchbot.indexing.guard.limits import is_many
from searchbot.ledger import Ledger
from searchbot.rules.reasons import Kind, Reason
from searchbot.rules.urls.scope import Scope

CUT_OFF = str(Reason(Kind.CUT_OFF, "today's rules leave no way to it from the start URLs"))


def mark_unreached(ledger: Ledger, full_run: int) -> None:
    """Marks the pages that a rule kept out of a full run, or that it found no path to."""
    # A start URL or list that has never been read may lead anywhere.
    blind = ledger.urls.has_unread_start(full_run)
    ledger.pages.mark_excluded(
        full_run, None if blind else CUT_OFF, unless_skipped_as=Kind.OTHER_SITE if blind else None
    )
    ledger.suspects.forget_unwanted(full_run)


def delete_excluded(ledger: Ledger, scope: Scope, *, documents_before: int, allowed: bool) -> None:
    """What the owner hides goes at once. The others go unless they are too many."""
    ledger.pages.delete_pending_as(Kind.HIDDEN)
    ledger.outbox.follow_pages()
    is_held = not allowed and _are_too_many(ledger, scope, documents_before)
    ledger.pages.delete_pending(spare_doomed=is_held)
    if is_held:
        ledger.outbox.hold_collapsed()


def _are_too_many(ledger: Ledger, scope: Scope, documents_before: int) -> bool:
    doomed = ledger.pages.doomed_by_site()
    if is_many(sum(count for count, _ in doomed.values()) + ledger.outbox.count_collapsed(), documents_before):
        return True
    documents = ledger.suspects.documents_by_site() if doomed else {}
    # A site that was taken out of the profile is meant to go whole.
    return any(url in scope and is_many(count, documents[site]) for site, (count, url) in doomed.items())
