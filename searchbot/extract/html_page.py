"""An HTML page, from bytes to text."""

import re

import turbohtml
import turbohtml.detect  # registers the browsers' codecs
from turbohtml import Document

from searchbot.extract import metadata
from searchbot.extract.dates import timestamp
from searchbot.extract.links import links_and_canonical
from searchbot.extract.main_text import page_text
from searchbot.extract.result import MAX_TEXT_LENGTH, Extracted
from searchbot.extract.trim import trim
from searchbot.rules.regions import TextRules

ABSTRACT_WORDS = 40
MAX_ABSTRACT_LENGTH = 1000
MAX_TITLE_LENGTH = 500
MAX_HEADINGS = 1000


def extract_html(body: bytes, content_type: str, url: str, rules: TextRules) -> Extracted:
    document = _parse(body, content_type)
    meta = metadata.meta_tags(document)
    page = Extracted(
        title=metadata.title(document) or metadata.first(meta, ["og:title"]),
        meta=meta,
        language=metadata.language(document, meta),
        published=timestamp(metadata.first(meta, metadata.PUBLISHED_TAGS)),
        modified=timestamp(metadata.first(meta, metadata.MODIFIED_TAGS)),
    )
    page.untitled = not page.title
    page.links, page.canonical = links_and_canonical(document, url)

    final = rules.boilerplate == "off"
    if rules.regions:
        source = body.decode(f"whatwg-{document.encoding}").removeprefix("\ufeff")
        document, page.matched_regions, page.unclosed_regions, kept = trim(source, document, rules.regions)
        final = final or kept
    lines, headings = page_text(document, "off" if final else rules.boilerplate)
    page.headings = [heading[:MAX_TITLE_LENGTH] for heading in headings[:MAX_HEADINGS]]

    content = "\n".join(lines)
    page.content, page.cut = content[:MAX_TEXT_LENGTH], len(content) > MAX_TEXT_LENGTH
    page.title = (page.title or next(iter(page.headings), ""))[:MAX_TITLE_LENGTH]
    opening = " ".join(content[:MAX_ABSTRACT_LENGTH].split()[:ABSTRACT_WORDS])
    page.abstract = (metadata.first(meta, ["abstract", "description"]) or opening)[:MAX_ABSTRACT_LENGTH]
    return page


def _parse(body: bytes, content_type: str) -> Document:
    charset = re.search(r"""charset\s*=\s*["']?([\w:.-]+)""", content_type, re.IGNORECASE)
    try:
        return turbohtml.parse(body, encoding=charset[1] if charset else None, positions=False)
    except LookupError:  # browsers ignore a label that they do not know
        return turbohtml.parse(body, positions=False)
