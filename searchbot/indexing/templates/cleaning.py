"""Takes a site's template out of one page's extract."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from searchbot.document import Section
from searchbot.extract.result import Extracted
from searchbot.indexing.templates.layout import Layout, Line, margins_of
from searchbot.indexing.templates.learning import is_id
from searchbot.indexing.templates.template import NO_TEMPLATE, Template
from searchbot.rules.pages.margins import MARGIN_LINES, SHORT_PAGE_LINES, LineKind

_OPENING_LENGTH = 2000
_FRONT_PAGE = re.compile(r"/(?:(?:index|default)\.\w+)?$", re.IGNORECASE)

Cut = tuple[int, int]  # from one offset in the content up to another


class Removal(NamedTuple):
    """One thing that the template took from a page."""

    part: str  # title, description, text, heading or abstract
    text: str


class Cleaned(NamedTuple):
    """A page without its site's template."""

    page: Extracted
    removals: Sequence[Removal] = ()

    @property
    def shared_descriptions(self) -> list[str]:
        """They give no abstract. They stay among the meta tags, which rules may map to categories."""
        return [text for part, text in self.removals if part == "description"]


def clean(url: str, page: Extracted, template: Template) -> Cleaned:
    """The given extract stays as it is."""
    if template is NO_TEMPLATE:
        return Cleaned(page)
    is_title_final = "title" in page.filled_by
    cleaned = replace(page, title=page.title if is_title_final else template.name.strip(page.title))
    removals = list[Removal]()
    if page.margins is not None:
        is_nameless = not is_title_final and _is_nameless(url, cleaned.title, template)
        lines = margins_of(page) if is_nameless or _may_change_text(cleaned, template) else []
        layout = Layout(lines, cleaned.title, template)
        is_retitled = is_nameless and _retitle(cleaned, lines, layout, template)
        if lines:
            removals += _remove_lines(cleaned, lines, layout, template)
            removals += _remove_headings(cleaned, [removal.text for removal in removals], template)
            if is_retitled or layout.top:
                removals += _open_at_heading(cleaned, lines, layout)
        removals += _shared_descriptions(cleaned, template)
    if cleaned.title != page.title:
        removals.insert(0, Removal("title", page.title))
    return Cleaned(cleaned, removals)


def _may_change_text(page: Extracted, template: Template) -> bool:
    """A quick look that spares the pages of a site whose template is little more than its name."""
    if template.top or template.bottom or template.heading_end:
        return True
    is_short = len(page.margins or "") <= SHORT_PAGE_LINES
    return bool(template.clutter and is_short) or not template.headings.isdisjoint(page.headings)


def _is_nameless(url: str, title: str, template: Template) -> bool:
    """Whether the title does not name the page. The site's name does name a front page."""
    if title in template.titles or (template.titles_are_ids and is_id(title)):
        return True
    return template.name.is_all_of(title) and not _FRONT_PAGE.search(url)


def _retitle(page: Extracted, lines: list[Line], layout: Layout, template: Template) -> bool:
    """The title gives way to the page's heading, if it has one."""
    if (at := layout.heading) is not None:
        heads_links = any(line.kind == LineKind.LINKS for line in lines[at + 1 : at + 2])
        heading = "" if heads_links and lines[at].kind != LineKind.H1 and is_id(page.title) else lines[at].text
    else:
        # The first heading may be the site's name, and the one after it may be anywhere in the text.
        first = page.headings[: 1 if page.margins else 2]
        own = (text for text in first if text not in template.headings and text != page.title)
        heading = "" if is_id(page.title) else next(own, "")
    page.title = heading.removesuffix(template.heading_end).strip() or page.title
    return bool(heading)


