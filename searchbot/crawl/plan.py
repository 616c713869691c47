"""The beginning of a run: what is decided once, for all its workers."""

import time

import msgspec

from searchbot.backends.contract import Backend
from searchbot.crawl.edits import RuleDigests, compare_with_last_run
from searchbot.crawl.freshness import note_rendering
from searchbot.crawl.links import Priority, priority_of
from searchbot.crawl.options import RunOptions
from searchbot.crawl.revisits import FULL_RUN_SECONDS, Continuity
from searchbot.indexing.guard.limits import allowance_of_partial_runs
from searchbot.indexing.guard.review import Terms
from searchbot.indexing.readers import update_readers
from searchbot.indexing.reconcile import rebuild_outdated, reconcile
from searchbot.indexing.stored_secrets import mask_stored_secrets
from searchbot.ledger import Ledger
from searchbot.ledger.runs import REFRESH
from searchbot.profile.loader import Profile

EXPIRY_DAYS = 30  # of a URL that nothing links to, that gave no page and that has failed ever since


class RunPlan(msgspec.Struct, frozen=True):
    """What a run will do. A full run follows all links from the start URLs; an incremental one builds on the last."""

    run: int  # the run's id in the ledger
    full_run: int  # this one, unless it is incremental
    earlier_full_run: int  # the last one before this run
    started_at: float
    crawls: bool
    resumes: int | None  # the first of the interrupted crawls before it
    due_by: float | None  # a URL whose next visit is later is not fetched
    asks_for_held_pages: bool
    same_pages: bool  # no edit since the last complete run bears on which pages there are, or on their text
    same_profile: bool  # no edit at all since the last crawl
    skips_unaffected: bool  # a page whose input is the same as before stays out of the later pipelines
    guard: Terms

    @property
    def is_incremental(self) -> bool:
        return self.full_run != self.run

    @property
    def skips_unchanged(self) -> bool:
        """Whether a page that answers 304 stays out of all pipelines."""
        return self.same_profile and self.skips_unaffected


def plan_run(ledger: Ledger, backend: Backend, profile: Profile, options: RunOptions, digests: RuleDigests) -> RunPlan:
    continuity = Continuity.read(ledger)
    same_profile = bool(continuity and continuity.is_latest(ledger) and continuity.rules == digests.by_name)
    due_by = time.time() if options.only_due and continuity and not continuity.needs_whole_crawl else None
    may_be_incremental = continuity and due_by and same_profile and _may_be_incremental(profile, continuity)
    is_incremental = bool(options.urls or may_be_incremental)
    is_full_crawl = options.crawls and not is_incremental
    resumes = ledger.runs.interrupted_since() if is_full_crawl else None

    while ledger.follow_other_workers():  # of an interrupted crawl
        ledger.commit()
    if is_full_crawl:
        ledger.urls.forget_dead_ends(ledger.runs.last_complete(), time.time() - EXPIRY_DAYS * 86400)
        note_rendering(ledger, digests.rendering)
    _prepare_index(ledger, backend, profile, options)
    if not is_incremental:
        ledger.suspects.forget_caused_by_rules()

    earlier_full_run = ledger.runs.last_full_run()
    option = "--url" if options.urls else "--due" if due_by else None
    run = ledger.runs.begin(REFRESH if is_incremental else options.kind, option)
    same_pages, same_pipelines = compare_with_last_run(ledger, run, digests)
    documents = sum(ledger.outbox.count_by_index(delivered=True).values())
    allowance = _allowance(options, documents, continuity if due_by else None)
    plan = RunPlan(
        run=run,
        full_run=earlier_full_run if is_incremental else run,
        earlier_full_run=earlier_full_run,
        started_at=time.time(),
        crawls=options.crawls,
        resumes=resumes,
        due_by=due_by,
        asks_for_held_pages=options.fetches and ledger.suspects.any(),
        same_pages=same_pages,
        same_profile=same_profile,
        # A crawl gives the user's pipelines and feeds every page.
        skips_unaffected=(same_pages and not options.has_feeds) if options.crawls else same_pipelines,
        guard=Terms(run, documents, is_partial=bool(options.urls or due_by), allowance=allowance),
    )
    ledger.commit()
    return plan


def _prepare_index(ledger: Ledger, backend: Backend, profile: Profile, options: RunOptions) -> None:
    reconcile(ledger, backend, profile.admission)
    ledger.commit()
    if not options.is_dry_run:
        mask_stored_secrets(ledger, backend, profile)
        rebuild_outdated(ledger, backend)
    ledger.outbox.retry_rejected_and_held()
    ledger.findings.take_baseline()
    update_readers(ledger, profile, is_dry_run=options.is_dry_run)


def _allowance(options: RunOptions, documents: int, continued: Continuity | None) -> int | None:
    """How many documents a run with --url or --due may delete. None for other runs.

    The deletions of successive runs with --due add up, until a crawl has asked for every page.
    """
    if options.urls:
        return max(allowance_of_partial_runs(documents), len(options.urls))
    return allowance_of_partial_runs(documents) - continued.deleted if continued else None


def _may_be_incremental(profile: Profile, continuity: Continuity) -> bool:
    """Lists, databases and a limit on pages decide about other URLs, which only a full run can work out."""
    return (
        not profile.options.max_pages
        and time.time() < continuity.full_run_at + FULL_RUN_SECONDS
        and all(priority_of(start.role) != Priority.LISTS for start in profile.admission.starts.values())
    )
