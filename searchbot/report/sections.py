"""The parts of a report, read from the ledger."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from searchbot.crawl.explosions import find_explosion
from searchbot.indexing.canonicals import judge_canonical
from searchbot.indexing.documents import decode_extract, extract_digest, text_rules_for
from searchbot.indexing.guard.holds import held_pages
from searchbot.ledger import Ledger
from searchbot.ledger.history import PastChange
from searchbot.ledger.runs import PastRun
from searchbot.ledger.urls import Outcome
from searchbot.profile.loader import Profile
from searchbot.report.history import KINDS, changes_of, ending_of
from searchbot.report.linking_pages import LinkingPages, Referrers
from searchbot.rules.reasons import Kind
from searchbot.rules.urls.roles import Role
from searchbot.terminal import counted

RECENT_RUNS = 10  # of each kind


class Row(NamedTuple):
    """One line of a report."""

    subject: str
    detail: str = ""
    linked_from: Referrers | None = None
    changes: "RunChanges | None" = None
    lines_to_add: Mapping[str, str] = {}  # by the profile's file


class RunChanges(NamedTuple):
    """The pages that a run changed."""

    run: int
    total: int  # the ledger may keep fewer
    pages: Iterable[PastChange]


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
            referrers = linking_pages.of(fate.url)
            if referrers.total or kind != Outcome.BROKEN or _is_wanted_without_link(ledger, fate.url):
                yield Row(fate.url, detail, referrers)

    skip_tallies = [tally for tally in findings.tallies(run) if tally.kind not in own_sections]
    skipped = (Row(fate.url, fate.fate) for fate in findings.fates(run) if fate.kind not in own_sections)
    undelivered = (Row(url, f"{index}: {error or 'not sent yet'}") for url, index, error in ledger.outbox.undelivered())
    return [
        runs_section(ledger, ledger.runs.notable(RECENT_RUNS)),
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
        Section("traps", "Traps", chain(_explosions(ledger), of_kind(Kind.TRAP))),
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
) -> tuple[LinkingPages, list[Row], list[Row]]:
    """One pass over the stored pages: who links to a bad URL, which have no title, and whose text is suspect.

    Takes out of `unlinked` the pages that another one links to.
    """
    kinds = (Outcome.BROKEN, Outcome.FAILED, Kind.TRAP)
    redirects = {fate.url: fate.note or "" for fate in ledger.findings.fates(run, Outcome.REDIRECT)}
    linking = LinkingPages(ledger, (fate.url for kind in kinds for fate in ledger.findings.fates(run, kind)), redirects)
    identify = profile.admission.identify if profile.admission.case_insensitive else str
    untitled, warnings = [], []
    for url, role, stored in ledger.responses.of_run(run):
        page = decode_extract(stored.extract)
        targets = linking.add_page(url, {link: identify(link) for link in page.links})
        for target in unlinked.keys() & targets.union(page.unfollowed or ()) - {url} if role != Role.SITEMAP else ():
            del unlinked[target]
        if page.untitled and not profile.overrides.of(url).get("title"):
            untitled.append(Row(url))
        if page.cut:
            warnings.append(Row(url, f"only the first {len(page.content):,} characters are indexed"))
        warnings += [Row(url, f"read in part: {cause}") for cause in page.unread]
        rules = text_rules_for(profile, url, role)
        if page.unclosed_regions and stored.input_digest == extract_digest(stored.head, rules, role):
            lines = (rules.regions[position].line for position in page.unclosed_regions)
            warnings += [Row(url, f"the region of {line} never ends, and runs to the page's end") for line in lines]
    return linking, untitled, warnings


def _is_wanted_without_link(ledger: Ledger, url: str) -> bool:
    """Such as a start URL or a sitemap. Any other broken URL was mended when the last link to it went."""
    record = ledger.urls.find(url)
    return bool(record and not record.orphan and (record.depth == 0 or record.role == Role.SITEMAP))


def _explosions(ledger: Ledger) -> Iterator[Row]:
    if explosion := find_explosion(ledger):
        yield Row(explosion.shape, f"{explosion.percent}% of the URLs that wait are like this. {explosion.advice}")


def runs_section(ledger: Ledger, runs: Iterable[PastRun]) -> Section:
    return Section("crawls", "Recent crawls", (_run_row(ledger, run) for run in runs), "started")


def _run_row(ledger: Ledger, run: PastRun) -> Row:
    ending = ending_of(ledger, run)
    state = f"exit {run.exit_code}" if run.finished_at else ending.state
    detail = f"{run.name}, {state}" + (f": {run.result}" if run.result else "")
    changes = RunChanges(run.id, sum(run.counts.get(kind, 0) for kind in KINDS), changes_of(ledger, run))
    return Row(run.started_at, f"{detail}. {' '.join(ending.causes)}" if ending.causes else detail, changes=changes)


def _ignored_canonicals(ledger: Ledger) -> Iterator[Row]:
    for page in ledger.pages.with_canonical():
        if isinstance(verdict := judge_canonical(ledger, page), str):
            yield Row(page.url, f"names {page.canonical} as canonical, but {verdict}")
