"""The HTML that libraries turn documents into."""

import turbohtml

from searchbot.extract.formats.draft import Draft
from searchbot.extract.result import MAX_TEXT_LENGTH
from searchbot.extract.visible_text import INVISIBLE, visible_lines

_MAX_LENGTH = 10 * MAX_TEXT_LENGTH


def add_html(source: str, draft: Draft) -> str:
    """Adds the text, headings and links. Returns the first top-level heading."""
    draft.cut |= len(source) > _MAX_LENGTH
    document = turbohtml.parse(source[:_MAX_LENGTH].removesuffix("/").removesuffix("<"), positions=False)
    document.remove(INVISIBLE)
    draft.add_text("\n".join(visible_lines(document)))
    draft.links += [link.attr("href") or "" for link in document.select("a[href]")]
    headings = [(element.tag, " ".join(visible_lines(element))) for element in document.select("h1,h2,h3,h4,h5,h6")]
    for _, text in headings:
        draft.add_heading(text)
    return next((text for tag, text in headings if tag == "h1"), "")
