"""overrides.yml: what the owner says of a page, against what the page says."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from searchbot.rules.pages.categories import Assignment, fill_groups
from searchbot.rules.patterns.pattern import Line, Pattern
from searchbot.rules.patterns.pattern_index import IndexedRules
from searchbot.rules.urls.addresses import origin_of, site_of


class Entry(NamedTuple):
    """What overrides.yml sets for one URL or one pattern."""

    subject: str | Pattern  # a URL, or a pattern
    settings: Mapping[str, Any]  # by key, such as title or hide
    categories: Mapping[str, Sequence[str]]
    line: Line


class Setting(NamedTuple):
    """An overridden value, with the entry that set it."""

    value: Any
    entry: Entry


class Override(NamedTuple):
    """What all entries together say of one URL."""

    settings: Mapping[str, Setting]
    categories: Mapping[str, Setting]

    def get(self, key: str, default: Any = None) -> Any:
        return self.settings[key].value if key in self.settings else default

    @property
    def lines(self) -> set[Line]:
        """Of the entries that decide something."""
        return {setting.entry.line for setting in (*self.settings.values(), *self.categories.values())}

    def replace_categories(self, assignments: Iterator[Assignment]) -> Iterator[Assignment]:
        yield from (assignment for assignment in assignments if assignment.category not in self.categories)
        for category, (values, entry) in self.categories.items():
            yield from (Assignment(category, value, entry.line) for value in values)


class _PatternEntry(NamedTuple):
    pattern: Pattern
    entry: Entry


_NOTHING = Override({}, {})


class Overrides:
    """All entries of overrides.yml, indexed to find those for a URL quickly."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self._by_pattern = IndexedRules(_PatternEntry(e.subject, e) for e in entries if isinstance(e.subject, Pattern))
        self._by_place: dict[str, list[Entry]] = {}
        for entry in entries:
            if isinstance(entry.subject, str):
                self._by_place.setdefault(_place(entry.subject), []).append(entry)

    def matching(self, url: str) -> list[Entry]:
        """The strongest first: this very URL, its other spellings, then patterns in the file's order. $1 is filled."""
        named = self._by_place.get(_place(url), ()) if self._by_place else ()
        found = sorted(named, key=lambda entry: entry.subject != url)
        for pattern, entry in self._by_pattern.candidates(url):
            if match := pattern.search_url(url):
                settings: dict[str, Any] = {
                    key: fill_groups(value, match, str if key == "link" else _as_text)
                    for key, value in entry.settings.items()
                    if isinstance(value, str)
                }
                if keywords := entry.settings.get("keywords"):
                    settings["keywords"] = [fill_groups(keyword, match, _as_text) for keyword in keywords]
                categories = {
                    name: [fill_groups(value, match, _as_text) for value in values]
                    for name, values in entry.categories.items()
                }
                found.append(entry._replace(settings={**entry.settings, **settings}, categories=categories))
        return found

    def of(self, url: str) -> Override:
        """Each key and each category is decided by the strongest entry that has it."""
        if not (self.entries and (entries := self.matching(url))):
            return _NOTHING
        settings: dict[str, Setting] = {}
        categories: dict[str, Setting] = {}
        for entry in entries:
            for decided, said in ((settings, entry.settings), (categories, entry.categories)):
                for key, value in said.items():
                    decided.setdefault(key, Setting(value, entry))
        return Override(settings, categories)


def _as_text(part_of_url: str) -> str:
    """A URL can encode line breaks and control characters, which a title must not have."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", unquote(part_of_url))


def _place(url: str) -> str:
    """The same whatever the scheme, a leading www., a final slash or the percent-encoding."""
    return site_of(url) + unquote(url[len(origin_of(url)) :]).rstrip("/")
