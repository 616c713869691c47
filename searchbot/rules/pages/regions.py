"""Keep and ignore rules, and fields: which parts of a page are indexed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from searchbot.rules.pages.categories import FIELD_TAG
from searchbot.rules.pages.field_rules import FieldRule
from searchbot.rules.pages.file_types import FileRules
from searchbot.rules.patterns.pattern import Line, Pattern

Boilerplate = Literal["auto", "trafilatura", "off"]
DocumentField = Literal["title", "abstract", "published", "modified", "language"]


class Span(NamedTuple):
    """Where a region stands in a page's HTML, and whether its end marker was found."""

    start: int
    stop: int
    closed: bool = True


@dataclass(frozen=True)
class Region:
    """A keep or ignore rule, which selects a part of a page by markers or by a CSS selector."""

    line: Line
    keeps: bool
    markers: tuple[Pattern, Pattern] | None = None
    css: str | None = None
    url: Pattern | None = None

    def spans(self, source: str) -> Iterator[Span]:
        """What the markers enclose. The markers themselves are neither kept nor left behind."""
        if self.markers is None:
            return
        begin, end = self.markers
        position = 0
        while position < len(source) and (opening := begin.search(source, position)):
            start = opening.end() if self.keeps else opening.start()
            closing = end.search(source, opening.end())
            if closing is None:
                yield Span(start, len(source), closed=False)
                return
            yield Span(start, closing.start() if self.keeps else closing.end())
            position = max(closing.end(), position + 1)


class PageField(NamedTuple):
    """Selects the values of an entry of fields from a page."""

    css: str | None
    xpath: str | None
    attribute: str | None
    url: Pattern | None
    fills: DocumentField | None = None  # or else a category
    line: Line | None = None

    @property
    def tag(self) -> str:
        """The name under which its values stand among a page's meta tags."""
        return f"{FIELD_TAG}{(self.css, self.xpath, self.attribute, self.url and self.url.source)}"


@dataclass(frozen=True)
class TextRules:
    """All that a profile says about turning a page into text."""

    regions: tuple[Region, ...] = ()
    boilerplate: Boilerplate = "auto"
    files: FileRules = field(default_factory=FileRules)
    source_rules: tuple[FieldRule, ...] = ()  # exclude_by_field on html, which only the worker sees
    fields: tuple[PageField, ...] = ()

    def for_url(self, url: str) -> "TextRules":
        if not (any(region.url for region in self.regions) or any(rule.url for rule in self.fields)):
            return self
        regions = tuple(region for region in self.regions if not region.url or region.url.search_url(url))
        fields = tuple(rule for rule in self.fields if not rule.url or rule.url.search_url(url))
        return replace(self, regions=regions, fields=fields)

    def meaning(self) -> str:
        """The same for rules that give the same text, wherever their lines stand."""
        regions = [(rule.keeps, rule.css, [marker.source for marker in rule.markers or ()]) for rule in self.regions]
        sources = [[pattern.source for pattern in rule.patterns] for rule in self.source_rules]
        fields = sorted({rule.tag for rule in self.fields})
        fields += [f"{position} {rule.fills} {rule.tag}" for position, rule in enumerate(self.fields) if rule.fills]
        return repr((self.boilerplate, regions, sources, self.files.meaning(), *fields))
