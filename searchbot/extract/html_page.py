"""An HTML page, from bytes to text."""

import re
from collections.abc import Sequence

import turbohtml.detect  # noqa: F401 (registers the browsers' codecs)
from turbohtml import Document

from searchbot.extract import long_html, markers, metadata
from searchbot.extract.fields import add_fields
from searchbot.extract.links import add_links
from searchbot.extract.main_text import PageText, page_text
from searchbot.extract.margins import margin_kinds
from searchbot.extract.result import Extracted
from searchbot.extract.shown import parse_shown
from searchbot.extract.signals import Signals
from searchbot.extract.title import full_title, without_site_name
from searchbot.extract.trim import Trimmed, trim
from searchbot.rules.pages.header_text import CHARSET
from searchbot.rules.pages.regions import TextRules

OPENING_LENGTH = 2000

_XML_ENCODING = re.compile(r"""<\?xml[^>]*encoding\s*=\s*["']((?!utf-?16)[\w:.-]+)""", re.IGNORECASE)
# Read as HTML, these would swallow the rest of the page.
_EMPTY_XML_ELEMENT = re.compile(rb"<(script|style|title|textarea|iframe|template|noscript)(\s[^<>]*)?/>")


def extract_html(body: bytes, content_type: str, url: str, rules: TextRules) -> Extracted:
    if "xhtml" in content_type.lower() or (not content_type and body.startswith(b"<?xml")):
        body = _EMPTY_XML_ELEMENT.sub(rb"<\1\2></\1>", body)
    is_long = long_html.has_too_many_tags(body)
    document = _parse(long_html.sample_for_encoding(body) if is_long else body, content_type)
    page, source, later_parts, encoding = Extracted(), "", list[str](), document.encoding or "utf-8"
    if is_long or rules.regions or rules.source_rules or markers.has_source_markers(body):
        source = _decode(body, encoding)
        page.matched_source_rules = [n for n, rule in enumerate(rules.source_rules) if rule.matches(source)]
        has_changed = source != (source := markers.without_source_markers(source))
        if is_long:
            source, *later_parts = long_html.split_at_tags(source)
        if is_long or has_changed:
            document = parse_shown(source)
    _describe(page, document, url)
    add_fields(page, document, rules.fields)
    targets = add_links(page, document, url, encoding)
    if later_parts:
        page.cut = True
        long_html.add_later_links(page, document, later_parts, url, encoding)

    has_abstract_markers = markers.has_abstract_markers(source, document)
    trimmed = trim(source, document, rules.regions)
    page.matched_regions, page.unclosed_regions = trimmed.matched, trimmed.unclosed
    signals = Signals(trimmed.document)
    lines, page.headings, page.sections, clutter = _text(trimmed, rules)
    page.clutter = list(clutter)
    page.content = "\n".join(lines)
    if has_abstract_markers or markers.has_unquotable_text(trimmed.document, page.content[: 2 * OPENING_LENGTH]):
        page.opening = _opening(source or _decode(body, encoding), rules)
    if rules.boilerplate != "off":
        page.margins = "" if trimmed.final else margin_kinds(trimmed.document, lines)
    page.emphases, page.link_texts = signals.emphases(page.content), signals.link_texts(page.content, targets.get)
    page.title = page.title or next(iter(page.headings), "")
    return page


def _parse(body: bytes, content_type: str) -> Document:
    declared = CHARSET.search(content_type) or _XML_ENCODING.match(body[:200].decode("latin-1"))
    try:
        return parse_shown(body, encoding=declared[1] if declared else None, detect_encoding=True)
    except LookupError:  # browsers ignore a label that they do not know
        return parse_shown(body, detect_encoding=True)


def _decode(body: bytes, encoding: str) -> str:
    return body.decode(f"whatwg-{encoding}").removeprefix("\ufeff")


def _opening(source: str, rules: TextRules) -> str:
    source = markers.without_snippets(source)
    trimmed = trim(source, parse_shown(source), rules.regions)
    trimmed.document.remove("div.nospyabstract, [data-nosnippet]")
    return " ".join(_text(trimmed, rules).lines)[:OPENING_LENGTH]


def _describe(page: Extracted, document: Document, url: str) -> None:
    """All that comes from the untrimmed page."""
    page.meta = meta = metadata.meta_tags(document)
    title = full_title(document) or metadata.first(meta, ["og:title", "jsonld:headline"])
    page.title = without_site_name(title, document, meta, url)
    page.full_title, page.untitled = "" if page.title == title else title, not title
    page.language = metadata.language(document, meta)
    page.published, page.modified = metadata.dates(document, meta)


def _text(trimmed: Trimmed, rules: TextRules) -> PageText:
    included = markers.remove_marked_text(trimmed.document)
    text = page_text(trimmed.document, "off" if trimmed.final else rules.boilerplate)
    return text._replace(lines=text.lines + _missing(included, text.lines))


def _missing(wanted: Sequence[str], lines: Sequence[str]) -> list[str]:
    if not wanted:
        return []
    text, whole = "\n".join(lines), set(lines)
    return [line for line in wanted if line not in whole and line not in text]
