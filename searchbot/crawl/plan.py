"""The beginning of a run: what is decided once, for all its workers."""

import time

import msgspec

from searchbot.backends.contract import Backend
from searchbot.crawl.freshness import note_rendering
from searchbot.crawl.links import FIRST, priority_of
from searchbot.crawl.options import Mode, RunOptions
from searchbot.crawl.revisits import FULL_RUN_SECONDS, Continuity
from searchbot.indexing.reconcile import rebuild_outdated, reconcile
from searchbot.indexing.relabel import all_but_labels
from searchbot.indexing.stored_secrets import mask_stored_secrets
from searchbot.ledger import Ledger
from searchbot.ledger.runs import REFRESH
from searchbot.profile.loader import Profile

EXPIRY_DAYS = 30  # of a URL that nothing links to, that gave no page and that has failed ever since

LAST_FULL_RUN = "last complete run and its rules"


class RunPlan(msgspec.Struct, frozen=True):
    run: int
    full_run: int  # the run that reached the URLs; a refresh builds on an earlier one
    earlier_full_run: int
    started_at: float
    resumes: int | None  # the first of the interrupted crawls before it
    due_by: float | None  # a URL whose next visit is later is not fetched
    rules: str | None  # that decide which pages there are; unknown if the user's pipelines have a say
    same_rules: bool  # as in the run before, which was complete
    digests_hold: bool  # no pipeline that has since been removed can have shaped a page
    same_profile: bool  # routes, categories and all
    documents_before: int

    @property
    def is_incremental(self) -> bool:
        return self.full_run != self.run


def begin_run(
    ledger: Ledger, backend: Backend, profile: Profile, options: RunOptions, digests: dict[str, str]
) -> RunPlan:
    continuity = Continuity.read(ledger)
    same_profile = bool(continuity and continuity.is_latest(ledger) and continuity.rules == digests)
    due_by = time.time() if options.only_due and continuity and not continuity.needs_whole_crawl else None
    is_incremental = bool(
        options.urls or (continuity and due_by and same_profile and _may_be_incremental(profile, continuity))
    )
    is_full_crawl = options.mode is Mode.CRAWL and not is_incremental
    resumes = ledger.runs.interrupted_since() if is_full_crawl else None
    while ledger.follow_other_workers():  # of an interrupted crawl
        ledger.commit()
    if is_full_crawl:
        ledger.urls.forget_dead_ends(ledger.runs.last_complete(), time.time() - EXPIRY_DAYS * 86400)
        note_rendering(ledger, profile)
    reconcile(ledger, backend, profile.admission)
    ledger.commit()
    if options.mode is not Mode.DRY_RUN:
        mask_stored_secrets(ledger, backend, profile)
        rebuild_outdated(ledger, backend)
    ledger.outbox.retry_rejected_and_held()
    if not is_incremental:
        ledger.suspects.forget_caused_by_rules()
    ledger.findings.take_baseline()
    earlier_full_run = ledger.runs.last_full_run()
    run = ledger.runs.begin(REFRESH if is_incremental else options.kind)
    rules = None if options.users_pipelines else all_but_labels(profile)
    last_run, last_rules = ledger.runs.fact(LAST_FULL_RUN) or (None, None)
    last_rules = last_rules if last_run == run - 1 else None
    plan = RunPlan(
        run=run,
        full_run=earlier_full_run if is_incremental else run,
        earlier_full_run=earlier_full_run,
        started_at=time.time(),
        resumes=resumes,
        due_by=due_by,
        rules=rules,
        same_rules=rules is not None and rules == last_rules,
        digests_hold=bool(options.users_pipelines or last_rules),
        same_profile=same_profile,
        documents_before=sum(ledger.outbox.count_by_index(delivered=True).values()),
    )
    ledger.commit()
    return plan


def _may_be_incremental(profile: Profile, continuity: Continuity) -> bool:
    """Lists, databases and a limit on pages decide about other URLs, which only a walk can work out."""
    return (
        not profile.options.max_pages
        and time.time() < continuity.full_run_at + FULL_RUN_SECONDS
        and all(priority_of(start.role) != FIRST for start in profile.admission.starts.values())
    )
