"""The parts of a report, read from the ledger."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from searchbot.indexing.canonicals import judge_canonical
from searchbot.indexing.documents import decode_extract, extract_digest, text_rules_for
from searchbot.indexing.guard.holds import held_pages
from searchbot.ledger import Ledger
from searchbot.ledger.urls import Outcome
from searchbot.profile.loader import Profile
from searchbot.rules.reasons import Kind
from searchbot.rules.urls.roles import Role
from searchbot.terminal import counted

RECENT_RUNS = 10
MAX_LINKING_PAGES = 1000


class Row(NamedTuple):
    """One line of a report."""

    subject: str
    detail: str = ""
    linked_from: Sequence[str] = ()


class Section(NamedTuple):
    """One table of a report."""

    name: str
    title: str
    rows: Iterable[Row]
    subject: str = "url"


def build_sections(profile: Profile, ledger: Ledger) -> list[Section]:
    run = ledger.runs.last_complete()
    findings = ledger.findings
    own_sections = (
        Kind.INDEXED,
        Kind.DUPLICATE,
        Kind.HELD,
        Kind.TRAP,
        Outcome.BROKEN,
        Outcome.FAILED,
        Outcome.REDIRECT,
    )
    unlinked = dict(ledger.urls.indexed_without_link(run))
    linking_pages, untitled, text_warnings = _read_pages(profile, ledger, run, unlinked)
    unlinked_rows = (Row(url, "only a sitemap or feed lists it" if listed else "") for url, listed in unlinked.items())

    def of_kind(kind: str) -> Iterator[Row]:
        for fate in findings.fates(run, kind):
            detail = f"to {fate.note}" if kind == Outcome.REDIRECT else fate.fate.removeprefix(f"{kind}: ")
            yield Row(fate.url, detail, linking_pages.get(fate.url, ()))

    skip_tallies = [tally for tally in findings.tallies(run) if tally.kind not in own_sections]
    skipped = (Row(fate.url, fate.fate) for fate in findings.fates(run) if fate.kind not in own_sections)
    undelivered = (Row(url, f"{index}: {error or 'not sent yet'}") for url, index, error in ledger.outbox.undelivered())
    return [
        Section("crawls", "Recent crawls", _recent_runs(ledger), "started"),
        Section("broken_links", "Broken links", of_kind(Outcome.BROKEN)),
        Section("failed", "Failed pages", of_kind(Outcome.FAILED)),
        Section("held_deletions", "Held changes", (Row(page.url, page.detail) for page in held_pages(ledger))),
        Section("undelivered", "Undelivered changes", undelivered),
        Section("redirects", "Redirects", of_kind(Outcome.REDIRECT)),
        Section("duplicates", "Duplicates", (Row(url, f"indexed as {kept}") for url, kept in findings.duplicates())),
        Section("ignored_canonicals", "Ignored canonical links", _ignored_canonicals(ledger)),
        Section("unlinked", "Pages that nothing links to", unlinked_rows),
        Section("untitled", "Untitled pages", untitled),
        Section("text_warnings", "Text warnings", text_warnings),
        Section("traps", "Traps", of_kind(Kind.TRAP)),
        Section(
            "skip_reasons",
            "Reasons for skipping",
            (Row(t.fate, counted(t.urls, "URL")) for t in skip_tallies),
            "reason",
        ),
        Section("skipped", "Skipped URLs", skipped),
    ]


def _read_pages(
    profile: Profile, ledger: Ledger, run: int, unlinked: dict[str, bool]
) -> tuple[dict[str, list[str]], list[Row], list[Row]]:
    """One pass over the stored pages: who links to a bad URL, which have no title, and whose text is suspect.

    Takes out of `unlinked` the pages that another one links to.
    """
    kinds = (Outcome.BROKEN, Outcome.FAILED, Kind.TRAP)
    linking: dict[str, list[str]] = {fate.url: [] for kind in kinds for fate in ledger.findings.fates(run, kind)}
    redirects = {fate.url: fate.note or "" for fate in ledger.findings.fates(run, Outcome.REDIRECT)}
    untitled, warnings = [], []
    for url, role, stored in ledger.responses.of_run(run):
        page = decode_extract(stored.extract)
        targets = {_final_target(link, redirects) for link in page.links}
        for target in unlinked.keys() & targets.union(page.unfollowed or ()) - {url} if role != Role.SITEMAP else ():
            del unlinked[target]
        for target in linking.keys() & targets:
            if len(linking[target]) < MAX_LINKING_PAGES:
                linking[target].append(url)
        if page.untitled and not profile.overrides.of(url).get("title"):
            untitled.append(Row(url))
        if page.cut:
            warnings.append(Row(url, f"only the first {len(page.content):,} characters are indexed"))
        rules = text_rules_for(profile, url, role)
        if page.unclosed_regions and stored.input_digest == extract_digest(stored.head, rules, role):
            lines = (rules.regions[position].line for position in page.unclosed_regions)
            warnings += [Row(url, f"the region of {line} never ends, and runs to the page's end") for line in lines]
    return linking, untitled, warnings


def _final_target(url: str, redirects: dict[str, str]) -> str:
    passed = set()
    while url in redirects and url not in passed:
        passed.add(url)
        url = redirects[url]
    return url


def _recent_runs(ledger: Ledger) -> Iterator[Row]:
    for run in ledger.runs.recent(RECENT_RUNS):
        ending = f"exit {run.exit_code}: {run.result}" if run.finished_at else "killed, or still running"
        yield Row(run.started_at, f"{run.kind}, {ending}")


def _ignored_canonicals(ledger: Ledger) -> Iterator[Row]:
    for page in ledger.pages.with_canonical():
        if isinstance(verdict := judge_canonical(ledger, page), str):
            yield Row(page.url, f"names {page.canonical} as canonical, but {verdict}")
