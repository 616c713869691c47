"""The parts of a page that its own markup calls navigation, site header or footer, sidebar or cookie notice."""

import re
from collections import Counter
from enum import IntEnum, auto
from functools import cached_property, lru_cache
from itertools import accumulate
from operator import attrgetter

from searchbot.extract.visible_text import Box, Outline


class _Claim(IntEnum):
    """What a box's tag, role or names say that it is."""

    CONTENT = auto()
    CONTENTS = auto()  # a table of contents
    NAVIGATION = auto()
    FRAME = auto()  # header or footer
    ASIDE = auto()
    NOTICE = auto()
    DIALOG = auto()  # a notice if it speaks of cookies
    LINKS = auto()  # navigation if it is mostly links: a canteen has a menu too


_BY_ROLE = {
    **dict.fromkeys(("main", "article", "doc-footnote", "note"), _Claim.CONTENT),
    **dict.fromkeys(("navigation", "search", "menubar"), _Claim.NAVIGATION),
    **dict.fromkeys(("banner", "contentinfo"), _Claim.FRAME),
    "complementary": _Claim.ASIDE,
}
_BY_TAG = {
    **dict.fromkeys(("main", "article"), _Claim.CONTENT),
    **dict.fromkeys(("nav", "search"), _Claim.NAVIGATION),
    **dict.fromkeys(("header", "footer"), _Claim.FRAME),
    "aside": _Claim.ASIDE,
}
_BY_NAME = {
    _Claim.NAVIGATION: "(site|page|global|main|top|side|left|doc|mobile)?[-_]?nav(igation|bar)?[-_]?(header|footer)?"
    "|breadcrumbs?",
    _Claim.FRAME: "(site|page|global|main)?[-_]?(header|footer)|masthead|hd|ft",
    _Claim.ASIDE: "(site|page|main|left|right)?[-_]?side-?bar([-_](left|right))?",
    # The products that draw most cookie notices name them after themselves.
    _Claim.NOTICE: "(onetrust|optanon|didomi|usercentrics|osano|truste|iubenda-cs|cky|cmplz|qc-cmp2?)([-_].*)?"
    "|cmpbox|cc-(window|banner)|klaro",
    _Claim.LINKS: "path",
}
_NAME = re.compile("|".join(f"(?P<{claim.name}>{pattern})" for claim, pattern in _BY_NAME.items()))
_IN_NAME_OF_NOTICE = re.compile(
    "(cookie|consent|gdpr)s?[-_]*(banner|bar|notice|consent|popup|dialog|law|modal|overlay)"
    "|cookiebot(dialog|widget)|borlabscookie"
)
_IN_NAME_OF_LINKS = re.compile("nav|menu|crumb|sidebar|banner|skip|pagination|lang(uages?)?$")
_MAX_NAME_LENGTH = 60
_CONTAINERS = frozenset({"div", "ul", "ol", "p", "table", "td", "form", "center", "dialog", "section"})
_MAY_CLAIM = _CONTAINERS.union(_BY_TAG)  # without a role
_SECTIONS = frozenset({"section", "chapter", "appendix", "preface", "blockquote", "figure", "li"})  # tags or classes
_DIALOG_ROLES = ("dialog", "alertdialog")
_COOKIES = re.compile("cookie", re.IGNORECASE)
_NOTICE_OPENING = 30  # blocks
_CHARACTERS_PER_MENTION = 400
_MOSTLY = 0.5
_LONG_PROSE = 1000
_REPEATED = 3
_KIND = attrgetter("tag", "classes", "role")


def outside_landmarks(outline: Outline) -> list[bool]:
    """For each block. A box that makes a claim is spared when its place or its size belies it."""
    page = _Page(outline)
    kept = [True] * len(outline.blocks)
    dropped_until = 0
    for box in outline.boxes:
        if box.start < dropped_until or not (box.tag in _MAY_CLAIM or box.role):
            continue
        if (claim := _claim(*box[:4])) and page.is_landmark(box, claim):
            kept[box.start : box.stop] = [False] * (box.stop - box.start)
            dropped_until = box.stop
    if page.title >= 0:
        kept[page.title] = True
    return kept


@lru_cache(maxsize=4096)
def _claim(tag: str, classes: str, id_: str, role: str) -> _Claim | None:
    if tag == "nav" and (role == "doc-toc" or not {"toc", "contents"}.isdisjoint(classes.split())):
        return _Claim.CONTENTS
    if tag == "main" and role in ("none", "presentation"):
        return None
    if claim := _BY_ROLE.get(role) or _BY_TAG.get(tag):
        return claim
    if tag not in _CONTAINERS:
        return None
    # A section's id is made from its heading, which may well be "Navigation".
    names = classes if tag == "section" or "section" in classes else f"{classes} {id_}"
    claims = [claim for name in names.split() if (claim := _claim_of_name(name))]
    if tag == "dialog" or role in _DIALOG_ROLES:
        claims.append(_Claim.DIALOG)
    return min(claims) if claims else None


