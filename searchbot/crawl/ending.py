"""The end of a run: deletions, what pages say of each other, the last deliveries and the summary."""

import time

import msgspec

from searchbot.crawl.options import Mode
from searchbot.crawl.plan import LAST_FULL_RUN
from searchbot.crawl.revisits import Continuity
from searchbot.crawl.run import Run
from searchbot.crawl.summary import Summary
from searchbot.indexing.guard.deletions import delete_excluded, mark_unreached
from searchbot.indexing.guard.evidence import Evidence
from searchbot.indexing.guard.screening import note_crawled_sites
from searchbot.indexing.reconcile import remember_generations
from searchbot.ledger.link_texts import gather_link_texts


async def finish(run: Run) -> None:
    ledger = run.ledger
    await run.delivery.stop()
    if run.complete and not run.has_failed:
        if not run.is_settled:  # or a worker that has since gone decided it
            _settle(run)
        if ledger.pages_changed and not run.plan.is_incremental:
            run.titles.learn()
            ledger.outbox.follow_pages()
            gather_link_texts(ledger.database)
            ledger.note_pages_compared()
    else:
        ledger.outbox.follow_pages()
        ledger.outbox.hold_collapsed()
    ledger.commit()
    if run.mode is not Mode.DRY_RUN:
        await run.delivery.drain()
        ledger.commit()
        if run.delivery.failure:
            run.report_error(run.delivery.failure)
        else:
            remember_generations(ledger, run.backend)
        await run.sinks.feed(ledger, run.report)


def sum_up(run: Run) -> Summary:
    summary = Summary(run)
    for shortfall in summary.shortfalls():
        run.report(shortfall)
    run.ledger.runs.end(run.id, run.exit_code, summary.headline, summary.counts)
    run.ledger.commit()
    return summary


def _settle(run: Run) -> None:
    ledger, plan = run.ledger, run.plan
    if not plan.is_incremental:
        mark_unreached(ledger, plan.full_run, rules_answered=not run.runaways)
        ledger.runs.mark_complete(run.id)
    scope = run.profile.admission.scope
    delete_excluded(ledger, scope, documents_before=plan.documents_before, allowed=run.allows_deletions)
    run.is_settled = True
    # The short ways of the next run would pass held pages by.
    rules_hold_for_all = not (run.runaways or ledger.suspects.any()) and (plan.same_rules or not plan.is_incremental)
    ledger.runs.set_fact(LAST_FULL_RUN, [run.id, plan.rules] if rules_hold_for_all else None)
    if run.mode is Mode.CRAWL:
        _continue(run, Continuity.read(ledger))
    ledger.commit()
    if run.mode is Mode.CRAWL and not plan.is_incremental:
        note_crawled_sites(ledger)


def _continue(run: Run, before: Continuity | None) -> None:
    plan, ledger = run.plan, run.ledger
    is_put_off = any(suspect.evidence == Evidence.PARTIAL_RUN for suspect in ledger.suspects.held())
    if run.options.urls:
        if before and (plan.same_profile or is_put_off):
            latest = run.id if plan.same_profile else before.run
            msgspec.structs.replace(before, run=latest, needs_whole_crawl=before.needs_whole_crawl or is_put_off).write(
                ledger
            )
        return
    Continuity(
        run=run.id,
        rules=run.rule_digests,
        full_run=plan.full_run,
        full_run_at=before.full_run_at if before and plan.is_incremental else time.time(),
        due_by=plan.due_by or plan.started_at,
        deleted=before.deleted + run.review.deleted if before and plan.due_by else 0,
        # Failed start URLs are not due again for a while, which is too long to leave an index empty.
        needs_whole_crawl=is_put_off or not ledger.outbox.count_by_index(delivered=False),
    ).write(ledger)
