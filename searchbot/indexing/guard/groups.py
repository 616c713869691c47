"""Sorts a site's suspect answers into groups of those that are alike."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple

from searchbot.extract.result import Extracted
from searchbot.indexing.documents import decode_extract
from searchbot.indexing.guard.answers import Answer, Reply, decode_answer, indexed_text
from searchbot.ledger import Ledger
from searchbot.ledger.suspects import Cause, Suspect
from searchbot.ledger.urls import Outcome
from searchbot.rules.pages.likeness import Sketch, Text, identity
from searchbot.rules.reasons import Kind
from searchbot.rules.urls.traps import MAX_REDIRECTS

MAX_OPEN_GROUPS = 100  # that each further text is compared with
FEWEST_WORDS_OF_REWRITE = 6
OPENING_LENGTH = 30  # characters


class Member(NamedTuple):
    """One suspect answer of a group."""

    url_id: int
    is_undecided: bool  # and from this run
    is_new: bool
    is_move: bool  # a redirect to a page that gives a document
    harms: str | None  # the group of duplicates whose text would be found nowhere
    waits: bool  # it removes or shrinks its page, so the pages that may take its place go first


@dataclass
class Group:
    """Answers that are alike. The example is that of an indexed page, if any is."""

    cause: str
    url_id: int
    example: Answer
    evidence: str | None = None  # for which it was held before
    is_rewrite: bool = False  # one page, which has a new text of its own, however short
    members: list[Member] = field(default_factory=list)
    _pages: set[str] = field(default_factory=set)
    _likenesses: set[str | None] = field(default_factory=set)
    _traits: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, member: Member, answer: Answer) -> None:
        self.members.append(member)
        if self.example.before is None and answer.before:
            self.url_id, self.example = member.url_id, answer
        if (page := answer.loss or answer.before) and page not in self._pages:
            self._pages.add(page)
            if sketch := answer.sketch:
                self._traits["text", sketch.digest] += 1
                self._traits["notice", (answer.notice or sketch).digest] += 1
                self._traits["title", sketch.title] += answer.likeness_before not in self._likenesses
                self._likenesses.add(answer.likeness_before)
                self._traits["shrunk", ""] += answer.has_shrunk

    @property
    def pages(self) -> int:
        """How many different pages gave this answer."""
        return len(self._pages)

    @property
    def pages_turned_into_one(self) -> int:
        """Pages that were rewritten from one template are alike too, but they keep their titles and their length."""
        return max(self._traits.values(), default=0)

    @property
    def is_undecided(self) -> bool:
        return any(member.is_undecided for member in self.members)

    def harmed(self) -> set[str]:
        """The groups of duplicates that would lose their text."""
        is_merged = self.pages > 1
        return {one.harms for one in self.members if one.harms and (is_merged or not one.is_move)}


def group_suspects(ledger: Ledger, site: str, run: int, sole_copies: Mapping[int, str]) -> list[Group]:
    """Largest first."""
    by_manner: dict[object, Group] = {}
    by_text: list[Group] = []
    closed: list[Group] = []
    for suspect, answer in _answers(ledger, site):
        is_move = answer.outcome is Outcome.REDIRECT and answer.kept is not None
        waits = answer.removes or answer.has_shrunk
        is_undecided = suspect.run == run and suspect.evidence is None
        harms = sole_copies.get(suspect.url_id) if waits else None
        member = Member(suspect.url_id, is_undecided, answer.before is None, is_move, harms, waits)
        group = Group(suspect.cause, suspect.url_id, answer)
        if suspect.cause == Cause.RULES:
            group = by_manner.setdefault(Cause.RULES, group)
        elif is_move and not answer.loses_most:
            closed.append(group)
        elif not answer.sketch:
            group = by_manner.setdefault(answer.manner, group)
        elif like := next((one for one in by_text if one.example.is_like(answer)), None):
            group = like
        else:
            if len(by_text) >= MAX_OPEN_GROUPS:
                closed.append(_close_smallest(by_text))
            by_text.append(group)
            words = answer.notice and answer.notice.words
            group.is_rewrite = not answer.removes and len(words or ()) >= FEWEST_WORDS_OF_REWRITE
        group.add(member, answer)
        group.evidence = group.evidence or suspect.evidence
    groups = [*by_manner.values(), *by_text, *closed]
    marks = Counter(mark for group in groups for mark in _marks(group.example))
    for group in groups:
        group.is_rewrite &= group.pages == 1 and all(marks[mark] == 1 for mark in _marks(group.example))
    return sorted(groups, key=lambda group: (-group.pages, not group.harmed()))


def _marks(answer: Answer) -> Iterator[tuple[str, str]]:
    """What error pages still share if they differ too much to be alike."""
    if answer.sketch and answer.has_new_title:
        yield "title", answer.sketch.title
    if answer.notice:
        yield "opening", answer.notice.excerpt[:OPENING_LENGTH]


def links_to_its_text(ledger: Ledger, url_id: int, answer: Answer) -> bool:
    """Whether a page says where it has moved to."""
    page = _waiting_page(ledger, url_id)
    texts = (_text_at(ledger, link) for link in page.links) if page else ()
    return any(text and identity(text) == answer.before for text in texts)


def _close_smallest(groups: list[Group]) -> Group:
    group = groups.pop(min(range(len(groups)), key=lambda position: len(groups[position].members)))
    for sketch in filter(None, [group.example.sketch, group.example.notice]):
        sketch.words = None  # most of its memory
    return group


def _answers(ledger: Ledger, site: str) -> Iterator[tuple[Suspect, Answer]]:
    """A redirect replaces its page by the one that it leads to, and is measured by that page's text."""
    for suspect in ledger.suspects.of_site(site):
        answer = decode_answer(suspect.answer)
        if answer.outcome is Outcome.REDIRECT and (text := _text_at(ledger, answer.note)):
            reply = Reply(answer.outcome, answer.note, text, answer.status)
            answer = Answer.of(suspect.url, reply, indexed_text(ledger, suspect.url_id))
        elif answer.outcome is Outcome.PAGE and (answer.note or "").startswith(Kind.REDIRECT):
            answer = _after_refresh(ledger, suspect, answer)
        yield suspect, answer


