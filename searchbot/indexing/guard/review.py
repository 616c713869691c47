"""When nothing is left to fetch: which of the waiting answers are let in, and which are held."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from searchbot.indexing.guard.answers import SOFT_404, Answer, decode_answer
from searchbot.indexing.guard.evidence import FEWEST_ALIKE, Evidence, Finding, SiteJudge
from searchbot.indexing.guard.groups import Group, Member, group_suspects
from searchbot.indexing.guard.limits import is_too_many
from searchbot.indexing.guard.probes import Prober, SiteProbes, needless_login_fact
from searchbot.indexing.guard.screening import is_on_web
from searchbot.ledger import Ledger
from searchbot.ledger.suspects import Cause
from searchbot.ledger.urls import Outcome, UrlRecord
from searchbot.profile.loader import Profile
from searchbot.rules.urls.addresses import origin_of

MAX_ACCEPTED_ANSWERS = 20  # of one site


class Terms(NamedTuple):
    """What a review must know of its run."""

    run: int
    documents: int  # before it
    is_partial: bool  # it asks the site for only some pages
    allowance: int | None  # of deletions, in a partial run


@dataclass
class _Case:
    site: str
    group: Group
    finding: Finding = field(default_factory=Finding)

    @property
    def harm(self) -> int:
        """Documents whose text would go, unless the group is held for another reason."""
        if self.finding.evidence:
            return 0
        pages = self.group.pages if self.finding.is_ordinary and self.group.example.sketch else 0
        return max(0 if self.group.is_rewrite else len(self.group.harmed()), pages)

    @property
    def is_harmful(self) -> bool:
        """Also if a duplicate has the text: during a hold, that duplicate must not take the page's place."""
        return bool(self.harm) or any(one.waits and not one.is_move for one in self.group.members)

    def hold(self, evidence: Evidence) -> None:
        if self.is_harmful and not self.finding.evidence:
            self.finding = Finding(evidence)


