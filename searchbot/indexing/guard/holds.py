"""What the guard holds, in words for the owner."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from searchbot.indexing.guard.answers import Effect, decode_answer
from searchbot.indexing.guard.evidence import Evidence
from searchbot.ledger import Ledger
from searchbot.ledger.suspects import Cause, Suspect

EXAMPLES = 3

REASONS = {
    Evidence.START_PAGE: "the site's start page has changed in the same way, which looks like an outage",
    Evidence.SILENCE: "the site's start page gave no answer when it was asked again, which looks like an outage",
    Evidence.LOGIN: "the site answers the same without the login, and no page shows that the login still works",
    Evidence.ALIKE: "different pages have turned into the same one, which looks like an error page",
    Evidence.REFUSAL: "an address in their folder that cannot exist is refused too, which looks like a firewall",
    Evidence.UNTITLED: "the page has lost its title with its text, which looks like a program's error message",
    Evidence.UNSTEADY: "the page was as before when it was asked for again, which looks like a passing fault",
    Evidence.MANY: "so many pages at once are seldom meant to go",
    Evidence.PARTIAL_RUN: "only a crawl of every page can tell whether the site is well",
}


class HeldPage(NamedTuple):
    """One page whose change is held."""

    url: str
    site: str
    cause: Cause
    evidence: Evidence
    effect: Effect
    detail: str


@dataclass
class Hold:
    """The pages that are held for one reason."""

    effects: Counter[Effect] = field(default_factory=Counter)
    sites: set[str] = field(default_factory=set)
    examples: list[HeldPage] = field(default_factory=list)

    @property
    def pages(self) -> int:
        return self.effects.total()


def held_page(ledger: Ledger, url_id: int) -> HeldPage | None:
    suspect = ledger.suspects.get(url_id)
    return _described(suspect) if suspect and suspect.evidence else None


def _described(suspect: Suspect) -> HeldPage:
    answer, cause, evidence = decode_answer(suspect.answer), Cause(suspect.cause), Evidence(suspect.evidence or "")
    return HeldPage(suspect.url, suspect.site, cause, evidence, answer.effect, answer.describe())


def held_pages(ledger: Ledger) -> Iterator[HeldPage]:
    yield from map(_described, ledger.suspects.held())
    for url, why in ledger.outbox.held():
        yield HeldPage(url, "", Cause.RULES, Evidence.MANY, Effect.DELETED, why)


def holds(ledger: Ledger) -> list[Hold]:
    """Largest first."""
    found = defaultdict[tuple[Cause, Evidence, str], Hold](Hold)
    for page in held_pages(ledger):
        # The limit on the number of pages also counts for all sites together.
        hold = found[page.cause, page.evidence, "" if page.evidence is Evidence.MANY else page.site]
        hold.effects[page.effect] += 1
        hold.sites.add(page.site)
        if len(hold.examples) < EXAMPLES:
            hold.examples.append(page)
    return sorted(found.values(), key=lambda hold: -hold.pages)
