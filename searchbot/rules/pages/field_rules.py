"""exclude_by_field: leaving out a page, its links or both for what it holds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

import regex

from searchbot.rules.patterns.pattern import Line, Pattern, RuleError

FieldName = Literal["url", "html", "text", "all-meta", "meta", "keywords", "description", "mime-type"]
Drop = Literal["page", "links", "both"]

# Scripts without spaces between words have no word edges to look for.
_WORD_CHARACTER = r"[^\W_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"


@dataclass(frozen=True)
class FieldRule:
    """Drops a page, its links or both when one of the page's fields matches."""

    field: FieldName
    name: str | None
    patterns: tuple[Pattern, ...]  # all must match
    drop: Drop
    line: Line

    def matches(self, text: str) -> bool:
        return all(pattern.search(text) for pattern in self.patterns)

    def matches_url(self, url: str) -> bool:
        return self.matches(url) or ("%" in url and self.matches(unquote(url)))

    def matches_meta(self, meta: Mapping[str, Sequence[str]]) -> bool:
        """A pattern looks at each value by itself; words may be spread over several."""
        values: Iterable[Sequence[str]] = (
            meta.values() if self.field == "all-meta" else [meta.get(self.name or self.field, ())]
        )
        texts = [text for group in values for text in group]
        return all(any(pattern.search(text) for text in texts) for pattern in self.patterns)


def parse_match(match: str, line: Line) -> tuple[Pattern, ...]:
    """/A Java pattern/, or whole words and "phrases" in any letter case."""
    match = match.strip()
    if len(match) > 1 and match[0] == match[-1] == "/":
        return (Pattern.java(match[1:-1], line),)
    match = re.sub("[“”„]", '"', match)
    terms = [phrase or word for phrase, word in re.findall(r'"([^"]*)"|([^\s"]+)', match)]
    if match.count('"') % 2 or not terms or not all(map(str.strip, terms)):
        raise RuleError(line, 'match is unclear. Write words, "a phrase" in two quotes, or a /pattern/.')
    return tuple(_whole_words(term.strip(), line) for term in terms)


def _whole_words(term: str, line: Line) -> Pattern:
    before = f"(?<!{_WORD_CHARACTER})" if regex.match(_WORD_CHARACTER, term[0]) else ""
    after = f"(?!{_WORD_CHARACTER})" if regex.match(_WORD_CHARACTER, term[-1]) else ""
    return Pattern.literal(term, line, before, after)
