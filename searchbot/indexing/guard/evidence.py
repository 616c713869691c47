"""Whether a group of like answers is the site's fault or the owner's wish."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from searchbot.indexing.guard.answers import SOFT_404, Answer
from searchbot.indexing.guard.groups import Group
from searchbot.indexing.guard.limits import MANY_DOCUMENTS, is_too_many
from searchbot.indexing.guard.probes import SiteProbes
from searchbot.ledger import Ledger
from searchbot.ledger.urls import Outcome, UrlRecord

FEWEST_ALIKE = 3
MAX_NEIGHBOURS = 25  # on each side of a page


class Evidence(StrEnum):
    """Why an answer is held. The ledger stores these values."""

    START_PAGE = "start page"
    SILENCE = "silence"
    LOGIN = "login"
    ALIKE = "alike"
    REFUSAL = "refusal"
    UNTITLED = "untitled"
    UNSTEADY = "unsteady"
    MANY = "many"
    PARTIAL_RUN = "partial run"

    @property
    def is_about_whole_site(self) -> bool:
        return self in (Evidence.START_PAGE, Evidence.SILENCE, Evidence.LOGIN)


class Finding(NamedTuple):
    """What the guard found out about one group."""

    evidence: Evidence | None = None
    is_not_found_page: bool = False  # which counts as a 404
    is_ordinary: bool = False  # the site's usual way to remove a page, so the group counts as deleted
    neighbours: int = 0  # that the run did not ask for, and that answer the same way
    may_reach_further: bool = False


class SiteJudge:
    """Weighs the evidence for the groups of one site on the web."""

    def __init__(
        self, ledger: Ledger, probes: SiteProbes, accepted: Sequence[Answer], *, documents: int, is_partial: bool
    ) -> None:
        """`accepted` are the answers that the owner has let through before."""
        self._ledger = ledger
        self._probes = probes
        self._accepted = accepted
        self._documents = documents
        self._is_partial = is_partial

    async def judge(self, group: Group) -> Finding:
        record = self._ledger.urls.get(group.url_id)
        assert record
        if not group.pages:
            return await self._judge_new_pages(group, record)
        answer = group.example
        if not (group.harmed() or (answer.sketch and (group.pages > 1 or answer.loses_most))):
            return Finding()
        is_missing_here = await self._is_like_missing_page(answer, record)
        alike = group.pages if is_missing_here or answer.removes else group.pages_turned_into_one
        if not (group.harmed() or is_missing_here or alike > 1 or self._is_partial):
            return Finding()  # a rewrite
        neighbours, may_reach_further = await self._count_neighbours(group, record, is_missing_here)
        if not (group.harmed() or is_missing_here or (alike + neighbours) > 1):
            return Finding()
        finding = Finding(neighbours=neighbours, may_reach_further=may_reach_further)
        if evidence := await self._ask_start_pages(group, alike + neighbours) or await self._try_login(answer, record):
            return Finding(evidence)
        if is_missing_here and await self._is_like_missing_page(answer, record, at_root=True):
            finding = finding._replace(is_ordinary=True, is_not_found_page=self._is_not_found_page(answer, record))
        elif any(answer.is_like(accepted) for accepted in self._accepted):
            return finding._replace(is_ordinary=True)
        if evidence := _weigh_likeness(answer, alike + neighbours, is_missing_here, finding.is_ordinary):
            return Finding(evidence)
        if answer.has_lost_title and not finding.is_ordinary:
            return Finding(Evidence.UNTITLED)
        again = await self._probes.again(record) if answer.loses_most and not answer.is_deliberate else None
        return Finding(Evidence.UNSTEADY) if again and again.is_harmless else finding

    async def _judge_new_pages(self, group: Group, record: UrlRecord) -> Finding:
        """A full crawl would have met an outage on the known pages too."""
        was_missing = record.outcome == Outcome.BROKEN
        if not ((self._is_partial or was_missing) and await self._is_like_missing_page(group.example, record)):
            return Finding()
        if await self._ask_start_pages(group, FEWEST_ALIKE) is Evidence.START_PAGE:
            return Finding(Evidence.START_PAGE)
        return Finding(is_not_found_page=was_missing and self._is_not_found_page(group.example, record))

    async def _is_like_missing_page(self, answer: Answer, record: UrlRecord, *, at_root: bool = False) -> bool:
        if not ((answer.sketch and answer.outcome is Outcome.PAGE) or answer.is_refusal):
            return False
        missing = await self._probes.missing_page(record, at_root=at_root)
        return missing is not None and missing.is_like(answer)

    def _is_not_found_page(self, answer: Answer, record: UrlRecord) -> bool:
        """Not the home page, which some sites show for any address."""
        if not (answer.sketch and answer.loses_most and record.depth):
            return False
        return record.note == SOFT_404 or not self._probes.is_start_page(answer.sketch)

    async def _count_neighbours(self, group: Group, record: UrlRecord, is_missing_here: bool) -> tuple[int, bool]:
        """A partial run has asked too few pages to see an outage, so it asks those on both sides of this one."""
        answer, count, may_reach_further = group.example, 0, False
        for later in (False, True) if self._is_partial else ():
            edge = (max if later else min)(member.url_id for member in group.members)
            ids = self._ledger.suspects.neighbours(record.site, edge, MAX_NEIGHBOURS, later=later)
            for neighbour in filter(None, map(self._ledger.urls.get, ids)):
                if is_too_many(len(group.harmed()) + count, self._documents):
                    return count, False
                other = await self._probes.page(neighbour)
                if not (other and other.before != answer.before and _is_same_fault(answer, other, is_missing_here)):
                    break
                count += 1
            else:
                may_reach_further |= len(ids) == MAX_NEIGHBOURS
        return count, may_reach_further

    async def _ask_start_pages(self, group: Group, alike: int) -> Evidence | None:
        """They are asked now, since an outage may have begun during the crawl."""
        starts = self._probes.start_pages()
        answers = []
        for start in starts:
            answers.append(answer := await self._probes.page(start))
            if answer and (answer.is_harmless or not answer.is_like(group.example)):
                return None
        if not any(answers):
            return Evidence.SILENCE if starts else None
        is_alone = alike < 2 and any(answer and answer.before == group.example.before for answer in answers)
        return None if is_alone and (self._documents > 1 or not group.harmed()) else Evidence.START_PAGE

    async def _try_login(self, answer: Answer, record: UrlRecord) -> Evidence | None:
        if not self._probes.prober.login_for(record.url) or answer.is_deliberate or not answer.loses_most:
            return None
        if self._probes.is_login_needless(record.url) or await self._probes.login_works(record.url):
            return None
        stranger = await self._probes.again(record, anonymously=True)
        return Evidence.LOGIN if stranger is None or stranger.is_like(answer) else None


def _is_same_fault(answer: Answer, other: Answer, is_missing_here: bool) -> bool:
    if other.is_harmless or not other.is_like(answer):
        return False
    if is_missing_here or answer.removes or not (answer.sketch and other.sketch):
        return True
    return other.has_shrunk or other.sketch.title == answer.sketch.title or other.sketch.digest == answer.sketch.digest


def _weigh_likeness(answer: Answer, alike: int, is_missing_here: bool, is_ordinary: bool) -> Evidence | None:
    if answer.is_refusal:
        return Evidence.REFUSAL if is_missing_here and not is_ordinary and alike >= FEWEST_ALIKE else None
    # A permanent redirect of several pages to one is a usual way to retire them.
    if not (answer.is_temporary or (answer.sketch and answer.outcome is Outcome.PAGE)):
        return None
    return Evidence.ALIKE if alike > (MANY_DOCUMENTS if is_ordinary else FEWEST_ALIKE - 1) else None
