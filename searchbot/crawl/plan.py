"""The beginning of a run: what is decided once, for all its workers."""

import time

import msgspec

from searchbot.crawl.freshness import note_rendering
from searchbot.crawl.leads import FIRST, turn_of
from searchbot.crawl.order import Mode, Order
from searchbot.crawl.reconcile import rebuild_outdated, reconcile
from searchbot.crawl.relabel import all_but_labels
from searchbot.crawl.revisits import WALK_SECONDS, Continuity
from searchbot.crawl.stored_secrets import mask_stored_secrets
from searchbot.index.backend import Backend
from searchbot.ledger import Ledger
from searchbot.ledger.runs import REFRESH
from searchbot.profile.loader import Profile

EXPIRY_DAYS = 30  # of a URL that nothing links to, that gave no page and that has failed ever since

LAST_WALK = "last complete run and its rules"


class Plan(msgspec.Struct, frozen=True):
    run: int
    walk: int  # the run that reached the URLs; a refresh builds on an earlier one
    earlier_walk: int
    started_at: float
    resumes: int | None  # the first of the interrupted crawls before it
    due_by: float | None  # a URL whose next visit is later is not fetched
    rules: str | None  # that decide which pages there are; unknown if the user's pipelines have a say
    same_rules: bool  # as in the run before, which was complete
    stamps_hold: bool  # no pipeline that has since been removed can have shaped a page
    same_profile: bool  # routes, categories and all
    documents_before: int

    @property
    def is_refresh(self) -> bool:
        return self.walk != self.run


def begin_run(ledger: Ledger, backend: Backend, profile: Profile, order: Order, digests: dict[str, str]) -> Plan:
    continuity = Continuity.read(ledger)
    same_profile = bool(continuity and continuity.is_latest(ledger) and continuity.rules == digests)
    due_by = time.time() if order.only_due and continuity and not continuity.needs_whole_crawl else None
    is_refresh = bool(order.urls or (continuity and due_by and same_profile and _may_skip_walk(profile, continuity)))
    walks_the_web = order.mode is Mode.CRAWL and not is_refresh
    resumes = ledger.runs.interrupted_since() if walks_the_web else None
    while ledger.follow_other_workers():  # of an interrupted crawl
        ledger.commit()
    if walks_the_web:
        ledger.urls.forget_dead_ends(ledger.runs.last_complete(), time.time() - EXPIRY_DAYS * 86400)
        note_rendering(ledger, profile)
    reconcile(ledger, backend, profile.admission)
    ledger.commit()
    if order.mode is not Mode.DRY_RUN:
        mask_stored_secrets(ledger, backend, profile)
        rebuild_outdated(ledger, backend)
    ledger.outbox.retry_rejected_and_held()
    if not is_refresh:
        ledger.suspects.forget_caused_by_rules()
    ledger.findings.take_baseline()
    earlier_walk = ledger.runs.last_walk()
    run = ledger.runs.begin(REFRESH if is_refresh else order.kind)
    rules = None if order.users_pipelines else all_but_labels(profile)
    last_run, last_rules = ledger.runs.fact(LAST_WALK) or (None, None)
    last_rules = last_rules if last_run == run - 1 else None
    plan = Plan(
        run=run,
        walk=earlier_walk if is_refresh else run,
        earlier_walk=earlier_walk,
        started_at=time.time(),
        resumes=resumes,
        due_by=due_by,
        rules=rules,
        same_rules=rules is not None and rules == last_rules,
        stamps_hold=bool(order.users_pipelines or last_rules),
        same_profile=same_profile,
        documents_before=sum(ledger.outbox.count_by_index(delivered=True).values()),
    )
    ledger.commit()
    return plan


def _may_skip_walk(profile: Profile, continuity: Continuity) -> bool:
    """Lists, databases and a limit on pages decide about other URLs, which only a walk can work out."""
    return (
        not profile.options.max_pages
        and time.time() < continuity.walked_at + WALK_SECONDS
        and all(turn_of(start.role) != FIRST for start in profile.admission.starts.values())
    )
