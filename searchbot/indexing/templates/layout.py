"""Which lines of a page stand where a template does: before its own text begins, or after it has ended."""

import re
from collections.abc import Iterator

import msgspec

from searchbot.extract.result import Extracted
from searchbot.indexing.templates.template import Template
from searchbot.rules.pages.margins import (
    MARGIN_LINES,
    PAGER_LABEL,
    SENTENCE_ENDS,
    SHORT_PAGE_LINES,
    LineKind,
    margin_lines,
    wording_of,
)

_MAX_SHORT_LINE = 80
_MAX_VALUE_LENGTH = 40
_MAX_LABEL_LENGTH = 30
_MAX_OWN_LINES = 3  # short ones among the template's, such as a date or an author
_COLONS = (":", "：")
_PROPERTY = re.compile(r"[^:：]{1,30}(?:: |：).{1,60}")


class Line(msgspec.Struct, frozen=True, gc=False):
    """One line of a page's margins."""

    text: str
    kind: str  # a LineKind
    is_heading: bool

    @property
    def key(self) -> str:
        """What recurs. A menu with a label, such as "Languages: de | en", recurs whatever it offers."""
        if self.kind == LineKind.LINKS and " | " in self.text and ": " in self.text:
            return self.text.partition(": ")[0] + ": …"
        if self.kind == LineKind.LINKS and len(PAGER_LABEL.findall(self.text)) > 1:
            return "…: …, …: …"
        return self.text

    @property
    def is_prose(self) -> bool:
        is_text = self.kind != LineKind.LINKS and not self.is_heading
        return is_text and (len(self.text) > _MAX_SHORT_LINE or self.text.endswith(SENTENCE_ENDS))


def margins_of(page: Extracted) -> list[Line]:
    texts, headings = margin_lines(page.content.split("\n")), set(page.headings)
    if page.cut or len(texts) != len(page.margins or ""):
        return []
    return list(map(Line, texts, page.margins or "", map(headings.__contains__, texts)))


