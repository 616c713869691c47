"""A user's pattern, with the line it stands on."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

import regex

from searchbot.rules.java_regex import JavaRegexError, compile_java

PATTERN_SECONDS = 1.0


class Line(NamedTuple):
    file: str
    number: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.number}"

    def __str__(self) -> str:
        return f"{self.place} ({self.text})"


class RuleError(Exception):
    """A line cannot be used. The cause includes the remedy."""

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
    source: str
    line: Line
    compiled: regex.Pattern[str]
    reads_decoded_urls: bool

    @classmethod
    def java(cls, source: str, line: Line, *, ignore_case: bool = False, dot_all: bool = False) -> "Pattern":
        if not source:
            raise RuleError(line, "the pattern is empty. Write . to match everything.")
        try:
            compiled = compile_java(source, ignore_case=ignore_case, dot_all=dot_all)
        except JavaRegexError as error:
            raise RuleError(line, str(error)) from None
        # URLs are percent-encoded, so a pattern with é or a space can only mean the decoded form.
        return cls(source, line, compiled, reads_decoded_urls=not source.isascii() or " " in source)

    @classmethod
    def literal(cls, text: str, line: Line) -> "Pattern":
        """Text in any letter case, where any run of white space stands for any other."""
        source = r"\s+".join(map(regex.escape, text.split()))
        return cls(source, line, regex.compile(source, regex.IGNORECASE), reads_decoded_urls=False)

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
