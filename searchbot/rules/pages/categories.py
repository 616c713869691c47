"""meta-tag-mapping.txt and regex-url-to-category-mapping.txt: a page's categories."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

import regex

from searchbot.rules.patterns.pattern import Line, Pattern, RuleError
from searchbot.rules.patterns.pattern_index import IndexedRules

COLUMN_TAG = "column:"  # the meta tags of a database's rows
FIELD_TAG = "FIELD:"  # those that hold what fields select; a page's own tags are in lower case

MAX_VALUE_LENGTH = 1000
MAX_VALUES = 200
MAX_CATEGORIES = 200

_GROUP_REFERENCE = re.compile(r"\\\$|\$(\d)")


class MetaRule(NamedTuple):
    """A rule that fills a category with the values of a meta tag."""

    tag: str
    category: str
    line: Line


class UrlCategoryRule(NamedTuple):
    """A rule that gives a category's value to the URLs that match its pattern."""

    pattern: Pattern
    category: str
    value: str

    @property
    def line(self) -> Line:
        return self.pattern.line


class Assignment(NamedTuple):
    """A value that a page gets in a category, with the line that gave it."""

    category: str
    value: str
    line: Line


def parse_meta_rule(line: Line) -> MetaRule:
    parts = [part.strip() for part in line.text.split("->")]
    if len(parts) != 2 or not all(parts):
        raise RuleError(line, "the line needs two parts. Write tag->Category, as in author->Author.")
    return MetaRule(parts[0].lower(), category_name(parts[1], line), line)


def parse_url_category_rule(line: Line, *, ignore_case: bool = False) -> UrlCategoryRule:
    parts = [part.strip() for part in line.text.split("->", 2)]
    if len(parts) != 3 or not all(parts):
        raise RuleError(line, "the line needs three parts. Write pattern->Category->Value.")
    pattern = Pattern.java(parts[0], line, ignore_case=ignore_case)
    check_groups(pattern, parts[2])
    return UrlCategoryRule(pattern, category_name(parts[1], line), parts[2].replace("\\#", "#"))


def column_rule(column: str, category: str, line: Line) -> MetaRule:
    return MetaRule(COLUMN_TAG + column.lower(), category_name(category, line), line)


def check_groups(pattern: Pattern, template: str) -> None:
    for number in filter(None, _GROUP_REFERENCE.findall(template)):
        if int(number) > pattern.groups:
            cause = rf"the pattern has no group {number}. Put that part in brackets, or write \$ for a dollar sign."
            raise RuleError(pattern.line, cause)


def category_name(name: str, line: Line) -> str:
    if "." in name:
        raise RuleError(line, "a category name cannot hold a dot, which Elasticsearch reads as nesting. Remove it.")
    if re.search(r"[=#*\x00-\x1f]", name) or len(name) > 100:
        cause = "a category name has at most 100 characters and no =, # or *. Put spaces around the # of a comment."
        raise RuleError(line, cause)
    return name


@dataclass(frozen=True)
class CategoryRules:
    """All of a profile's rules for categories. They give a page its values."""

    by_meta: Sequence[MetaRule]
    by_url: IndexedRules[UrlCategoryRule]
    overridden: Sequence[tuple[str, Line]] = ()  # the names that overrides use

    def __post_init__(self) -> None:
        if len(self.names) > MAX_CATEGORIES:
            line = list(self.names.values())[MAX_CATEGORIES]
            raise RuleError(line, f"a profile has at most {MAX_CATEGORIES} category names. Use more values.")

    @cached_property
    def names(self) -> dict[str, Line]:
        """Each with the line that first uses it."""
        names: dict[str, Line] = {}
        rules: list[MetaRule | UrlCategoryRule] = [*self.by_meta, *self.by_url]
        for name, line in [*((rule.category, rule.line) for rule in rules), *self.overridden]:
            names.setdefault(name, line)
        return names

    @cached_property
    def _by_tag(self) -> dict[str, list[tuple[int, MetaRule]]]:
        by_tag: dict[str, list[tuple[int, MetaRule]]] = {}
        for position, rule in enumerate(self.by_meta):
            by_tag.setdefault(rule.tag, []).append((position, rule))
        return by_tag

    def assign(self, url: str, meta: Mapping[str, Sequence[str]]) -> Iterator[Assignment]:
        for _, (tag, category, line) in sorted(rule for name in meta for rule in self._by_tag.get(name, ())):
            for content in meta[tag]:
                for value in content.split(",") if tag == "keywords" else [content]:
                    yield Assignment(category, value, line)
        for pattern, category, template in self.by_url.candidates(url):
            if match := pattern.search_url(url):
                yield Assignment(category, fill_groups(template, match, unquote), pattern.line)


def fill_groups(template: str, match: regex.Match[str], convert: Callable[[str], str] = str) -> str:
    return _GROUP_REFERENCE.sub(lambda found: convert(match[int(found[1])] or "") if found[1] else "$", template)


def collect(assignments: Iterable[Assignment]) -> dict[str, list[str]]:
    """Each category's distinct values, in the order of the rules."""
    categories: dict[str, list[str]] = {}
    for category, raw_value, _ in assignments:
        if value := " ".join(raw_value.split())[:MAX_VALUE_LENGTH]:
            values = categories.setdefault(category, [])
            if len(values) < MAX_VALUES and value not in values:
                values.append(value)
    return categories
