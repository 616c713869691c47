"""Learns a site's template from a sample of its pages. Their order plays no part."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, takewhile
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from searchbot.extract.result import Extracted
from searchbot.indexing.templates.layout import Layout, Line, margins_of
from searchbot.indexing.templates.template import Template
from searchbot.rules.pages.margins import MARGIN_LINES, SENTENCE_ENDS, LineKind
from searchbot.rules.pages.site_names import MIN_SHARE, SiteName, find_site_name

MIN_PAGES = 5
# Shares of a site's pages.
SOME = 0.2  # is enough for a link above the page's title
MANY = 0.4  # for other lines up there, other links before the text, and descriptions
NEARLY_ALL = 0.8  # for any other line
ALL = 0.98  # of the pages with text of their own, for a sentence that looks like a page's own

_MIN_PAGES_WITH_HEADING = 3
_MAX_LINE_LENGTH = 1000
_LEADING_HEADINGS = 2
_HEADING_END = re.compile(r"\s*\[[^\[\]]{1,30}\]$")
_ID = re.compile(r"[\w:./-]+")
_RIGHTS = re.compile("©|copyright|rights reserved", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[\W_]+")


class Sample(NamedTuple):
    """The little that learning needs of one page."""

    url: str
    title: str
    full_title: str
    is_html: bool
    language: str
    descriptions: list[str]
    headings: list[str]
    lines: list[Line]
    length: int
    clutter: list[str]

    @classmethod
    def of(cls, url: str, page: Extracted, description_tags: Sequence[str]) -> "Sample":
        descriptions = [values[0] for tag in description_tags if (values := page.meta.get(tag))]
        lines = [
            line if len(line.text) <= _MAX_LINE_LENGTH else replace(line, text=line.text[:_MAX_LINE_LENGTH])
            for line in margins_of(page)
        ]
        return cls(
            url, page.title, page.full_title or page.title, page.margins is not None, page.declared_language or "",
            descriptions, page.headings[:MARGIN_LINES], lines, len(page.content), page.clutter,
        )  # fmt: skip


def is_id(title: str) -> bool:
    return bool(_ID.fullmatch(title)) and title.islower()


def learn_template(samples: Iterable[Sample], more_titles: Iterable[str] = ()) -> Template:
    pages = sorted(samples, key=lambda page: page.url)
    name = find_site_name(sorted({*(page.full_title for page in pages), *more_titles} - {""}))
    pages = _distinct(page for page in pages if page.is_html)
    by_language: dict[str, list[Sample]] = {}
    for page in pages:
        by_language.setdefault(page.language, []).append(page)
    parts = [_learn_language(group, name) for group in by_language.values() if len(group) >= MIN_PAGES]
    ids = sum(_is_titled_by_id(page, name) for page in pages)
    return Template(
        name=name,
        titles=frozenset().union(*(part.titles for part in parts)),
        titles_are_ids=ids >= max(_MIN_PAGES_WITH_HEADING, MIN_SHARE * len(pages)),
        descriptions=frozenset().union(*(part.descriptions for part in parts)),
        top=frozenset().union(*(part.top for part in parts)),
        bottom=frozenset().union(*(part.bottom for part in parts)),
        headings=frozenset().union(*(part.headings for part in parts)),
        clutter=frozenset().union(*(part.clutter for part in parts)),
        heading_end=_heading_end(pages),
    )


def _distinct(pages: Iterable[Sample]) -> list[Sample]:
    """Copies and views of one page count once, or its text would seem to recur."""
    by_name = {(page.title, *page.headings[: _LEADING_HEADINGS + 1]): page for page in pages}
    by_text = {tuple(line for line in page.lines if not line.is_heading) or page.url: page for page in by_name.values()}
    return list(by_text.values())


def _learn_language(pages: list[Sample], name: SiteName) -> Template:
    def shared(share: float, texts: Iterable[Iterable[str]], min_pages: int = MIN_PAGES) -> frozenset[str]:
        counts, enough = Counter(chain.from_iterable(map(set, texts))), max(min_pages, share * len(pages))
        return frozenset(text for text, count in counts.items() if count >= enough and text)

    # An h1 is usually the page's own, even where a few pages have the same.
    h1s = {line.text for page in pages for line in page.lines if line.kind == LineKind.H1}
    leading = [page.headings[:_LEADING_HEADINGS] for page in pages]
    candidates = Template(
        name=name,
        titles=shared(MIN_SHARE, ([name.strip(page.title)] for page in pages)),
        descriptions=shared(MANY, (page.descriptions for page in pages)),
        top=shared(SOME, ((line.key for line in page.lines[:MARGIN_LINES]) for page in pages)),
        bottom=shared(NEARLY_ALL, ((line.key for line in page.lines[-MARGIN_LINES:]) for page in pages)),
        headings=shared(MANY, leading) | (shared(SOME / 2, leading, _MIN_PAGES_WITH_HEADING) - h1s),
    )
    # Of the lines that recur, only those count that also stand in a template's place.
    top: dict[float, list[list[str]]] = {SOME: [], MANY: [], NEARLY_ALL: []}
    bottom: list[list[str]] = []
    sentences: list[list[str]] = []
    for page in pages:
        layout = Layout(page.lines, name.strip(page.title), candidates, is_learning=True)
        needed = {page.lines[at].key: _share_needed(page, layout, at) for at in _without_body(page, layout.top)}
        for share, found in top.items():
            found.append([key for key in needed if needed[key] <= share])
        bottom.append([page.lines[at].key for at in _without_body(page, layout.bottom)])
        sentences.append(_plain_sentences(page, layout, name))
    above = frozenset[str]().union(*(shared(share, found) for share, found in top.items()))
    below = shared(NEARLY_ALL, bottom)
    facts = _facts_among(shared(MANY, sentences), pages, above | below)
    clutter = shared(MANY, (page.clutter for page in pages))
    return replace(candidates, top=above - facts, bottom=below - facts, clutter=clutter)


def _plain_sentences(page: Sample, layout: Layout, name: SiteName) -> list[str]:
    """The recurring sentences that touch the page's own text, and are marked up as it is."""

    def is_plain(position: int) -> bool:
        line = page.lines[position]
        is_sentence = line.kind == LineKind.PARAGRAPH and line.text.endswith(SENTENCE_ENDS)
        return is_sentence and not (
            layout.is_above_title(position) or name.is_in(line.text) or _RIGHTS.search(line.text)
        )

    outwards = sorted(layout.top, reverse=True), sorted(layout.bottom)
    return [page.lines[at].text for side in outwards for at in takewhile(is_plain, side)]


