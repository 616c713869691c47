"""A hit's title and snippet as HTML, with the matches marked."""

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

from searchbot.document import StoredDocument
from searchbot.search.searcher import Hit
from searchbot.terminal import printable

MAX_TITLE_LENGTH = 200

_END_LENGTH = 2000  # longer than a title or a snippet
_SENTENCE_ENDS = tuple('.!?…。！？"”»)')


def shown_part(document: StoredDocument) -> StoredDocument:
    """Of the text, a result needs only the two ends, to tell whether its snippet stands at one."""
    if len(content := str(document.get("content"))) > 2 * _END_LENGTH:
        content = content[:_END_LENGTH] + content[-_END_LENGTH:]
    return document | {"content": content, "headings": []}


def marked_title(hit: Hit) -> Markup:
    return _marked_heading(str(hit.document.get("title") or hit.document["url"]), hit)


def marked_section(hit: Hit) -> Markup:
    return _marked_heading(hit.section.title if hit.section else "", hit)


def _marked_heading(title: str, hit: Hit) -> Markup:
    """The back ends find matches in the text only, so the same words are marked here."""
    title = title if len(title) <= MAX_TITLE_LENGTH else f"{title[:MAX_TITLE_LENGTH]}…"
    matched = {
        word.casefold() for start, stop in hit.highlights for word in re.findall(r"\w+", hit.snippet[start:stop])
    }
    return _marked(title, (word.span() for word in re.finditer(r"\w+", title) if word[0].casefold() in matched))


def marked_snippet(hit: Hit) -> Markup:
    title, text = hit.document.get("title"), hit.snippet
    # Most pages open with their title as a heading, and that stands just above.
    repeats_title = str(hit.document.get("content")).startswith(f"{title}\n") and text.startswith(f"{title} ")
    skipped = len(f"{title} ") if repeats_title else 0
    text = text[skipped:]
    before = "… " if text[:1].islower() else ""
    after = "" if not text or text.endswith(_SENTENCE_ENDS) or str(hit.document.get("content")).endswith(text) else " …"
    return before + _marked(text, ((start - skipped, stop - skipped) for start, stop in hit.highlights)) + after


def _marked(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    text, parts, position = printable(text), [], 0
    for start, stop in sorted(spans):
        if (start := max(start, position)) < stop:
            parts.append(f"{escape(text[position:start])}<mark>{escape(text[start:stop])}</mark>")
            position = stop
    return Markup("".join(parts)) + text[position:]
