"""How a document's sections are stored beside it in an index, and which of them answers a search best."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from searchbot.document import Section
from searchbot.search.matches import Match, best_window
from searchbot.search.names import name_key
from searchbot.search.searcher import SectionLink

MAX_TITLE_LENGTH = 150

_SATURATION, _LENGTH_EFFECT = 1.2, 0.75  # k1 and b of BM25
_TITLE_WEIGHT = 3.0
_PARAMETERS = re.compile(r"(?<=\w)\(")  # of a signature, which are not part of its name


class Part(NamedTuple):
    """A stretch of content that lies in one section, and in none of its subsections."""

    start: int
    end: int
    section: Section | None  # None for the text outside all sections


def pack_sections(sections: Sequence[Section], content: str) -> str:
    """The content's length, then a line for each section: its start, its title's length, its length, its anchor."""
    lines = [f"{start} {title_end - start} {end - start} {anchor}" for start, title_end, end, anchor in sections]
    return "\n".join([str(len(content)), *lines]) if lines else ""


def unpack_sections(packed: str, content: str) -> list[Section]:
    """There are none if the content has changed since they were packed, as in a cluster's ingest pipeline."""
    length, *lines = packed.split("\n")
    rows = (line.split(" ", 3) for line in lines) if length == str(len(content)) else ()
    return [Section(at := int(start), at + int(title), at + int(size), anchor) for start, title, size, anchor in rows]


def parts_of(sections: Sequence[Section], length: int) -> Iterator[Part]:
    """They cover the whole content, in order."""
    position, enclosing = 0, list[Section]()
    for section in (*sections, None):
        start = section.start if section else length
        while position < start:
            while enclosing and enclosing[-1].end <= position:
                enclosing.pop()
            end = min(enclosing[-1].end + 1, start) if enclosing else start
            yield Part(position, end, enclosing[-1] if enclosing else None)
            position = end
        if section:
            enclosing.append(section)


def best_part(content: str, sections: Sequence[Section], matches: Sequence[Match]) -> tuple[Part, list[Match]]:
    """The part that answers best, and the matches in it. Parts are ranked as if the page were an index of them."""
    parts = list(parts_of(sections, len(content)))
    starts = [part.start for part in parts]
    found: dict[Part, list[Match]] = {}
    for match in matches:
        found.setdefault(parts[bisect_right(starts, match.start) - 1], []).append(match)
    if len(found) == 1:
        return found.popitem()
    spread = Counter(term for within in found.values() for term in {match.term for match in within})
    # One page tells little about how rare a word is. Its length tells more: "work_mem" against "of".
    lengths = {match.term: match.end - match.start for match in matches}
    worth = {term: lengths[term] * math.log((len(parts) + 1) / (count + 0.5)) for term, count in spread.items()}
    best = max(found, key=lambda part: _score(content, part, found[part], worth, len(content) / len(parts)))
    return best, found[best]


def _score(content: str, part: Part, matches: list[Match], worth: dict[int, float], average_length: float) -> float:
    """BM25, with bonuses for terms that begin a line, as in a definition, that stand together, and in the title."""
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * (part.end - part.start) / average_length)
    counts = Counter(match.term for match in matches)
    score = sum(worth[term] * count * (_SATURATION + 1) / (count + damping) for term, count in counts.items())
    score += sum(worth[term] for term in {term for start, _, term in matches if content[start - 1 : start] in "\n"})
    score += best_window(matches, worth)[1]
    # The first line of a page is usually its heading, with or without an anchor.
    title_end = part.section.title_end if part.section else content.find("\n")
    if parameters := _PARAMETERS.search(content, part.start, title_end):
        title_end = parameters.start()
    if in_title := {term: end - start for start, end, term in matches if start < title_end}:
        share = sum(in_title.values()) / (title_end - part.start)
        score += _TITLE_WEIGHT * share * sum(worth[term] for term in in_title)
    return score


def link_to(
    section: Section | None, sections: Sequence[Section], content: str, url: str, page_names: Collection[str]
) -> SectionLink | None:
    """None for the heading of the whole page, and for a link that needs its own fragment, as an app's route does."""
    if section is None or "#" in url or (section.start == 0 and section.end >= len(content)):
        return None
    title = " ".join(content[section.start : section.title_end].split()) or section.anchor.replace("page=", "Page ")
    if name_key(title) in page_names and any(first.anchor == section.anchor for first in sections[:1]):
        return None
    if len(title) > MAX_TITLE_LENGTH:
        title = title[: MAX_TITLE_LENGTH - 1] + "…"
    return SectionLink(title, url + "#" + quote(section.anchor, safe="!$&'()*+,/:;=?@"))
