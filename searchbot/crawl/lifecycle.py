"""A run from its first URL to its last delivery."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec

from searchbot.crawl.edits import note_complete_run
from searchbot.crawl.frontier import Frontier
from searchbot.crawl.plan import RunPlan
from searchbot.crawl.problems import Problems
from searchbot.crawl.resources import Resources
from searchbot.crawl.revisits import Continuity
from searchbot.indexing.canonicals import rejoin_canonical_groups
from searchbot.indexing.delivery import Delivery
from searchbot.indexing.guard.deletions import delete_excluded, mark_unreached
from searchbot.indexing.guard.evidence import Evidence
from searchbot.indexing.guard.review import Review
from searchbot.indexing.guard.screening import note_crawled_sites
from searchbot.indexing.reconcile import remember_generations
from searchbot.indexing.relabel import relabel
from searchbot.indexing.templates.template import Templates
from searchbot.indexing.templates.update import TemplateUpdate
from searchbot.ledger.link_texts import gather_link_texts
from searchbot.rules.patterns.pattern import RunawayPatternError

if TYPE_CHECKING:
    from searchbot.indexing.embedding.stage import Embedding


class Milestones(msgspec.Struct):
    """What has happened in a run and cannot be undone. Workers tell each other of these."""

    allows_deletions: bool = False
    is_complete: bool = False  # every URL has been reached
    is_settled: bool = False  # the deletions have been decided

    def add(self, other: "Milestones") -> None:
        self.allows_deletions |= other.allows_deletions
        self.is_complete |= other.is_complete
        self.is_settled |= other.is_settled


@dataclass(frozen=True)
class Lifecycle:
    """The steps that one process takes for the whole run: `seed`, `advance` until it returns False, and `finish`."""

    plan: RunPlan
    resources: Resources
    problems: Problems
    frontier: Frontier
    review: Review
    delivery: Delivery
    templates: Templates
    milestones: Milestones
    embedding: "Embedding | None"

    def seed(self) -> None:
        plan, ledger = self.plan, self.resources.ledger
        ledger.urls.clear_due()
        if not plan.is_incremental:
            self.frontier.seed()
        elif plan.due_by:
            ledger.suspects.make_due(plan.full_run)
            self.frontier.seed_due(plan.due_by)
        else:
            self.frontier.end_list_phase()

    @property
    def may_only_relabel(self) -> bool:
        return self.plan.same_pages and not (self.plan.crawls or self.resources.options.has_feeds)

    async def relabel(self) -> None:
        """In place of `seed`, for an apply after an edit to routes or categories."""
        self.resources.ledger.urls.carry_over(self.plan.earlier_full_run, self.plan.run)
        self.frontier.end_list_phase()
        await relabel(self.resources.ledger, self.resources.profile, self.delivery)

    async def advance(self) -> bool:
        """Starts the next phase when the queue is empty. Returns False if there is none, and the run is over."""
        frontier, resumes = self.frontier, self.plan.resumes
        # New pages are reviewed first, so that their links are followed before any URL counts as an orphan.
        if frontier.end_list_phase() or await self._review(only_new_pages=True):
            return True
        if not self.plan.is_incremental and frontier.reach_orphans():
            return True
        first_time, self.milestones.is_complete = not self.milestones.is_complete, True
        if (first_time and resumes is not None and frontier.queue_second_look(resumes)) or await self._review():
            return True
        frontier.forget_unlinked_duplicates()
        return await self._update_templates()

    async def finish(self) -> None:
        ledger = self.resources.ledger
        await self.delivery.stop()
        if self.milestones.is_complete and not self.problems.has_failed:
            if not self.milestones.is_settled:  # an earlier leader of the workers may have done it
                self._settle()
            if ledger.pages_changed and not self.plan.is_incremental:
                self._compare_pages()
        else:
            ledger.outbox.follow_pages()
            ledger.outbox.hold_collapsed()
        ledger.note_changed_pages()
        if ledger.pages_changed and self.resources.profile.readers.columns_line:
            gather_link_texts(ledger.database)  # any run may restrict a row
        ledger.commit()
        if not self.resources.options.is_dry_run:
            await self._deliver()

    async def _review(self, *, only_new_pages: bool = False) -> bool:
        if self.milestones.allows_deletions:
            return await self.review.let_all_in(with_earlier_runs=self.resources.options.is_dry_run)
        return await self.review.decide(only_new_pages=only_new_pages)

    async def _update_templates(self) -> bool:
        """Returns whether it has queued pages. Only a run that has read all pages knows what they share."""
        if self.plan.is_incremental or self.problems.runaways:
            return False
        resources, options = self.resources, self.resources.options
        has_users_pipelines = bool(options.users_pipelines) and not options.is_dry_run
        update = TemplateUpdate(
            resources.ledger, resources.profile, self.templates, self.delivery, self.plan.run, has_users_pipelines
        )
        try:
            sites = await update.advance()
        except RunawayPatternError as error:
            self.problems.report_runaway(error)
            return False
        for site in sites:
            self.frontier.wake(site)
        return bool(sites)

    def _settle(self) -> None:
        """Deletes the pages that the rules now keep out, and notes what the next run may build on."""
        plan, ledger, profile = self.plan, self.resources.ledger, self.resources.profile
        if not plan.is_incremental:
            if not self.problems.runaways:
                mark_unreached(ledger, plan.full_run)
            ledger.runs.mark_complete(plan.run)
        ledger.note_changed_pages()
        if ledger.pages_changed or not plan.is_incremental:
            rejoin_canonical_groups(ledger)
        allowed = self.milestones.allows_deletions
        delete_excluded(ledger, profile.admission.scope, documents_before=plan.guard.documents, allowed=allowed)
        self.milestones.is_settled = True
        # Pages that are held or undecided have not been through today's rules, so the next run may skip none.
        has_gaps = self.problems.runaways or ledger.suspects.any() or (plan.is_incremental and not plan.same_pages)
        note_complete_run(ledger, plan.run, None if has_gaps else self.resources.digests)
        if plan.crawls:
            self._prepare_next_due_run()
        ledger.commit()
        if plan.crawls and not plan.is_incremental:
            note_crawled_sites(ledger)

    def _prepare_next_due_run(self) -> None:
        plan, ledger = self.plan, self.resources.ledger
        before = Continuity.read(ledger)
        has_deferred_deletions = any(suspect.evidence == Evidence.PARTIAL_RUN for suspect in ledger.suspects.held())
        if not self.resources.options.urls:
            Continuity(
                run=plan.run,
                rules=self.resources.digests.by_name,
                full_run=plan.full_run,
                full_run_at=before.full_run_at if before and plan.is_incremental else time.time(),
                due_by=plan.due_by or plan.started_at,
                deleted=before.deleted + self.review.deleted if before and plan.due_by else 0,
                # Failed start URLs are not due again for a while, which is too long to leave an index empty.
                needs_whole_crawl=has_deferred_deletions or not ledger.outbox.count_by_index(delivered=False),
            ).write(ledger)
        elif before:
            before.run = plan.run if plan.same_profile else before.run
            before.needs_whole_crawl |= has_deferred_deletions
            before.write(ledger)

    def _compare_pages(self) -> None:
        """Works out link texts, which depend on all pages."""
        ledger = self.resources.ledger
        ledger.outbox.follow_pages()
        gather_link_texts(ledger.database)
        ledger.note_pages_compared()

    async def _deliver(self) -> None:
        ledger = self.resources.ledger
        if not self.embedding:
            ledger.vectors.forget_all()
        await self.delivery.drain()
        ledger.commit()
        await self.resources.sinks.feed(ledger, self.problems.report)
        if self.embedding and not (self.problems.has_failed or self.delivery.failure):
            await self.embedding.run(self.delivery, self.problems.report)
        if self.delivery.failure:
            self.problems.report_error(self.delivery.failure)
        else:
            remember_generations(ledger, self.resources.backend)
