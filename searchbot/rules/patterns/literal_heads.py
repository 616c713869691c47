"""What can be told about a pattern from the plain text that it starts with."""

import re
from itertools import product

from searchbot.rules.patterns.pattern import Pattern

ANY = "\0"

_CHARACTER = re.compile(r"(\\[^A-Za-z0-9]|[^\\\[\](){}*+?|^$])(\?(?![?+]))?(?![*+?{])")
_ANY_START = re.compile(r"^\^?\.\*(?![?+])")
_MAX_OPTIONAL_CHARACTERS = 4


def heads(pattern: Pattern) -> list[str]:
    """The texts that every match starts with one of. ANY stands for a dot."""
    source = _ANY_START.sub("", pattern.source).removeprefix("^")
    if "|" in source:
        return [""]
    choices: list[tuple[str, ...]] = []
    position = optional = 0
    while (found := _CHARACTER.match(source, position)) and optional < _MAX_OPTIONAL_CHARACTERS:
        character = ANY if found[1] == "." else found[1][-1]
        choices.append((character, "") if found[2] else (character,))
        optional += bool(found[2])
        position = found.end()
    return ["".join(head) for head in product(*choices)]


def exclude_each_other(first: Pattern, second: Pattern) -> bool:
    """True only if no URL can match both."""
    if not (_is_anchored(first) and _is_anchored(second)):
        return False
    return all(
        any(a != b and ANY not in (a, b) for a, b in zip(one, other, strict=False))
        for one, other in product(heads(first), heads(second))
    )


def matches_whatever_follows(pattern: Pattern, text: str) -> bool:
    """True only if the pattern matches every URL that starts with the text."""
    looks_ahead = re.search(r"\$|\\[bBzZ]|\(\?[=!>]|[*+?}]\+", re.sub(r"(?<!\\)\.[*+]\$$", "", pattern.source))
    return not looks_ahead and pattern.search(text) is not None


def shadows(earlier: Pattern, later: Pattern) -> bool:
    """Whether the earlier pattern takes every URL that the later one is written for."""
    if earlier.source == later.source:
        return True
    if _is_anchored(earlier) and not (_is_anchored(later) or later.source.startswith("http")):
        return False
    return all(matches_whatever_follows(earlier, text) for text in examples(later))


def examples(pattern: Pattern) -> list[str]:
    """How the URLs that a pattern is written for begin to match it."""
    return [head.replace(ANY, ".") or "/" for head in heads(pattern)]


def _is_anchored(pattern: Pattern) -> bool:
    return pattern.source.startswith("^") and not _ANY_START.match(pattern.source)