def _remove_lines(page: Extracted, margins: list[Line], layout: Layout, template: Template) -> list[Removal]:
    heading_end, empty_headings = template.heading_end, _empty_headings(page, template)
    if not (layout.top or layout.bottom or heading_end or empty_headings):
        return []
    content, lines = page.content, page.content.split("\n")
    skipped = len(lines) - len(margins)
    taken = sorted({at if at < MARGIN_LINES else at + skipped for at in (*layout.top, *layout.bottom)} | empty_headings)
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    cuts = [(starts[at], starts[at + 1]) for at in taken]
    removed = [lines[at] for at in taken]
    if heading_end:
        marked = {heading for heading in page.headings if heading.endswith(heading_end) and heading != heading_end}
        for at, line in enumerate(lines):
            if line in marked and at not in taken:
                cuts.append((starts[at] + len(line.removesuffix(heading_end).rstrip()), starts[at + 1] - 1))
        removed += [heading_end] * (len(cuts) > len(taken))
    if not cuts:
        return []
    cuts.sort()
    kept = zip([0, *(stop for _, stop in cuts)], [*(start for start, _ in cuts), len(content)], strict=True)
    page.content = "".join(content[start:stop] for start, stop in kept).removesuffix("\n")
    page.sections = _moved(page.sections, cuts, len(page.content))
    gone = "\n".join(removed)
    page.emphases = [text for text in page.emphases if text not in gone or text in page.content]
    page.link_texts = {
        url: left
        for url, texts in page.link_texts.items()
        if (left := [text for text in texts if text not in gone or text in page.content])
    }
    if page.opening is not None:
        for text in removed:
            page.opening = page.opening.replace(text, "", -1 if text == heading_end else 1)
    return [Removal("text", text) for text in removed]


def _empty_headings(page: Extracted, template: Template) -> set[int]:
    """The lines of shared headings with nothing under them, as "Contents" is once its links have gone."""
    content, starts = page.content, {section.start for section in page.sections}
    return {
        content.count("\n", 0, start)
        for start, title_end, end, _ in page.sections
        if title_end == end and end + 1 in starts and page.title != content[start:end] in template.headings
    }


def _moved(sections: list[Section], cuts: list[Cut], length: int) -> list[Section]:
    """A section goes with its title."""
    starts, removed = [start for start, _ in cuts], [0, *accumulate(stop - start for start, stop in cuts)]

    def move(offset: int) -> int:
        before = bisect_right(starts, offset)
        beyond = max(0, cuts[before - 1][1] - offset) if before else 0
        return min(offset - removed[before] + beyond, length)

    moved = (Section(move(start), move(title_end), move(end + 1), anchor) for start, title_end, end, anchor in sections)
    return [
        section._replace(end=max(section.title_end, section.end - (section.end < length)))
        for section in moved
        if section.title_end > section.start
    ]


def _remove_headings(page: Extracted, removed_lines: list[str], template: Template) -> list[Removal]:
    """The first heading may be one that the text never had, such as the site's name in a banner."""
    gone = [text for text in page.headings if text in removed_lines]
    gone += [text for text in page.headings[:1] if text in template.headings and text != page.title]
    gone = [text for text in gone if f"\n{text}\n" not in f"\n{page.content}\n"]
    end = template.heading_end
    page.headings = [text.removesuffix(end).rstrip() or text for text in page.headings if text not in gone]
    return [Removal("heading", text) for text in dict.fromkeys(gone) if text not in removed_lines]


def _open_at_heading(page: Extracted, lines: list[Line], layout: Layout) -> list[Removal]:
    """What is left between the template and the heading, such as a table of contents, makes a poor abstract."""
    skipped = [line.text for at, line in enumerate(lines[: layout.heading or 0]) if at not in layout.top]
    if not skipped or page.opening is not None or lines[layout.heading or 0].kind != LineKind.H1:
        return []
    page.opening = page.content.split("\n", len(skipped))[-1][:_OPENING_LENGTH]
    return [Removal("abstract", " ".join(skipped))]


def _shared_descriptions(page: Extracted, template: Template) -> list[Removal]:
    shared = template.descriptions.intersection(values[0] for values in page.meta.values() if values)
    return [Removal("description", text) for text in sorted(shared)] if page.content and not page.abstract else []
