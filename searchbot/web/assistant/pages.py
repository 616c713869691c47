"""The text of an indexed page or of one section, in parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from pydantic import BaseModel, Field

from searchbot.document import Section
from searchbot.errors import QueryError
from searchbot.rules.urls.addresses import normalize
from searchbot.search.fields import as_list
from searchbot.search.query.tree import MATCH_ALL
from searchbot.search.request import SearchRequest
from searchbot.search.searcher import Hit, Searcher
from searchbot.search.sections import link_to, unpack_sections
from searchbot.web.assistant.results import LONGEST_TITLE, Link

# In characters.
PART_LENGTH = 12_000
ALL_SECTION_LINKS = 4000


class PagePart(BaseModel):
    """Some of a page's text."""

    title: str
    url: str
    section: Link | None = Field(description="The section that the text is. Null if it is the whole page.")
    part: int
    parts: int = Field(description="If there are several, fetch the next with `part`.")
    text: str
    sections: list[Link] = Field(description="Only with the first of several parts: the main sections, to fetch alone.")


def find_page(backends: Sequence[Searcher], reader: SearchRequest, url: str) -> Hit | None:
    """A fragment is part of the page's own link if that is the route of an app."""
    for link in dict.fromkeys(filter(None, [url, url.partition("#")[0], normalize(url)])):
        search = replace(reader.lookup(MATCH_ALL, 1, dict), pages=[link])
        if hit := next((hit for backend in backends for hit in backend.search(search).hits), None):
            return hit
    return None


def part_of_page(page: Hit, asked_for: str, number: int) -> PagePart:
    """An anchor that the page does not have gives the whole page, as in a browser."""
    document, url = page.document, page.document["url"]
    content = "\n".join(as_list(document.get("content")))
    sections = unpack_sections(page.packed_sections, content)
    anchor = unquote(asked_for.partition("#")[2]) if asked_for != url else ""
    section = next((each for each in sections if each.anchor == anchor), None)
    start, end = (section.start, section.end) if section else (0, len(content))
    parts = list(split_into_parts(content[start:end], PART_LENGTH))
    if number > len(parts):
        raise QueryError(f"There is no part {number}. The last is {len(parts)}.")
    inner = [each for each in sections if start <= each.start and each.end <= end and each != section]
    return PagePart(
        title=" ".join(as_list(document.get("title")))[:LONGEST_TITLE],
        url=url,
        section=_link(section, content, url),
        part=number,
        parts=len(parts),
        text=parts[number - 1],
        sections=_outline(inner, content, url) if number == 1 < len(parts) else [],
    )


def split_into_parts(text: str, length: int) -> Iterator[str]:
    """At least one. Each ends with a line, or else with a word, unless that would leave it half empty."""
    start = 0
    while len(text) - start > length:
        ends = (text.rfind(gap, start + length // 2, start + length) + 1 for gap in "\n ")
        end = next(filter(None, ends), start + length)
        yield text[start:end]
        start = end
    yield text[start:]


def _link(section: Section | None, content: str, url: str) -> Link | None:
    link = link_to(section, (), content, url, ())
    return Link(**link._asdict()) if link else None


def _outline(sections: Sequence[Section], content: str, url: str) -> list[Link]:
    """In the page's order. If not all fit, the longest are kept, which are the outer ones."""
    kept, room = {}, ALL_SECTION_LINKS
    for section in sorted(sections, key=lambda each: each.start - each.end):
        if link := _link(section, content, url):
            if (room := room - len(link.title) - len(link.url)) < 0:
                break
            kept[section] = link
    return [kept[section] for section in sections if section in kept]
