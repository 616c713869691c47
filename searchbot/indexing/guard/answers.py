"""What a site answered for a URL, measured against what the ledger has of it."""

from enum import StrEnum
from http import HTTPStatus
from itertools import product
from typing import NamedTuple, Self

import msgspec

from searchbot.extract.result import Extracted
from searchbot.indexing.documents import stored_extract
from searchbot.indexing.verdicts import Verdict
from searchbot.ledger import Ledger
from searchbot.ledger.urls import Outcome
from searchbot.rules.pages.likeness import (
    Sketch,
    Text,
    has_shrunk,
    identity,
    identity_of_loss,
    likeness,
    new_sentences,
    share_kept,
)
from searchbot.rules.reasons import Kind

SOFT_404 = "the page that the site shows for any address"
ORDINARY_EDIT = 0.9  # the share of its words that a page keeps


class Effect(StrEnum):
    """What an answer would do to the index, as the summary words it."""

    DELETED = "deleted"
    REPLACED = "replaced"
    SHRUNK = "emptied of most text"
    ADDED = "added"


class Reply(NamedTuple):
    """An answer as it came."""

    outcome: Outcome
    note: str | None = None  # the status, the redirect's target, or why the page gives no document
    text: Text | None = None
    status: int = 0  # of an HTTP answer that is no page

    @classmethod
    def of_page(cls, page: Extracted, verdict: Verdict) -> "Reply":
        """Hiding a page is the owner's act, not the site's."""
        note = str(verdict.dropped) if verdict.dropped and not verdict.drops_as(Kind.HIDDEN) else None
        return cls(Outcome.PAGE, note, Text(page.title, page.content))


class Answer(msgspec.Struct, array_like=True):
    """A reply, with what it would cost its page."""

    outcome: Outcome
    note: str | None
    status: int
    before: str | None  # the identity of the indexed page; None if there is none
    sketch: Sketch | None = None  # only of a text that is more than an edit of the indexed one
    kept: float | None = None  # the share of the indexed words, if there is a text to compare
    has_shrunk: bool = False
    notice: Sketch | None = None  # of what stands in place of most of the indexed text
    has_lost_title: bool = False  # and most of its text as well
    likeness_before: str | None = None
    loss: str | None = None  # the identity of the text that the notice replaces
    has_new_title: bool = False

    @classmethod
    def of(cls, url: str, reply: Reply, old: Text | None) -> Self:
        answer = cls(reply.outcome, reply.note, reply.status, None)
        if reply.text and old:
            answer._compare(url, old, reply.text)
        if reply.text and (not old or answer.has_shrunk or (answer.kept or 0) < ORDINARY_EDIT):
            # A redirect's target is the address that its text may repeat.
            answer.sketch = Sketch.of(f"{url} {reply.note or ''}", reply.text)
        if old and not answer.is_harmless:
            answer.before, answer.likeness_before = identity(old), likeness(url, old)
        return answer

    def _compare(self, url: str, old: Text, new: Text) -> None:
        self.kept, self.has_shrunk = share_kept(old, new), has_shrunk(old, new)
        self.has_new_title = new.title != old.title
        self.has_lost_title = self.has_shrunk and self.has_new_title and not (new.title or self.note)
        if self.loses_most and ((notice := new_sentences(old, new)) or not self.kept):
            self.notice, self.loss = Sketch.of(url, Text("", notice)), identity_of_loss(old, new)

    @property
    def removes(self) -> bool:
        return self.outcome is not Outcome.PAGE or self.note is not None

    @property
    def is_harmless(self) -> bool:
        return not (self.removes or self.sketch)

    @property
    def loses_most(self) -> bool:
        return self.has_shrunk or (self.kept or 0) <= 0.5

    @property
    def effect(self) -> Effect:
        if self.before is None:
            return Effect.ADDED
        return Effect.DELETED if self.removes else Effect.SHRUNK if self.has_shrunk else Effect.REPLACED

    @property
    def is_temporary(self) -> bool:
        return self.status in (HTTPStatus.FOUND, HTTPStatus.SEE_OTHER, HTTPStatus.TEMPORARY_REDIRECT)

    @property
    def is_refusal(self) -> bool:
        return self.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)

    @property
    def is_deliberate(self) -> bool:
        """No fault of a server or a login gives these."""
        return self.status == HTTPStatus.GONE or self.outcome is Outcome.DISALLOWED

    @property
    def manner(self) -> tuple[Outcome, str]:
        """Equal for removals of one kind. A redirect's query often holds the way back, which differs for each page."""
        note = self.note or ""
        return self.outcome, note.partition("?")[0] if self.outcome is Outcome.REDIRECT else note

    def is_like(self, other: "Answer") -> bool:
        if not (self.sketch and other.sketch):
            return self.removes and self.manner == other.manner
        # Under one new title, even the shortest texts may differ by a request id.
        least = int(self.has_new_title and other.has_new_title and self.sketch.title == other.sketch.title)
        return any(
            one.is_like(another, least_tolerance=least)
            for one, another in product((self.sketch, self.notice), (other.sketch, other.notice))
            if one and another
        )

    def describe(self) -> str:
        if self.outcome is Outcome.PAGE:
            shown = self.notice if self.notice and not self.note else self.sketch
            text = f"now reads “{shown.excerpt}”" if shown and shown.excerpt else "now has no text"
            return ", and ".join(filter(None, [self.note, text if shown else None]))
        return f"redirects to {self.note}" if self.outcome is Outcome.REDIRECT else f"{self.outcome}: {self.note}"


encode_answer = msgspec.msgpack.encode
decode_answer = msgspec.msgpack.Decoder(Answer).decode


def indexed_text(ledger: Ledger, url_id: int) -> Text | None:
    if (saved := ledger.pages.get(url_id)) is None:
        return None
    if not saved.pending_deletion and (page := stored_extract(ledger, url_id)):
        return Text(page.title, page.content)
    document = ledger.pages.source(url_id)  # all that a lost ledger could read back from the index
    return Text(str(document.get("title") or ""), str(document.get("content") or ""))
