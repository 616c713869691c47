"""Whether a group of like answers is the site's fault or the owner's wish."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from searchbot.indexing.guard.answers import SOFT_404, Answer
from searchbot.indexing.guard.groups import Group, links_to_its_text
from searchbot.indexing.guard.limits import MANY_DOCUMENTS, is_too_many
from searchbot.indexing.guard.probes import SiteProbes
from searchbot.ledger import Ledger
from searchbot.ledger.urls import Outcome, UrlRecord

FEWEST_ALIKE = 3
MAX_NEIGHBOURS = 25  # on each side of a page
MAX_NEIGHBOURHOODS = 15  # of one site; the largest groups come first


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


class _Spread(NamedTuple):
    """How far one answer has spread over a site."""

    pages: int  # that have turned into it, with the neighbours
    neighbours: int
    may_reach_further: bool
    is_missing_here: bool  # an address beside the page that cannot exist gives it too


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
        self._neighbourhoods_left = MAX_NEIGHBOURHOODS if is_partial else 0

    async def judge(self, group: Group) -> Finding:
        record = self._ledger.urls.get(group.url_id)
        assert record
        if not group.pages:
            return await self._judge_new_pages(group, record)
        if (spread := await self._spread_of(group, record)) is None:
            return Finding()
        answer = group.example
        if evidence := await self._ask_start_pages(group, spread.pages) or await self._try_login(answer, record):
            return Finding(evidence)
        if answer.has_shrunk and not group.harmed() and links_to_its_text(self._ledger, record.id, answer):
            return Finding()
        return await self._judge_on_healthy_site(answer, record, spread)

    async def _spread_of(self, group: Group, record: UrlRecord) -> _Spread | None:
        """None for an edit, a rewrite or a move: no text is lost, and no other address gives the same answer."""
        answer, harms = group.example, bool(group.harmed())
        if not (harms or (answer.sketch and (group.pages > 1 or answer.loses_most))):
            return None
        is_missing_here = await self._is_like_missing_page(answer, record)
        is_one_page = is_missing_here or answer.removes or await self._differs_by_request(group, record)
        neighbours, may_reach_further = await self._count_neighbours(group, record, is_one_page)
        pages = neighbours + (group.pages if is_one_page else group.pages_turned_into_one)
        is_suspect = harms or is_missing_here or pages > 1
        return _Spread(pages, neighbours, may_reach_further, is_missing_here) if is_suspect else None

    async def _differs_by_request(self, group: Group, record: UrlRecord) -> bool:
        """Like pages differ in a few words. Those are their own after a rewrite, but a request id is new each time."""
        notice = group.example.notice
        may_be_enough = group.pages >= FEWEST_ALIKE or self._neighbourhoods_left > 0
        if not (notice and may_be_enough) or group.pages_turned_into_one >= FEWEST_ALIKE:
            return False
        again = await self._probes.again(record)
        return bool(again and again.notice and again.notice.digest != notice.digest and again.is_like(group.example))

    async def _judge_on_healthy_site(self, answer: Answer, record: UrlRecord, spread: _Spread) -> Finding:
        """The start pages and the login are well, so only these pages can be at fault."""
        passed = Finding(neighbours=spread.neighbours, may_reach_further=spread.may_reach_further)
        if spread.is_missing_here and await self._is_like_missing_page(answer, record, at_root=True):
            passed = passed._replace(is_ordinary=True, is_not_found_page=self._is_not_found_page(answer, record))
        elif any(answer.is_like(accepted) for accepted in self._accepted):
            return passed._replace(is_ordinary=True)
        if evidence := _weigh_likeness(answer, spread, passed.is_ordinary):
            return Finding(evidence)
        again = await self._probes.again(record) if answer.loses_most and not answer.is_deliberate else None
        if again and again.is_harmless:
            return Finding(Evidence.UNSTEADY)
        return Finding(Evidence.UNTITLED) if answer.has_lost_title and not passed.is_ordinary else passed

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

    async def _count_neighbours(self, group: Group, record: UrlRecord, is_one_page: bool) -> tuple[int, bool]:
        """A partial run has asked too few pages to see an outage, so it asks those on both sides of this one."""
        answer, count, may_reach_further = group.example, 0, False
        self._neighbourhoods_left -= 1
        for later in (False, True) if self._neighbourhoods_left >= 0 else ():
            edge = (max if later else min)(member.url_id for member in group.members)
            ids = self._ledger.suspects.neighbours(record.site, edge, MAX_NEIGHBOURS, later=later)
            for neighbour in filter(None, map(self._ledger.urls.get, ids)):
                if is_too_many(len(group.harmed()) + count, self._documents):
                    return count, False
                other = await self._probes.page(neighbour)
                if not (other and other.before != answer.before and _is_same_fault(answer, other, is_one_page)):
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


def _is_same_fault(answer: Answer, other: Answer, is_one_page: bool) -> bool:
    if other.is_harmless or not other.is_like(answer):
        return False
    if is_one_page or not (answer.sketch and other.sketch):
        return True
    if answer.notice and other.notice and answer.notice.digest == other.notice.digest:
        return answer.loss != other.loss
    return other.has_shrunk or other.sketch.title == answer.sketch.title or other.sketch.digest == answer.sketch.digest


def _weigh_likeness(answer: Answer, spread: _Spread, is_ordinary: bool) -> Evidence | None:
    if answer.is_refusal:
        return Evidence.REFUSAL if spread.is_missing_here and not is_ordinary and spread.pages >= FEWEST_ALIKE else None
    # A permanent redirect of several pages to one is a usual way to retire them.
    if not (answer.is_temporary or (answer.sketch and answer.outcome is Outcome.PAGE)):
        return None
    return Evidence.ALIKE if spread.pages > (MANY_DOCUMENTS if is_ordinary else FEWEST_ALIKE - 1) else None
