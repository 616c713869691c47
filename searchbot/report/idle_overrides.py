"""Entries of overrides.yml that do nothing, or less than their owner expects."""

from collections.abc import Iterator

import msgspec

from searchbot.indexing.duplicates import indexed_duplicates
from searchbot.ledger import Ledger
from searchbot.ledger.urls import Outcome
from searchbot.profile.loader import Profile
from searchbot.rules.pages.categories import collect
from searchbot.rules.pages.overrides import Override
from searchbot.rules.patterns.pattern import Line

MATCHED_NOTHING = "matched nothing in the last crawl."


def find_idle_overrides(profile: Profile, ledger: Ledger, run: int) -> dict[Line, str]:
    overrides = profile.overrides
    idle = {entry.line: MATCHED_NOTHING for entry in overrides.entries}
    undone: dict[Line, str] = {}
    hidden: dict[str, Line] = {}
    for fate in ledger.findings.fates(run) if idle else ():
        if not (entries := overrides.matching(fate.url)):
            continue
        named = [entry.line for entry in entries if isinstance(entry.subject, str)]
        if not (fate.is_page or fate.kind == Outcome.FAILED):
            why = f"redirects to {fate.note}" if fate.kind == Outcome.REDIRECT else fate.fate
            idle |= {line: f"matched no page in the last crawl ({why})." for line in named if line in idle}
            continue
        override = overrides.of(fate.url)
        for entry in entries:
            if entry.line in override.lines:
                idle.pop(entry.line, None)
            elif entry.line in idle:
                idle[entry.line] = f"shadowed by {entries[0].line}: stronger entries set all that this one does."
        if override.get("hide"):
            if (line := override.settings["hide"].entry.line) in named:
                hidden[fate.url] = line
        elif named:
            warnings = undone_by_duplicates(ledger, fate.url, override)
            undone |= {line: warning for line, warning in warnings if line in named}
    for url, duplicate in indexed_duplicates(profile, ledger, hidden):
        undone[hidden[url]] = f"its duplicate {duplicate} is still indexed. To hide the text, hide that too."
    return idle | undone


def undone_by_duplicates(ledger: Ledger, url: str, override: Override) -> Iterator[tuple[Line, str]]:
    """Overrides without effect: a duplicate group's document is its representative's, with the categories of all."""
    record = ledger.urls.find(url)
    if (page := ledger.pages.get(record.id) if record else None) is None:
        return
    representative = ledger.pages.representative((page.index_name, page.duplicate_group)) or page
    for key, setting in override.settings.items():
        if representative != page and key != "hide":
            yield (
                setting.entry.line,
                f"the page is indexed as its duplicate {representative.url}. Name that URL instead.",
            )
    own = collect(override.replace_categories(iter(())))
    for others in ledger.pages.other_categories(page) if override.categories else ():
        theirs = msgspec.json.decode(others)
        for name, setting in override.categories.items():
            if extra := [value for value in theirs.get(name, ()) if value not in own.get(name, ())]:
                yield setting.entry.line, f"a duplicate of the page adds {name} = {extra[0]}. Name its URL too."
