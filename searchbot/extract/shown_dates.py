"""A page's own dates among those that it shows, which also belong to comments, teasers and events."""

import re
from itertools import groupby, takewhile
from typing import NamedTuple

from turbohtml import Document, Element

from searchbot.extract.dates import written_date
from searchbot.extract.visible_text import BLOCKS, one_line

_MAX_TIMES = 40  # looked at, at each end of the page
_MAX_UNMARKED_DAYS = 2  # more make a list, such as a change log
_MAX_BYLINE_LENGTH = 200
_LABEL_LENGTH = 30
_SENTENCE_ENDS = tuple(".!?。！？")

_BLOCK = ", ".join(sorted(BLOCKS))
_HEADING = "h1, h2, h3, h4, h5, h6"
_LINKED_HEADING = f":is({_HEADING}):has(a[href]:not([href^='#'])), a[href]:not([href^='#']) :is({_HEADING})"
_BANNER = ":is(header, [role=banner]):not(main *, article *, [role=main] *)"
_ELSEWHERE = "nav, aside, article, blockquote, template, [role=navigation], [role=complementary]"
_OTHERS_NAME = re.compile(r"(?<!has-)comment(?!ary)|repl(y|ies)|related|teaser|sidebar|recent|latest|event", re.I)
_PUBLISHED = re.compile(r"publi|posted|created|pubdate|veröffentlicht|erstellt|pubblicat|опублик|公開|发布", re.I)
_MODIFIED = re.compile(
    r"updated?|modif|edited|changed|revised|lastmod|aktualis|geändert|bearbeitet|à jour|a[ct]+ualiz|aggiorn|bijgewerkt"
    r"|обновл|измен|更新",
    re.I,
)
_CHANGE_WORD = re.compile(f"{_MODIFIED.pattern}|änderung|gewijzigd")
_WITH_YEAR = "//body//text()[contains(., '20')]/parent::*[not(self::script or self::style)]"
_YEAR = re.compile(r"20\d\d(?!\d)")
# It begins a line or a part of one, unlike "The law was last changed on".
_LAST_CHANGE = re.compile(
    r"(?:^|[·|•–—.(] ?|- )(?:(?:this |the )?(?:page|article|document) (?:was )?)?"
    r"(?:(?:last )?(?:edited|modified|updated?|changed|revised)(?: on|:| (?=\d))|last (?:edited|modified|updated)"
    r"|zuletzt (?:geändert|bearbeitet|aktualisiert)|letzte (?:änderung|aktualisierung)|laatst (?:gewijzigd|bijgewerkt)"
    r"|dernière (?:modification|mise à jour)|[úu]ltima (?:modifica|actualiza|atualiza)"
    r"|последнее изменение|最終更新|最后更新)",
    re.I,
)


class Times(NamedTuple):
    """The dates that a page shows for itself."""

    published: str | None = None
    modified: str | None = None


def own_times(document: Document, language: str | None) -> Times:
    if not (times := document.select("time")):
        return Times()
    del times[_MAX_TIMES:-_MAX_TIMES]
    heading = _main_heading(document)
    found: dict[str, list[str]] = {}
    for time in times:
        if not (_belongs_to(heading, time) and (meaning := _meaning(time))):
            continue
        if moment := written_date(time.attr("datetime") or "") or written_date(one_line(time.text), language):
            found.setdefault(meaning, []).append(moment)
    published, modified, unmarked = (found.get(meaning, []) for meaning in ("published", "modified", "unmarked"))
    if len({moment[:10] for moment in (*published, *unmarked)}) > _MAX_UNMARKED_DAYS:
        published, unmarked = published if len(set(published)) == 1 else [], []
    return Times(next(iter(published + unmarked), None), next(iter(modified), None))


