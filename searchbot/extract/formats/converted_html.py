"""HTML inside a file, such as a mail or a book, or made from one. All of its visible text is read."""

import re

import turbohtml

from searchbot.extract.formats.draft import Draft, File
from searchbot.extract.formats.text import decode
from searchbot.extract.result import MAX_TEXT_LENGTH
from searchbot.extract.visible_text import INVISIBLE, visible_lines

_MAX_LENGTH = 10 * MAX_TEXT_LENGTH
_OWN_CHARSET = re.compile(
    rb"""<(?:meta[^>]{0,200}charset|\?xml[^>]{0,50}encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE
)
# XHTML may close any element at once. To an HTML parser, these would hide all the text after them.
_SELF_CLOSED = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]*/>", re.IGNORECASE)


def read(file: File, draft: Draft) -> None:
    if "charset" not in file.content_type.lower() and (own := _OWN_CHARSET.search(file.body[:5000])):
        file = file._replace(content_type=f"text/html; charset={own[1].decode()}")
    add_html(_SELF_CLOSED.sub("", decode(file, draft, _MAX_LENGTH)), draft)


def add_html(source: str, draft: Draft) -> str:
    """Adds the text, headings and links. Returns the first top-level heading."""
    draft.cut |= len(source) > _MAX_LENGTH
    document = turbohtml.parse(source[:_MAX_LENGTH].removesuffix("/").removesuffix("<"), positions=False)
    if title := document.select_one("head > title"):
        draft.add_properties([("title", title.text)])
    document.remove(INVISIBLE)
    draft.add_text("\n".join(visible_lines(document)))
    draft.links += [link.attr("href") or "" for link in document.select("a[href]")]
    headings = [(element.tag, " ".join(visible_lines(element))) for element in document.select("h1,h2,h3,h4,h5,h6")]
    for tag, text in headings:
        draft.add_heading(text, int(tag[1]))
    return next((text for tag, text in headings if tag == "h1"), "")
