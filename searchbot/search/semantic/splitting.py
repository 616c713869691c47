"""Cut a document into the passages that a model embeds."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from searchbot.document import StoredDocument
from searchbot.search.fields import as_list
from searchbot.search.scripts import UNSPACED
from searchbot.search.sections import parts_of, unpack_sections

MAX_PASSAGES = 500  # of a page. The rest of a longer one is found by its words alone.

# In characters. A passage ends with the first line that makes it long enough, so an edit changes only those near it.
_LONG_ENOUGH, _LONGEST = 400, 800
_SHORTEST = 100  # a shorter section is joined to the next
_UNSPACED_DENSITY = 3  # such text says as much in a third of the characters
_MAX_HEADING = 100
_BREAKS = (re.compile(r"(?s).*(?:[.!?]\s|[\n。])"), re.compile(r"(?s).*\s"))  # the last of each kind


class Passage(NamedTuple):
    """A stretch of a page's content."""

    start: int
    text: str  # after the titles of its page and its section, which say what it is about


def passages_of(document: StoredDocument, packed_sections: str) -> list[Passage]:
    """A document without content has its title as its only passage."""
    title = " ".join(as_list(document.get("title")))[:_MAX_HEADING]
    content = "\n".join(as_list(document.get("content")))
    passages = list(islice(_passages(title, content, packed_sections), MAX_PASSAGES))
    return passages or ([Passage(0, title)] if title.strip() else [])


def _passages(title: str, content: str, packed_sections: str) -> Iterator[Passage]:
    opening = content[:2000]
    density = _UNSPACED_DENSITY if 3 * sum(map(len, UNSPACED.findall(opening))) > len(opening) else 1
    start = 0
    for part in parts_of(unpack_sections(packed_sections, content), len(content)):
        if part.end - start < _SHORTEST // density and part.end < len(content):
            continue
        heading = content[part.section.start : part.section.title_end][:_MAX_HEADING] if part.section else ""
        while start < part.end:
            end = _end_of_passage(content, start, part.end, density)
            if text := " ".join(content[start:end].split()):
                context = [name for name in dict.fromkeys((title, heading)) if name and not text.startswith(name)]
                yield Passage(start, ". ".join([*context, text]))
            start = end


def _end_of_passage(content: str, start: int, limit: int, density: int) -> int:
    earliest, latest = start + _LONG_ENOUGH // density, start + _LONGEST // density
    if line_end := content.find("\n", earliest, min(latest, limit)) + 1:
        return line_end if limit - line_end >= _SHORTEST // density else limit
    if limit <= latest:
        return limit
    latest = min(latest, limit - _SHORTEST // density)
    return next((found.end() for kind in _BREAKS if (found := kind.match(content, earliest, latest))), latest)
