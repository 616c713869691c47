"""Whether a page has lost its text, and whether two pages say the same. No language is assumed."""

import hashlib
import re
from typing import NamedTuple
from urllib.parse import unquote

import msgspec

MAX_SKETCH_WORDS = 1000  # longer pages are alike only if they are equal
MAX_OWN_WORDS = 3  # that one of two like pages has and the other lacks, such as a request id
EXCERPT_LENGTH = 80

_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(r"\n|(?<=[.!?…])\s|(?<=[。！？])")


class Text(NamedTuple):
    """What a visitor reads on a page."""

    title: str
    content: str

    @property
    def body(self) -> str:
        return self.content or self.title

    def words(self) -> set[str]:
        return set(_WORD.findall(f"{self.title} {self.content}".lower()))


class Sketch(msgspec.Struct, array_like=True):
    """Enough of a text to tell that another one is the same page with other numbers or another address in it."""

    title: str
    excerpt: str
    digest: str
    words: frozenset[str] | None  # without those that hold a digit or stand in its URL
    echoed: frozenset[str]  # from its URL

    @classmethod
    def of(cls, url: str, text: Text) -> "Sketch":
        body = text.body
        words = _plain_words(body)
        echoed = words & _plain_words(unquote(url))
        own = words - echoed if len(words) <= MAX_SKETCH_WORDS else None
        return cls(text.title, excerpt(body), _digest(body), own, echoed)

    def is_like(self, other: "Sketch") -> bool:
        if self.digest == other.digest:
            return True
        if not (self.words and other.words):
            return False
        tolerance = min(MAX_OWN_WORDS, len(self.words) // 4, len(other.words) // 4)
        return (
            abs(len(self.words) - len(other.words)) <= tolerance + len(self.echoed) + len(other.echoed)
            and len(self.words - other.words - other.echoed) <= tolerance
            and len(other.words - self.words - self.echoed) <= tolerance
        )


def share_kept(old: Text, new: Text) -> float:
    """Of the old text's distinct words."""
    words = set(_WORD.findall(old.body.lower()))
    return len(words & new.words()) / len(words) if words else 1.0


def has_shrunk(old: Text, new: Text) -> bool:
    return 2 * len(new.content) < len(old.content)


def identity(text: Text) -> str:
    """Equal for pages that said the same before they changed, and so prove nothing by being alike afterwards."""
    return _digest(text.body)


def likeness(url: str, text: Text) -> str:
    """Equal for pages with one title whose texts differ only in numbers and addresses."""
    return _digest(" ".join([text.title, *sorted(_plain_words(text.content) - _plain_words(unquote(url)))]))


def closing_notice(old: Text, new: Text) -> str | None:
    """The last sentence that is new. Teasers begin with each page's own words, and end with the same request."""
    for sentence in reversed(_SENTENCE_END.split(new.content)):
        if sentence.strip() not in old.content and (words := _plain_words(sentence)):
            return _digest(" ".join(sorted(words)))
    return None


def longest_lost_line(old: str, new: str) -> str:
    kept = set(new.splitlines())
    return max((line for line in old.splitlines() if line not in kept), key=len, default="")


def excerpt(text: str) -> str:
    line = " ".join(text[: 4 * EXCERPT_LENGTH].split())
    return line if len(line) <= EXCERPT_LENGTH else f"{line[: EXCERPT_LENGTH - 1]}…"


def _plain_words(text: str) -> frozenset[str]:
    return frozenset(filter(str.isalpha, _WORD.findall(text.lower())))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