def _facts_among(sentences: frozenset[str], pages: list[Sample], template_lines: frozenset[str]) -> set[str]:
    """Unlike a footer, "Contains peanuts." is missing from some pages that have text of their own."""
    texts = [
        {line.text for line in page.lines}
        for page in (pages if sentences else ())
        if any(
            not (line.is_heading or line.kind == LineKind.LINKS or line.key in template_lines) for line in page.lines
        )
    ]
    return {sentence for sentence in sentences if sum(sentence in lines for lines in texts) < ALL * len(texts)}


def _share_needed(page: Sample, layout: Layout, position: int) -> float:
    line, following = page.lines[position], page.lines[position + 1 : position + 3]
    heads_menu = not line.is_prose and position + 1 in layout.top and all(f.kind == LineKind.LINKS for f in following)
    is_banner = line.is_heading and position < (layout.heading or 0)
    is_above = is_banner or (layout.is_above_title(position) and line.kind != LineKind.DATA)
    signs = (line.kind == LineKind.LINKS or (heads_menu and not is_above)) + is_above
    return (NEARLY_ALL, MANY, SOME)[signs]


def _without_body(page: Sample, positions: list[int]) -> list[int]:
    """Prose that makes up most of a page is its content, as on the pages of a product's variants."""
    prose = [at for at in positions if page.lines[at].is_prose]
    is_body = 2 * sum(len(page.lines[at].text) for at in prose) > page.length
    return [at for at in positions if at not in prose] if is_body else positions


def _is_titled_by_id(page: Sample, name: SiteName) -> bool:
    title = name.strip(page.title)
    return is_id(title) and _NOT_LETTERS.sub("", title) in _NOT_LETTERS.sub("", unquote(page.url).lower())


def _heading_end(pages: list[Sample]) -> str:
    """A word in brackets that nearly all subheadings end with, whatever they say."""
    subheadings = {heading for page in pages for heading in page.headings[1:]}
    ends = Counter(found[0].strip() for heading in subheadings if (found := _HEADING_END.search(heading)))
    for end, count in ends.most_common(1):
        on_pages = sum(any(heading.endswith(end) for heading in page.headings) for page in pages)
        if count >= max(2, MIN_SHARE * len(subheadings)) and on_pages >= max(MIN_PAGES, MANY * len(pages)):
            return end
    return ""