def stated_change(document: Document, language: str | None) -> str | None:
    """From a line such as "This page was last edited on 4 May 2022". Several such lines make a list."""
    elements = document.xpath(_WITH_YEAR) if _may_state_change(document) else []
    assert isinstance(elements, list), "the path selects nodes"
    del elements[_MAX_TIMES // 4 : -_MAX_TIMES // 4]
    days = set()
    for element in elements:
        assert isinstance(element, Element), "the path selects parents"
        block = element.closest(_BLOCK) or element
        if len(text := block.text) > 5 * _MAX_BYLINE_LENGTH or not _YEAR.search(text) or block.tag == "pre":
            continue
        line = one_line(text)
        label = _LAST_CHANGE.search(line) if len(line) <= _MAX_BYLINE_LENGTH else None
        if (label or "lastmod" in (block.attr("id") or "")) and _belongs_to(_main_heading(document), element):
            days.add(written_date(line[label.end() :][: 2 * _LABEL_LENGTH] if label else line, language))
    return days.pop() if len(days) == 1 else None


def _may_state_change(document: Document) -> bool:
    """A quick look at the words before the first and last years, which spares most pages the search of the tree."""
    text = document.text
    years = [found.start() for found in _YEAR.finditer(text)]
    del years[_MAX_TIMES:-_MAX_TIMES]
    if any(_CHANGE_WORD.search(text[max(0, at - _MAX_BYLINE_LENGTH) : at].lower()) for at in years):
        return True
    return bool(years) and document.select_one("[id*=lastmod]") is not None


def _main_heading(document: Document) -> Element | None:
    selectors = (":is(main, [role=main]) h1", f"h1:not({_BANNER} *, {_LINKED_HEADING})", ":is(main, article) h2", "h1")
    return next((heading for heading in map(document.select_one, selectors) if heading is not None), None)


def _belongs_to(heading: Element | None, time: Element) -> bool:
    """Whether nothing between the two makes the time part of something else."""
    shared = list(heading.ancestors) if heading is not None else []
    for box in takewhile(lambda node: node not in shared, (time, *time.ancestors)):
        if not isinstance(box, Element) or box.tag == "body":
            break
        if _is_other_item(box) and not _is_only_article(box, heading):
            return False
    return heading is None or not _is_teaser(heading)


def _is_other_item(box: Element) -> bool:
    if box.matches(f"{_ELSEWHERE}, {_BANNER}") or _OTHERS_NAME.search(f"{box.attr('class')} {box.attr('id')}"):
        return True
    if box.tag in ("li", "tr") and box.parent and len(box.parent.select(f"{box.tag}:has(a[href]):has(time)")) > 1:
        return True
    return len(box.text) < 5 * _MAX_BYLINE_LENGTH and box.select_one(_LINKED_HEADING) is not None


def _is_only_article(box: Element, heading: Element | None) -> bool:
    """Some themes put the title above the article."""
    if box.tag != "article" or (heading is not None and heading.closest("article")) or box.select_one(_LINKED_HEADING):
        return False
    return box.parent is not None and len(box.parent.select("article:not(article *)")) == 1


def _is_teaser(heading: Element) -> bool:
    """On a list of posts, the first heading is that of another page."""
    if not heading.matches(_LINKED_HEADING):
        return False
    return heading.tag != "h1" or len((heading.closest("body") or heading).select("article h1")) > 1


def _meaning(time: Element) -> str | None:
    """By its markup, or else by the words before it. A date in a sentence may be that of anything."""
    line, text = one_line((time.closest(_BLOCK) or time).text), one_line(time.text)
    before = line.partition(text)[0] if text else line
    label = re.split(r"\d", before[-_LABEL_LENGTH:])[-1] if len(line) <= _MAX_BYLINE_LENGTH else ""  # after other dates
    names = " ".join([*time.attrs, time.attr("class") or "", time.attr("itemprop") or ""])
    around = (time.parent.attr("class") or "") if isinstance(time.parent, Element) else ""
    for words in (label, names, text, around):
        if _PUBLISHED.search(words):
            return "published"
        if _MODIFIED.search(words):
            return "modified"
    own_line = _own_line(time)
    return None if own_line.endswith(_SENTENCE_ENDS) and own_line != text else "unmarked"


def _own_line(time: Element) -> str:
    """The text between the blocks before and after it. A date may stand directly in an article."""
    block, holders = time.closest(_BLOCK) or time, (time, *time.ancestors)
    runs = groupby(block.children, lambda node: isinstance(node, Element) and node.tag in BLOCKS)
    lines = (list(run) for _, run in runs)
    line = next((nodes for nodes in lines if any(node in holders for node in nodes)), [time])
    return one_line("".join(node.text for node in line))