class Review:
    """Decides on the suspects of one run, in as many rounds as the pages that it lets in lead to new ones."""

    def __init__(
        self,
        ledger: Ledger,
        profile: Profile,
        terms: Terms,
        prober: Prober,
        note_answer: Callable[[UrlRecord, Outcome, str | None], None],
        wake: Callable[[str], None],
    ) -> None:
        """`note_answer` stores an answer as the URL's own. `wake` says that a site has URLs due."""
        self.deleted = 0
        self._ledger = ledger
        self._profile = profile
        self._terms = terms
        self._prober = prober
        self._note_answer = note_answer
        self._wake = wake
        self._probes: dict[str, SiteProbes] = {}

    async def let_all_in(self, *, with_earlier_runs: bool = False) -> bool:
        """On the owner's word. Only a dry run takes answers that it has not asked for. Returns whether any came in."""
        ledger, run = self._ledger, self._terms.run
        sites = {one.site for one in ledger.suspects.held()} if with_earlier_runs else set()
        sites.update(ledger.suspects.undecided_sites(run))
        for site in () if with_earlier_runs else sites:
            await self._accept(site, group_suspects(ledger, site, run, {}))
        if sites and not self._prober.is_running:
            return False
        for site in sites:
            for suspect in ledger.suspects.of_site(site):
                if with_earlier_runs or (suspect.run == run and suspect.evidence is None):
                    self._let_in(suspect.url_id)
        return bool(sites)

    async def decide(self, *, only_new_pages: bool = False) -> bool:
        """One round. Returns whether it has changed anything."""
        ledger, run = self._ledger, self._terms.run
        sites = ledger.suspects.undecided_sites(run)
        if only_new_pages:
            sites = [site for site in sites if self._has_only_new_pages(site)]
        if not sites:
            return False
        cases = await self._judge(sites)
        if not self._prober.is_running:  # so its last questions had no answers
            return False
        undecided = [(case, member) for case in cases for member in case.group.members if member.is_undecided]
        # New and rewritten pages go first: they may have the text of those that went, or lead to pages that have.
        first = [(case, member) for case, member in undecided if not (case.finding.evidence or member.waits)]
        for case, member in first or undecided:
            self._carry_out(case, member)
        return True

    def _has_only_new_pages(self, site: str) -> bool:
        return all(decode_answer(one.answer).before is None for one in self._ledger.suspects.of_site(site))

    async def _judge(self, sites: Iterable[str]) -> list[_Case]:
        ledger, terms = self._ledger, self._terms
        sole_copies, documents = ledger.suspects.sole_copies(), ledger.suspects.documents_by_site()
        cases: list[_Case] = []
        for site in sites:
            own = [_Case(site, group) for group in group_suspects(ledger, site, terms.run, sole_copies)]
            await self._judge_site(site, own, documents.get(site, 0))
            cases += own
        _hold_if_too_many(cases, terms.documents)
        harm = sum(case.harm for case in cases if case.group.cause == Cause.SITE)
        for case in cases:
            is_over = terms.allowance is not None and self.deleted + harm > terms.allowance
            if case.group.cause == Cause.SITE and (is_over or case.finding.may_reach_further):
                case.hold(Evidence.PARTIAL_RUN)
        return cases

    async def _judge_site(self, site: str, cases: list[_Case], documents: int) -> None:
        probes, is_partial = self._probes_of(site), self._terms.is_partial
        judge = SiteJudge(self._ledger, probes, self._accepted(site), documents=documents, is_partial=is_partial)
        by_site = [case for case in cases if case.group.cause == Cause.SITE]
        for case in by_site:
            record = self._ledger.urls.get(case.group.url_id)
            if not case.group.is_undecided and case.group.evidence not in (None, Evidence.MANY, Evidence.PARTIAL_RUN):
                case.finding = Finding(Evidence(case.group.evidence or ""))
            elif case.group.is_undecided and record and is_on_web(record) and not case.finding.evidence:
                case.finding = await judge.judge(case.group)
                if (evidence := case.finding.evidence) and evidence.is_about_whole_site:
                    for other in by_site:
                        other.hold(evidence)
        _hold_if_too_many(cases, documents)

    def _probes_of(self, site: str) -> SiteProbes:
        if site not in self._probes:
            self._probes[site] = SiteProbes(self._ledger, self._profile, site, self._prober)
        return self._probes[site]

    def _carry_out(self, case: _Case, member: Member) -> None:
        if evidence := case.finding.evidence:
            self._ledger.suspects.hold(member.url_id, evidence)
            if case.group.cause == Cause.SITE and not member.is_new:
                self._replay(member.url_id, case.site)  # for its links, and for edits to the rules
        else:
            is_loss = member.harms and not (member.is_move or case.group.is_rewrite)
            self.deleted += bool(is_loss and case.group.cause == Cause.SITE)
            self._let_in(member.url_id, is_not_found_page=case.finding.is_not_found_page)

    def _let_in(self, url_id: int, *, is_not_found_page: bool = False) -> None:
        ledger = self._ledger
        record, suspect = ledger.urls.get(url_id), ledger.suspects.get(url_id)
        if not (record and suspect):  # a page that the user asked for meanwhile
            return
        answer = decode_answer(suspect.answer)
        if is_not_found_page and answer.outcome is Outcome.PAGE:
            answer.outcome, answer.note = Outcome.BROKEN, SOFT_404
        if answer.outcome is Outcome.PAGE and (stored := ledger.suspects.response(url_id)):
            if answer.has_shrunk and suspect.cause == Cause.SITE:
                # If this was a holding page after all, its date must not keep the older, real one out.
                stored = stored._replace(head=stored.head._replace(etag=None, last_modified=None))
            body = ledger.suspects.body(url_id)
            ledger.responses.save(url_id, stored, body, downloaded_at=time.time() if body else None)
            self._replay(url_id, record.site)
        ledger.suspects.remove(url_id)
        if suspect.cause == Cause.SITE:
            self._note_answer(record, answer.outcome, None if answer.outcome is Outcome.PAGE else answer.note)
            if answer.removes and answer.outcome is Outcome.PAGE:
                ledger.pages.delete(url_id)

    def _replay(self, url_id: int, site: str) -> None:
        self._ledger.suspects.replay(url_id)
        self._wake(site)

    def _accepted(self, site: str) -> list[Answer]:
        return msgspec.convert(self._ledger.runs.fact(_accepted_fact(site)) or [], list[Answer])

    async def _accept(self, site: str, groups: list[Group]) -> None:
        """A notice such as "This job has been filled" should need the owner's word only once."""
        runs, answered = self._ledger.runs, [one for one in groups if one.cause == Cause.SITE and one.is_undecided]
        if notices := [group.example for group in answered if group.pages_turned_into_one >= FEWEST_ALIKE]:
            runs.set_fact(_accepted_fact(site), [*notices, *self._accepted(site)][:MAX_ACCEPTED_ANSWERS])
        for group in answered:
            record = self._ledger.urls.get(group.url_id) if group.pages and group.example.loses_most else None
            if (
                record
                and self._prober.login_for(record.url)
                and not await self._probes_of(site).login_works(record.url)
            ):
                runs.set_fact(needless_login_fact(origin_of(record.url)), True)


def _accepted_fact(site: str) -> str:
    return f"accepted answers of {site}"


def _hold_if_too_many(cases: list[_Case], documents: int) -> None:
    """A rule edit does not hold the site's ordinary deletions back, nor the other way round."""
    for cause in Cause:
        own = [case for case in cases if case.group.cause == cause]
        if is_too_many(sum(case.harm + case.finding.neighbours for case in own), documents):
            for case in own:
                case.hold(Evidence.MANY)
