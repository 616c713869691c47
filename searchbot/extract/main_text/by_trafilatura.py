"""A page's main text, by trafilatura."""

import re

import trafilatura
from turbohtml import Document

from searchbot.extract.visible_text import BLOCKS, tidy_lines

_LANDMARKS = "nav, [role=navigation], body > footer, [role=contentinfo]"
_SPACE_OUTSIDE_PRE = re.compile(r"(<pre\b.*?</pre>)|\n\s*", re.DOTALL)
_BLOCK_EDGE = re.compile(rf"(?=</?(?:{'|'.join(sorted(BLOCKS))})[ >])")
_TRAFILATURA_BLOCKS = ("p", "head", "item", "cell", "quote", "lb", "div")


def trafilatura_lines(document: Document) -> list[str]:
    """Removes landmarks from the document, since trafilatura leaves them in short pages."""
    document.remove(_LANDMARKS)
    # trafilatura strips some block tags without a trace, so line breaks must carry the block edges through it.
    html = _BLOCK_EDGE.sub("\n", _SPACE_OUTSIDE_PRE.sub(lambda found: found[1] or " ", document.html))
    result = trafilatura.bare_extraction(html, include_comments=False, favor_recall=True)
    if not isinstance(result, trafilatura.settings.Document):
        return []
    for block in result.body.iter(*_TRAFILATURA_BLOCKS):
        block.text, block.tail = f"\n{block.text or ''}", f"\n{block.tail or ''}"
    return tidy_lines("".join(result.body.itertext()))
