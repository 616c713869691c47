"""Whether a page has lost its text, and whether two pages say the same. No language is assumed."""

import hashlib
import re
from typing import NamedTuple
from urllib.parse import unquote

import msgspec

MAX_SKETCH_WORDS = 1000  # longer pages are alike only if they are equal
MAX_OWN_WORDS = 3  # that one of two like pages has and the other lacks, such as a request id
MAX_NOTICE_SENTENCES = 100  # each is searched for in the whole old text
EXCERPT_LENGTH = 80

# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces. Two of their letters count as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]{{1,2}}")
_IDENTIFIER = re.compile(r"(?<![a-z0-9_+=-])(?:[a-z_+=-]*[0-9]|[a-z_+=-]{24})[a-z0-9_+=-]*")
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s|(?<=[…。！？])")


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
    words: frozenset[str] | None  # without identifiers, numbers and the words of its URL
    echoed: frozenset[str]  # from its URL

    @classmethod
    def of(cls, url: str, text: Text) -> "Sketch":
        body = text.body
        words = _plain_words(body)
        echoed = words.intersection(_WORD.findall(unquote(url).lower()))
        own = words - echoed if len(words) <= MAX_SKETCH_WORDS else None
        return cls(text.title, excerpt(body), _digest(body), own, echoed)

    def is_like(self, other: "Sketch", *, least_tolerance: int = 0) -> bool:
        if self.digest == other.digest:
            return True
        if not (self.words and other.words):
            return False
        tolerance = max(least_tolerance, min(MAX_OWN_WORDS, len(self.words) // 4, len(other.words) // 4))
        return (
            abs(len(self.words) - len(other.words)) <= tolerance + len(self.echoed) + len(other.echoed)
            and other._lacks_at_most(tolerance, self.words)
            and self._lacks_at_most(tolerance, other.words)
        )

    def _lacks_at_most(self, count: int, words: frozenset[str]) -> bool:
        """It stops early, since most pages differ in their first few words."""
        for word in words:
            if word not in (self.words or ()) and word not in self.echoed and (count := count - 1) < 0:
                return False
        return True


def share_kept(old: Text, new: Text) -> float:
    """Of the old text's distinct words. Those of the title count only if it has no others, as a template repeats it."""
    words = set(_WORD.findall(old.body.lower()))
    words = words.difference(_WORD.findall(old.title.lower())) or words
    return len(words & new.words()) / len(words) if words else 1.0


def has_shrunk(old: Text, new: Text) -> bool:
    return 2 * len(new.content) < len(old.content)


def identity(text: Text) -> str:
    """Equal for pages that said the same before they changed, and so prove nothing by being alike afterwards."""
    return _digest(text.body)


def likeness(url: str, text: Text) -> str:
    """Equal for pages with one title whose texts differ only in numbers and addresses."""
    return _digest(" ".join([text.title, *sorted(_plain_words(text.content) - _plain_words(unquote(url)))]))


def new_sentences(old: Text, new: Text) -> str:
    """What is left of an error page or a teaser without the template, the heading and the page's own beginning."""
    known = _in_plain_form(f"{old.title} {old.content}")
    sentences = _SENTENCE_END.split(new.content)[-MAX_NOTICE_SENTENCES:]
    return " ".join(sentence.strip() for sentence in sentences if _in_plain_form(sentence) not in known)


def identity_of_loss(old: Text, new: Text) -> str:
    """Equal for pages that have lost the same lines, and so prove nothing by gaining the same ones."""
    kept = set(new.body.splitlines())
    return _digest("\n".join(line for line in old.body.splitlines() if line not in kept))


def longest_lost_line(old: str, new: str) -> str:
    kept = set(new.splitlines())
    return max((line for line in old.splitlines() if line not in kept), key=len, default="")


def excerpt(text: str) -> str:
    line = " ".join(text[: 4 * EXCERPT_LENGTH].split())
    return line if len(line) <= EXCERPT_LENGTH else f"{line[: EXCERPT_LENGTH - 1]}…"


def _plain_words(text: str) -> frozenset[str]:
    return frozenset(filter(str.isalpha, _WORD.findall(_IDENTIFIER.sub(" ", text.lower()))))


def _in_plain_form(text: str) -> str:
    return "".join(_WORD.findall(text))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
