"""After a complete run: which documents leave the index."""

from searchbot.crawl.canonicals import join_canonical_family
from searchbot.ledger import Ledger
from searchbot.rules.admission import OTHER_SITE

CUT_OFF = "cut off: today's rules leave no way to it from the start URLs"

# Deletions are held when they pass both.
GUARD_SHARE = 0.1
GUARD_DOCUMENTS = 10


def settle(ledger: Ledger, run: int, *, documents_before: int, allowed: bool, rules_answered: bool) -> int:
    """Deletes the pages that there is evidence against. Returns how many documents are held back instead."""
    if rules_answered:
        # A start URL or list that has never been read may lead anywhere.
        blind = ledger.urls.has_unread_start(run)
        ledger.pages.mark_excluded(run, None if blind else CUT_OFF, unless_skipped_as=OTHER_SITE if blind else None)
    for page in ledger.pages.with_canonical():
        join_canonical_family(ledger, page)
    ledger.outbox.follow_pages()
    doomed = ledger.pages.count_doomed_families() + ledger.outbox.count_collapsed()
    held = not allowed and doomed > GUARD_DOCUMENTS and doomed > GUARD_SHARE * documents_before
    ledger.pages.delete_leaving(spare_doomed=held)
    if held:
        ledger.outbox.hold_collapsed()
    return doomed if held else 0
