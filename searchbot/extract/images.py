"""The alt text of images that are content, unlike logos, icons and the thumbnails of links."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from turbohtml import Document, Element

from searchbot.document import Section
from searchbot.extract.visible_text import Outline, one_line

_MAX_ICON_SIZE = 100  # pixels
_MAX_ALT_LENGTH = 1000
_MAX_IMAGES = 200  # each costs a search through the page's text
_DECORATIVE = (
    "[role=presentation], [role=none], [aria-hidden=true], [class*=logo i], [class*=icon i], [class*=avatar i], "
    "[class*=emoji i], [src*=logo i], [src*=icon i]:not([src^='data:'], [src*=silicon i])"
)
_ELSEWHERE = "h1, h2, h3, h4, h5, h6, button, nav, aside, footer, header:not(main *, article *), noscript, pre"
_IMAGE_FILE = re.compile(r"(?i)\.(png|jpe?g|gif|webp|svg|avif)$")
_WORD = re.compile(r"[^\W\d_]{3,}")
_SEVERAL_WORDS = re.compile(r"[^\W\d_]{2}.* .*\w|[\u0e00-\u0eff\u3040-\u9fff]{4}")


def add_image_texts(document: Document) -> None:
    """The text becomes the image's child, so that rules treat it as any other text."""
    for image in document.select("img[alt]:not([alt=''])")[:_MAX_IMAGES]:
        alt = one_line((image.attr("alt") or "")[:_MAX_ALT_LENGTH])
        if _SEVERAL_WORDS.search(alt[:200]) and not _IMAGE_FILE.search(alt) and _is_content(image):
            image.text = alt


def _is_content(image: Element) -> bool:
    if image.matches(_DECORATIVE) or image.closest(_ELSEWHERE):
        return False
    if (link := image.closest("a[href]")) and not _IMAGE_FILE.search(link.attr("href") or ""):
        return False
    sizes = [int(size) for name in ("width", "height") if re.fullmatch("[0-9]{1,5}", size := image.attr(name) or "")]
    return not sizes or max(sizes) > _MAX_ICON_SIZE


def with_image_texts(
    text: str, sections: list[Section], outline: Outline, kept: list[bool]
) -> tuple[str, list[Section]]:
    """Each gets a line after its block, if that was kept. So images play no part in choosing the main text."""
    if not outline.image_texts:
        return text, sections
    ends = list(accumulate(len(block) + 1 if keep else 0 for block, keep in zip(outline.blocks, kept, strict=True)))
    places: dict[str, int] = {}
    known = text.casefold()
    for block, alt in outline.image_texts:
        block = max(block, 0)
        # Captions and a gallery's other pictures often say the same, and no search would gain.
        if (not kept or kept[block]) and any(word not in known for word in _WORD.findall(alt.casefold())):
            known += f" {alt.casefold()}"
            places.setdefault(alt, ends[block] - 1 if kept else 0)
    offsets, added = list(places.values()), [0, *accumulate(len(alt) + 1 for alt in places)]
    pieces = [f"{text[start:stop]}\n{alt}" for start, stop, alt in zip([0, *offsets], offsets, places, strict=False)]
    moved = [
        Section(
            start + added[bisect_left(offsets, start)],
            title_end + added[bisect_left(offsets, title_end)],
            end + added[bisect_right(offsets, end)],
            anchor,
        )
        for start, title_end, end, anchor in sections
    ]
    return ("".join(pieces) + text[max(offsets, default=0) :]).removeprefix("\n"), moved
