"""How many pages may go or lose their text without the owner's word."""

MANY_DOCUMENTS = 10
MANY_SHARE = 0.1
FEWEST_OF_SMALL_SITE = 4
# Runs that ask for only some pages would let an outage in bit by bit. Together they may delete this share.
PARTIAL_RUNS_SHARE = 0.01


def is_many(harmed: int, documents: int) -> bool:
    """Of one site, or of the whole profile. It is the only limit for pages that a rule removes, which stay stored."""
    return harmed > MANY_DOCUMENTS and harmed > MANY_SHARE * documents


def is_too_many(harmed: int, documents: int) -> bool:
    return is_many(harmed, documents) or (harmed >= FEWEST_OF_SMALL_SITE and 2 * harmed > documents)


def allowance_of_partial_runs(documents: int) -> int:
    return max(MANY_DOCUMENTS, int(PARTIAL_RUNS_SHARE * documents))