class Layout:
    """Finds the page's own heading and the template's lines, as positions in its margins."""

    def __init__(self, lines: list[Line], title: str, template: Template, *, is_learning: bool = False) -> None:
        """Labels are told from template lines only while learning, where all pages have a say."""
        self._is_learning = is_learning
        self._lines = lines
        self._title = title
        self._template = template
        self.heading = self._own_heading()
        self.top = list(self._top()) if template.top or template.headings else []
        self.bottom = self._bottom() if template.bottom else []
        self._add_clutter()
        self._spare_own_text()

    def is_above_title(self, position: int) -> bool:
        """What stands above the page's own h1 is seldom content."""
        return self.heading is not None and position < self.heading and self._lines[self.heading].kind == LineKind.H1

    def _own_heading(self) -> int | None:
        """The h1, or else the first heading, if none of the page's own text comes before it."""
        found: list[int] = []
        for position, line in enumerate(self._lines[:MARGIN_LINES]):
            if line.is_heading and line.text not in self._template.headings:
                found.append(position)
            elif self._begins_own_text(position):
                break
        if title := next((self._lines[at].text for at in found if self._lines[at].kind == LineKind.H1), None):
            return max(at for at in found if self._lines[at].text == title)  # a table of contents has it first
        return found[0] if found else None

    def _begins_own_text(self, position: int) -> bool:
        line, following = self._lines[position], self._after(position)
        if line.is_heading and following:
            return not (line.kind == LineKind.H1 or following.is_heading or following.kind == LineKind.LINKS)
        template = self._template
        return line.is_prose and line.key not in template.top and not self._is_clutter(line)

    def _is_clutter(self, line: Line) -> bool:
        return bool(self._template.clutter) and wording_of(line.text) in self._template.clutter

    def _top(self) -> Iterator[int]:
        template, own_lines = self._template, 0
        for position, line in enumerate(self._lines[:MARGIN_LINES]):
            recurs = line.key in template.top
            if position == self.heading:
                continue
            if self.is_above_title(position):
                if recurs or (line.is_heading and line.text in template.headings):
                    yield position
            elif (recurs and self._is_banner(position)) or self._is_own_menu_entry(position):
                yield position
            elif line.kind == LineKind.DATA or (line.is_heading and line.kind != LineKind.H1):
                return
            elif not recurs or line.is_heading or self._is_property(line):
                own_lines += line.kind != LineKind.LINKS
                if line.is_prose or own_lines > _MAX_OWN_LINES:
                    return
            elif self._is_label(position, template.top):
                return
            else:
                yield position

    def _is_own_menu_entry(self, position: int) -> bool:
        """A menu's link to this very page reads like the page's heading."""
        line, before = self._lines[position], self._lines[position - 1]
        if self.heading is None or position <= self.heading + 1 or line != self._lines[self.heading]:
            return False
        return line.kind == before.kind == LineKind.LINKS and {line.key, before.key} <= self._template.top

    def _is_banner(self, position: int) -> bool:
        """A heading that many pages share above their own, such as the site's name."""
        line = self._lines[position]
        if not (line.is_heading and line.text in self._template.headings):
            return False
        if self.heading is None:
            return line.kind == LineKind.H1 and line.text != self._title
        return position < self.heading and line.kind in (LineKind.H1, LineKind.LINKS)

    def _bottom(self) -> list[int]:
        lines, recurring = self._lines, self._template.bottom
        first = max(len(lines) - MARGIN_LINES, 0 if self.heading is None else self.heading + 1)
        found: dict[str, int] = {}
        own_lines = 0
        for position in reversed(range(first, len(lines))):
            line = lines[position]
            # A line that comes again is the page's own, as on the page of the licence that every footer names.
            recurs = line.key in recurring and line.key not in found
            if line.kind == LineKind.DATA or (line.is_prose and not recurs):
                break
            if line.is_heading and not (recurs and position + 1 in found.values()):
                break
            if recurs and not self._is_property(line):
                found[line.key] = position
            elif (own_lines := own_lines + (line.kind != LineKind.LINKS)) > _MAX_OWN_LINES:
                break
        return [position for position in found.values() if not self._is_label_or_value(position, found)]

    def _is_label_or_value(self, position: int, found: dict[str, int]) -> bool:
        recurring = self._template.bottom
        if self._is_label(position, recurring):
            return True
        if position - 1 in (-1, self.heading) or self._lines[position].kind == LineKind.LINKS:
            return False
        before = self._lines[position - 1]
        return self._is_label(position - 1, recurring) or (before.is_heading and position - 1 not in found.values())

    def _is_label(self, position: int, recurring: frozenset[str]) -> bool:
        """Whether it names what follows, as "Weight" and "Returns" do."""
        line, value = self._lines[position], self._after(position)
        if not (self._is_learning and line.key in recurring) or self._template.name.is_in(line.text):
            return False
        if line.text.endswith(_COLONS):
            return value is not None
        if value is None or value.is_heading or LineKind.LINKS in (line.kind, value.kind):
            return False
        if line.is_prose or len(line.text) > _MAX_LABEL_LENGTH:
            return False
        is_own, is_short = value.key not in recurring, len(value.text) <= _MAX_VALUE_LENGTH
        if line.is_heading or line.text.count(" ") < 2:
            return is_own or (is_short and position >= (self.heading or 0))
        return is_own and is_short and not value.is_prose

    @staticmethod
    def _is_property(line: Line) -> bool:
        return line.kind != LineKind.LINKS and bool(_PROPERTY.fullmatch(line.text))

    def _after(self, position: int) -> Line | None:
        return self._lines[position + 1] if position + 1 < len(self._lines) else None

    def _add_clutter(self) -> None:
        """The model is not asked about a short page, which therefore loses what the model takes from the others."""
        for position, line in enumerate(self._lines if len(self._lines) <= SHORT_PAGE_LINES else ()):
            is_clutter = line.kind != LineKind.DATA and not line.is_heading and self._is_clutter(line)
            if is_clutter and position not in (*self.top, *self.bottom):
                (self.top if position < (self.heading or 0) else self.bottom).append(position)

    def _spare_own_text(self) -> None:
        """Prose stays on a page that has nothing else to say, or whose title it repeats."""
        lines, taken = self._lines, {*self.top, *self.bottom}
        if not taken:
            return
        is_emptied = all(line.is_heading or at in taken for at, line in enumerate(lines))
        spared = {
            at
            for at in taken
            if not self.is_above_title(at) and lines[at].is_prose and (is_emptied or self._names_page(lines[at].text))
        }
        if len(taken - spared) == len(lines):
            spared = taken
        self.top, self.bottom = ([at for at in side if at not in spared] for side in (self.top, self.bottom))

    def _names_page(self, text: str) -> bool:
        title = self._title
        may_name = title and title not in self._template.titles and title.casefold() in text.casefold()
        return bool(may_name and re.search(rf"(?i)(?<!\w){re.escape(title)}(?!\w)", text))
