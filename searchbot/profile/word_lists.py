"""synonyms.txt and stopwords.txt, in Solr's forms."""

import re
from collections.abc import Callable
from typing import TypeVar

from searchbot.errors import ProfileError
from searchbot.profile.comments import without_comment
from searchbot.profile.files import STOP_WORDS_FILE, SYNONYMS_FILE
from searchbot.profile.locations import Location
from searchbot.profile.text_files import rule_lines
from searchbot.rules.patterns.pattern import Line, RuleError

T = TypeVar("T")
Terms = tuple[str, ...]

_TERM = re.compile(r"(?:\\.|[^,\\])+")
_PAGE_COUNT = re.compile(r"\t\d+$")  # as searchbot words prints it
_OTHER_SEPARATOR = re.compile(r"(?<!\\)(->|[;=→\t])")


def read_synonyms(location: Location) -> tuple[tuple[Terms, Terms], ...]:
    """Each rule as what is typed, and what is searched for in its place."""
    return tuple(_read(location, SYNONYMS_FILE, _synonym_rule))


def read_stop_words(location: Location) -> Terms:
    return tuple(sorted({word for words in _read(location, STOP_WORDS_FILE, _stop_words) for word in words}))


def _read(location: Location, name: str, parse: Callable[[Line], T]) -> list[T]:
    path = location.file(name)
    try:
        return [parse(line) for line in rule_lines(path)] if path else []
    except RuleError as fault:
        raise ProfileError(
            f"{location.folder / fault.line.place}: {fault.cause}\n    {fault.line.text[:200]}"
        ) from None


def _synonym_rule(line: Line) -> tuple[Terms, Terms]:
    sides = [_terms(line, side) for side in re.split(r"(?<!\\)=>", without_comment(line).text)]
    if len(sides) > 2:
        raise RuleError(line, "there is more than one =>. Write one rule a line.")
    if not all(sides):
        raise RuleError(line, "a word is missing. Write: tv, television   or: colour => color")
    if len(sides) == 1 and len(sides[0]) == 1:
        raise RuleError(line, "one term alone has no synonym. Put commas between terms, as in: tv, television")
    return sides[0], sides[-1]


def _terms(line: Line, side: str) -> Terms:
    written = [term for term in map(str.strip, _TERM.findall(side)) if term]
    for term in written:
        if separator := _OTHER_SEPARATOR.search(term):
            remedy = "Use commas or =>, or put \\ before it if it is part of a term"
            raise RuleError(line, f"{separator[0]!r} does not separate synonyms. {remedy}.")
        if not any(map(str.isalnum, term)):
            raise RuleError(line, f"{term!r} has no letter or digit, so it cannot be searched for. Remove it.")
    return tuple(" ".join(re.sub(r"\\(.)", r"\1", term).split()) for term in written)


def _stop_words(line: Line) -> list[str]:
    """Solr's Snowball lists have several words on a line, and comments after |."""
    words = without_comment(line._replace(text=line.text.partition("|")[0])).text
    return re.findall(r"[^\s,;]+", _PAGE_COUNT.sub("", words.rstrip()).lower())
