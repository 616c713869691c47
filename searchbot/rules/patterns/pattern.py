"""A user's pattern, with the line it stands on."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple
from urllib.parse import unquote

import regex

from searchbot.errors import WRONG, ExpectedError
from searchbot.rules.patterns.java_regex import JavaRegexError, compile_java

PATTERN_SECONDS = 1.0

# Most lines of a long file are this plain and are never tried, so they are compiled only when they are.
_CLASS = r"\[\^?(?:a-z|A-Z|0-9|&(?!&)|[/?_.=])++-?\]"
_PLAIN = rf"(?:[\w/:=&%,;~@.-]++|\\[./?:_dw-]|{_CLASS})(?:[*+?]|\{{[1-9]\}})?"
_GROUP = rf"\((?:\?:)?(?:{_PLAIN})++(?:\|(?:{_PLAIN})++)*+\)\??"
_SURELY_VALID = re.compile(rf"(?:\(\?i\))?\^?(?:{_PLAIN}|{_GROUP})*+\$?", re.ASCII)
_SURELY_VALID_LENGTH = 300


class Line(NamedTuple):
    """A line of a profile's file, so that every decision and error can name its source."""

    file: str
    number: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.number}"

    def __str__(self) -> str:
        return f"{self.place} ({self.text})"


class RuleError(ExpectedError):
    """A line cannot be used. The cause includes the remedy."""

    exit_code = WRONG

    def __init__(self, line: Line, cause: str) -> None:
        super().__init__(line, cause)
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.line}: {self.cause}"


class RunawayPatternError(RuleError):
    """A pattern took too long on one URL or page."""


@dataclass(frozen=True)
class Pattern:
    """A user's regular expression or literal text, compiled when it is first needed."""

    source: str
    line: Line
    make: Callable[[], regex.Pattern[str]] = field(compare=False, repr=False)
    reads_decoded_urls: bool = False

    @classmethod
    def java(cls, source: str, line: Line, *, ignore_case: bool = False, dot_all: bool = False) -> "Pattern":
        if not source:
            raise RuleError(line, "the pattern is empty. Write . to match everything.")
        make = partial(compile_java, source, ignore_case=ignore_case, dot_all=dot_all)
        # URLs are percent-encoded, so a pattern with é or a space can only mean the decoded form.
        pattern = cls(source, line, make, reads_decoded_urls=not source.isascii() or " " in source)
        if len(source) > _SURELY_VALID_LENGTH or not _SURELY_VALID.fullmatch(source):
            try:
                _ = pattern.compiled
            except JavaRegexError as error:
                raise RuleError(line, str(error)) from None
        return pattern

    @classmethod
    def literal(cls, text: str, line: Line, before: str = "", after: str = "") -> "Pattern":
        """Text in any letter case, where any run of white space stands for any other."""
        source = before + r"\s+".join(map(regex.escape, text.split())) + after
        return cls(source, line, partial(regex.compile, source, regex.IGNORECASE))

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        return self.make()

    @property
    def groups(self) -> int:
        return (
            len(re.findall(r"\((?!\?)", self.source)) if _SURELY_VALID.fullmatch(self.source) else self.compiled.groups
        )

    def search(self, text: str, start: int = 0) -> regex.Match[str] | None:
        try:
            return self.compiled.search(text, start, timeout=PATTERN_SECONDS)
        except (TimeoutError, MemoryError):
            cause = f"the pattern was stopped after {PATTERN_SECONDS:g} s. Rewrite nested repeats such as (a+)+."
            raise RunawayPatternError(self.line, cause) from None

    def search_url(self, url: str) -> regex.Match[str] | None:
        match = self.search(url)
        if match is None and self.reads_decoded_urls and "%" in url:
            return self.search(unquote(url))
        return match
