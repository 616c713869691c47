"""After a complete run: which documents leave the index."""

from searchbot.crawl.canonicals import join_canonical_family
from searchbot.ledger import Ledger

CUT_OFF = "cut off: today's rules leave no way to it from the start URLs"

# Deletions are held when they pass both.
GUARD_SHARE = 0.1
GUARD_DOCUMENTS = 10


def settle(ledger: Ledger, run: int, *, documents_before: int, allowed: bool, rules_answered: bool) -> int:
    """Deletes the pages that there is evidence against. Returns how many documents are held back instead."""
    if rules_answered:
        ledger.pages.mark_excluded(run, CUT_OFF)
    for page in ledger.pages.with_canonical():
        join_canonical_family(ledger, page)
    doomed = ledger.pages.count_doomed_families()
    held = not allowed and doomed > GUARD_DOCUMENTS and doomed > GUARD_SHARE * documents_before
    ledger.pages.delete_leaving(spare_doomed=held)
    return doomed if held else 0