def _after_refresh(ledger: Ledger, suspect: Suspect, answer: Answer) -> Answer:
    """A meta refresh is a move if it leads to the same page. Otherwise its target shares its fate."""
    page = _waiting_page(ledger, suspect.url_id)
    if not (page and len(page.links) == 1 and (text := _text_at(ledger, target := page.links[0]))):
        return answer
    reply = Reply(Outcome.REDIRECT, target, text, HTTPStatus.FOUND)
    move = Answer.of(suspect.url, reply, indexed_text(ledger, suspect.url_id))
    if not (move.has_shrunk or move.has_new_title) or not move.loses_most:
        return move
    answer.notice = Sketch.of(target, text)
    return answer


def _waiting_page(ledger: Ledger, url_id: int) -> Extracted | None:
    stored = ledger.suspects.response(url_id)
    return decode_extract(stored.extract) if stored else None


def _text_at(ledger: Ledger, url: str | None) -> Text | None:
    """Of the document that the URL will give, after any further redirects."""
    for _ in range(MAX_REDIRECTS):
        if (record := ledger.urls.find(url or "")) is None or record.skip:
            return None
        suspect = ledger.suspects.get(record.id)
        answer = suspect and decode_answer(suspect.answer)
        if answer and answer.outcome is Outcome.REDIRECT:
            url = answer.note
        elif answer:
            page = None if answer.removes else _waiting_page(ledger, record.id)
            return Text(page.title, page.content) if page else None
        elif record.target:
            url = record.target
        else:
            return indexed_text(ledger, record.id)
    return None