@lru_cache(maxsize=8192)
def _claim_of_name(name: str) -> _Claim | None:
    if len(name := name.lower()) >= _MAX_NAME_LENGTH:
        return None
    if (found := _NAME.fullmatch(name)) and found.lastgroup:
        return _Claim[found.lastgroup]
    if _IN_NAME_OF_NOTICE.search(name):
        return _Claim.NOTICE
    return _Claim.LINKS if _IN_NAME_OF_LINKS.search(name) else None


class _Page:
    """What is needed to judge a claim, gathered once so that no judgement reads the whole page."""

    def __init__(self, outline: Outline) -> None:
        self._boxes = boxes = outline.boxes
        lengths = list(map(len, outline.blocks))
        self._text_before = [0, *accumulate(lengths)]
        self._links_before = [0.0, *accumulate(map(float.__mul__, outline.link_shares, lengths))]
        self._blocks = outline.blocks
        self._contexts = {0: (0, False)}
        self._mains = [box for box in boxes if box.tag == "main" or box.role == "main"][:1]
        titles = [box for box in boxes if box.tag == "h1" and self._link_share(box) < _MOSTLY]
        self.title = titles[0].start if len(titles) == 1 else -1  # of several, one may be the site's name

    def is_landmark(self, box: Box, claim: _Claim) -> bool:
        if claim is _Claim.CONTENT or self._wraps_the_content(box, claim):
            return False
        is_links = self._link_share(box) > _MOSTLY
        if box.start <= self.title < box.stop and (claim is _Claim.LINKS or not is_links):
            return False
        article, in_section = self._context(box.parent)
        if claim is _Claim.CONTENTS:
            return not in_section
        if claim in (_Claim.NAVIGATION, _Claim.LINKS):
            if article and self._is_the_content(box, self._boxes[article]):
                return False  # a table of contents or a site map
            return is_links or claim is _Claim.NAVIGATION
        if claim is _Claim.NOTICE:
            return not article
        if claim is _Claim.DIALOG:
            return not article and self._is_about_cookies(box)
        if box.role in ("banner", "contentinfo"):
            return True
        # Posts and cards have headers and footers of their own, and chapters have sidebars.
        return not in_section and (
            is_links or bool(box.id) or self._repeats[_KIND(box)] < (2 if box.classes else _REPEATED)
        )

    @cached_property
    def _repeats(self) -> Counter[tuple[str, str, str]]:
        return Counter(map(_KIND, self._boxes))

    def _context(self, index: int) -> tuple[int, bool]:
        """The innermost box, from this one outwards, that claims to be content; and whether any is a section."""
        if index not in self._contexts:
            box = self._boxes[index]
            if _claim(*box[:4]) is _Claim.CONTENT:
                return index, True
            article, in_section = self._context(box.parent)
            is_section = box.tag in _SECTIONS or not _SECTIONS.isdisjoint(box.classes.split())
            self._contexts[index] = article, in_section or is_section
        return self._contexts[index]

    def _length(self, box: Box) -> int:
        return self._text_before[box.stop] - self._text_before[box.start]

    def _link_share(self, box: Box) -> float:
        return (self._links_before[box.stop] - self._links_before[box.start]) / self._length(box)

    def _is_the_content(self, menu: Box, article: Box) -> bool:
        """Not if the page's h1 is in an article beside it, however short that is."""
        if self._length(menu) <= _MOSTLY * self._length(article):
            return False
        titles = (box for box in self._boxes if box.tag == "h1" and article.start <= box.start < article.stop)
        around = (self._boxes[self._context(title.parent)[0]] for title in titles)
        return not any(other.stop <= menu.start or menu.stop <= other.start for other in around)

    def _wraps_the_content(self, box: Box, claim: _Claim) -> bool:
        """As when a wrapper is misnamed or a tag is left open."""
        if any(box.start <= main.start and main.stop <= box.stop for main in self._mains):
            return True
        prose = self._length(box) * (1 - self._link_share(box))
        if prose <= max(_LONG_PROSE, 0.8 * (self._text_before[-1] - self._links_before[-1])):
            return False
        # A notice that lists every cookie can outweigh a short page.
        return not (claim in (_Claim.NOTICE, _Claim.DIALOG) and self._is_about_cookies(box))

    def _is_about_cookies(self, box: Box) -> bool:
        opening = " ".join(self._blocks[box.start : min(box.stop, box.start + _NOTICE_OPENING)])
        return len(_COOKIES.findall(opening)) * _CHARACTERS_PER_MENTION > len(opening)
