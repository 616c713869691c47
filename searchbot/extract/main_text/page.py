"""Chooses the method for a page, and turns the chosen blocks into lines, headings and sections."""

from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

from turbohtml import Document

from searchbot.document import Section
from searchbot.extract.images import with_image_texts
from searchbot.extract.main_text.landmarks import outside_landmarks
from searchbot.extract.main_text.skip_links import skip_links
from searchbot.extract.realignment import realign, with_lost_titles
from searchbot.extract.sections import find_sections
from searchbot.extract.visible_text import HEADINGS, INVISIBLE, Outline, one_line, split_lines
from searchbot.rules.pages.margins import SHORT_PAGE_LINES, wording_of
from searchbot.rules.pages.regions import Boilerplate

if TYPE_CHECKING:
    from searchbot.extract.main_text.model import Model

_MAX_PLAIN_CLASSES = 25
_BLOCKS_PER_FURTHER_CLASS = 25  # a long page needs more
_MAX_MODELLED_BOXES = 20_000  # bounds the model's memory
_MAX_SUMMARY_LENGTH = 1000
_MIN_SITE_SCRIPTS = 3


class PageText(NamedTuple):
    """The text of a page that is indexed, and the headings and sections in it."""

    lines: list[str]
    headings: list[str]
    sections: list[Section]
    clutter: Sequence[str] = ()  # the wording of the first and last lines that only the model took out


def page_text(document: Document, boilerplate: Boilerplate, model: "Model | None" = None) -> PageText:
    """May change the document. A `model` stands in for the shipped one."""
    summary = summary_of(document) if boilerplate == "auto" else ""
    is_published = boilerplate == "auto" and _is_published(document)
    outline = Outline(document.remove(INVISIBLE))
    if boilerplate == "off" or not outline.blocks:
        return _text_of(outline, [True] * len(outline.blocks))
    # trafilatura and numpy take longer to import than a small site takes to crawl.
    if boilerplate == "trafilatura":
        from searchbot.extract.main_text.by_trafilatura import trafilatura_lines

        sections = find_sections(outline, [True] * len(outline.blocks))
        for link in outline.permalinks:
            link.clear()
        if lines := trafilatura_lines(document):
            whole = "\n".join(outline.blocks)
            text = with_lost_titles(sections, whole, "\n".join(lines))
            found = set(lines := text.split("\n"))
            headings = _headings(outline, [block in found for block in outline.blocks])
            return PageText(lines, headings, realign(sections, whole, text))
    kept = plain = outside_landmarks(outline)
    if boilerplate == "auto" and _needs_model(outline, kept, is_published):
        from searchbot.extract.main_text.learned import content_blocks

        kept = content_blocks(outline, kept, summary, model)
    for block in skip_links(document, outline, kept):
        kept[block] = False
    chosen = _text_of(outline, kept if any(kept) else [True] * len(kept))
    return chosen if kept is plain else chosen._replace(clutter=_clutter(outline, plain, kept))


def _clutter(outline: Outline, plain: list[bool], kept: list[bool]) -> list[str]:
    blocks = list(compress(zip(outline.blocks, kept, strict=True), plain))
    ends = (*blocks[:SHORT_PAGE_LINES], *blocks[-SHORT_PAGE_LINES:])
    return sorted({wording_of(block) for block, is_kept in ends if not is_kept} - {""})


def summary_of(document: Document) -> str:
    """The title and descriptions, which help to recognise content and never become part of it."""
    found = document.select("head > title") + document.select(
        "meta:is([name=description], [property='og:description'])"
    )
    return one_line(" ".join(element.attr("content") or element.text for element in found)[:_MAX_SUMMARY_LENGTH])


def _is_published(document: Document) -> bool:
    """Whether the page has a feed, a card for social media or a site's scripts, as blogs and news have.

    A manual must work from any folder, so its scripts have relative addresses.
    """
    return bool(document.select("meta[property^='og:']") or document.select("link:is([type*=rss], [type*=atom])")) or (
        len(document.select("script:is([src^='/'], [src^=http])")) >= _MIN_SITE_SCRIPTS
    )


def _needs_model(outline: Outline, kept: list[bool], is_published: bool) -> bool:
    """Teasers, promotions and widgets take many classes to lay out. Manuals and intranet pages have few."""
    if len(kept) <= SHORT_PAGE_LINES or max(len(outline.boxes), len(kept)) > _MAX_MODELLED_BOXES:
        return False
    if is_published and not outline.permalinks:  # marks such as ¶ give away a manual that is published too
        return True
    if sum(kept) <= SHORT_PAGE_LINES:
        return False
    classes = " ".join({box.classes for box in outline.boxes if box.tag == "div"})
    return len(set(classes.split())) > _MAX_PLAIN_CLASSES + sum(kept) / _BLOCKS_PER_FURTHER_CLASS


def _text_of(outline: Outline, kept: list[bool]) -> PageText:
    text = "\n".join(compress(outline.blocks, kept))
    text, sections = with_image_texts(text, find_sections(outline, kept), outline, kept)
    return PageText(split_lines(text) if text else [], _headings(outline, kept), sections)


def _headings(outline: Outline, kept: list[bool]) -> list[str]:
    """Those of the kept text, and the page's first h1 if none of them is an h1."""
    boxes = [box for box in outline.boxes if box.tag in HEADINGS]
    chosen = [box for box in boxes if kept[box.start]]
    if all(box.tag != "h1" for box in chosen):
        chosen = [box for box in boxes if box.tag == "h1"][:1] + chosen
    return [" ".join(outline.blocks[box.start : box.stop]).replace("\n", " ") for box in chosen]
