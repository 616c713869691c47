"""What a box's tag, role, classes and id hint at. Authors write these in English whatever the page's language."""

import re
from functools import lru_cache, reduce
from itertools import groupby
from operator import or_
from typing import NamedTuple

from searchbot.extract.visible_text import Box

_TAGS = {
    "p": "p", "h1": "h1", "heading": "h2 h3 h4 h5 h6", "li": "li", "cell": "td th", "dl": "dl", "pre": "pre",
    "quote": "blockquote", "figure": "figure", "form": "form", "control": "button label select", "section": "section",
    "article": "article", "main": "main", "nav": "nav", "header": "header", "footer": "footer", "aside": "aside",
}  # fmt: skip
# A word of a name matches by its beginning.
_WORDS = {
    "content": "content main",
    "prose": "article entry body text prose rich markdown wysiwyg editor rte story doc",
    "post": "post blog",
    "message": "message thread topic forum answer question cooked bbwrapper",
    "comment": "comment reply respond discussion disqus",
    "description": "desc detail spec feature overview summary info",
    "product": "product price",
    "card": "card item grid list result tile collection",
    "panel": "faq accordion tab collaps toggle panel",
    "hero": "hero intro banner lead",
    "title": "title heading headline",
    "navigation": "nav menu breadcrumb crumb pagina pager dropdown skip toolbar",
    "top": "header masthead topbar announce",
    "bottom": "footer copyright legal disclaim bottom colophon",
    "side": "side widget aside rail",
    "related": "related recommend similar popular recent latest trending more next prev upsell also",
    "share": "share sharing social follow",
    "promotion": "promo cta advert ads sponsor newsletter subscri signup login",
    "overlay": "cookie consent gdpr modal popup dialog overlay drawer cart tooltip",
    "byline": "author byline meta date time bio user profile signature tag categor",
    "review": "review rating testimonial",
    "filter": "filter facet sort search",
    "toc": "toc",
    "caption": "caption credit image media video gallery",
    "slider": "slide carousel swiper slick",
    "hidden": "hidden hide invisible mobile",
    "action": "btn button action link",
}
HINTS = [*(f"<{name}>" for name in _TAGS), *_WORDS]

_TAG_BITS = {tag: 1 << HINTS.index(f"<{name}>") for name, tags in _TAGS.items() for tag in tags.split()}
_TAG_OF_ROLE = {
    "navigation": "nav", "banner": "header", "contentinfo": "footer", "complementary": "aside", "main": "main",
}  # fmt: skip
_BEGINNINGS = {word: 1 << HINTS.index(name) for name, words in _WORDS.items() for word in words.split()}
_BY_INITIALS = {key: list(group) for key, group in groupby(sorted(_BEGINNINGS.items()), lambda item: item[0][:3])}
_WORD = re.compile("[A-Z]?[a-z]{2,}")
_NOT_DISPLAYED = re.compile(r"display:\s*none")
_MAX_NAMES_LENGTH = 300


class Names(NamedTuple):
    """The words in a box's tag, role, classes and id, and the hints that they give."""

    words: list[str]
    hint_bits: int  # bit n stands for HINTS[n]


def box_label(box: Box) -> tuple[str, str]:
    """Its tag, and all else that names it."""
    tag, names, id_, role, _, _, _, element = box
    if id_ or role:
        tag, names = _TAG_OF_ROLE.get(role, tag), f"{id_} {role} {names}"
    if element is not None and (
        element.attr("aria-hidden") == "true" or ((style := element.attr("style")) and _NOT_DISPLAYED.search(style))
    ):
        names = f"invisible {names}"
    return tag, names


@lru_cache(maxsize=4096)
def parse_label(tag: str, names: str) -> Names:
    words = " ".join(_WORD.findall(names, 0, _MAX_NAMES_LENGTH)).lower().split()
    bits = reduce(or_, map(_bits_of_word, words), _TAG_BITS.get(tag, 0))
    return Names([f"<{tag}>", *words] if tag else words, bits)


@lru_cache(maxsize=8192)
def _bits_of_word(word: str) -> int:
    return sum({bit for beginning, bit in _BY_INITIALS.get(word[:3], ()) if word.startswith(beginning)})
