"""regex-url-to-readers-mapping.txt, and the `readers` column of a database: which groups may find a page."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from searchbot.rules.patterns.pattern import Line, Pattern, RuleError
from searchbot.rules.patterns.pattern_index import IndexedRules

EVERYONE = "everyone"
MAX_GROUP_LENGTH = 256

# In lower case and sorted. With none, the page is open to everyone.
Groups = tuple[str, ...]

# No reader is in this group, since a comma separates groups.
OWNER_ONLY: Groups = ("nobody, until the next crawl",)


class ReadersRule(NamedTuple):
    """A rule that names the groups that may find the URLs that match its pattern."""

    pattern: Pattern
    groups: Groups


def group_names(text: str) -> frozenset[str]:
    """Of a list with commas, as rules, columns, the login proxy and `--as` write it."""
    return frozenset(filter(None, (" ".join(name.lower().split()) for name in text.split(","))))


def _groups(names: frozenset[str]) -> Groups:
    return () if EVERYONE in names else tuple(sorted(names))


def parse_readers_rule(line: Line, *, ignore_case: bool = False) -> ReadersRule:
    source, arrow, listed = (part.strip() for part in line.text.partition("->"))
    if not arrow:
        raise RuleError(line, "the line has no ->. Write pattern->group, group.")
    if not (names := group_names(listed.replace(";", ","))):
        raise RuleError(line, f"the line names no group. Name one after ->, or write {EVERYONE}.")
    if "->" in listed:
        raise RuleError(line, "the line has a second ->. Give each rule a line of its own.")
    if stray := next(filter(None, (re.search(r'["|]|^[\'\[]', name) for name in sorted(names))), None):
        raise RuleError(line, f"a group's name holds {stray[0]}. Write plain names with commas, as in hr, board.")
    if EVERYONE in names and len(names) > 1:
        raise RuleError(
            line, f"{EVERYONE} stands beside other groups, so the page would be open. Remove one or the other."
        )
    if max(map(len, names)) > MAX_GROUP_LENGTH:
        raise RuleError(line, f"a group's name has more than {MAX_GROUP_LENGTH} characters. Separate groups by commas.")
    return ReadersRule(Pattern.java(source, line, ignore_case=ignore_case), _groups(names))


@dataclass(frozen=True)
class ReaderRules:
    """All that a profile says about readers."""

    by_url: IndexedRules[ReadersRule]
    columns: Sequence[str] = ()  # of each database, or empty where it has none
    columns_line: Line | None = None  # the first that names one

    @property
    def has_rules(self) -> bool:
        return bool(self.by_url or self.columns_line)

    @property
    def restricts(self) -> bool:
        return bool(self.columns_line) or any(rule.groups for rule in self.by_url)

    @property
    def row_tag(self) -> str:
        """The meta tag in which a row has its groups. A row that was read with other columns lacks it."""
        return " ".join(["searchbot-readers", *(f"{n}={column}" for n, column in enumerate(self.columns))]).lower()

    def of(self, url: str, row: Mapping[str, Sequence[str]] | None = None) -> tuple[Groups, Line | None]:
        """The groups, and the line that names them. `row` is the meta tags of a database's row."""
        if row is not None and self.columns_line:
            if self.row_tag not in row:
                return OWNER_ONLY, self.columns_line
            if names := group_names(row[self.row_tag][0]):
                return _groups(names), self.columns_line
        rule = self._first_match(url) if self.by_url else None
        # Wikis link to HR:Pay as HR%3APay too. Only a rule that restricts may match so.
        decoded = self._first_match(unquote(url)) if self.by_url and "%" in url else None
        if decoded and decoded.groups and not (rule and rule.pattern.line.number < decoded.pattern.line.number):
            rule = decoded
        return (rule.groups, rule.pattern.line) if rule else ((), None)

    def _first_match(self, url: str) -> ReadersRule | None:
        return next((rule for rule in self.by_url.candidates(url) if rule.pattern.search_url(url)), None)
