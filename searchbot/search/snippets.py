"""Make a hit of a document: choose its section, and the passage in it that shows why it matched."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from searchbot.document import Section, StoredDocument
from searchbot.search.analysis import language_code
from searchbot.search.fields import SECTIONS, VECTORS, as_list
from searchbot.search.matches import Match, Matcher, best_window
from searchbot.search.names import name_key, names_of
from searchbot.search.query.tree import Query
from searchbot.search.searcher import Hit, Search
from searchbot.search.sections import Part, best_part, link_to, parts_of, unpack_sections
from searchbot.search.vocabulary import Vocabulary

_LEAD_IN = 0.3  # the share of a snippet that may stand before its first match
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。]")


class Snippets:
    """Makes hits for one query: picks each document's section and passage, and finds the matches in it."""

    def __init__(self, query: Query, vocabulary: Vocabulary, search: Search) -> None:
        self._name = name_key(search.text)
        self._meaning = search.meaning
        self._length = search.snippet_length
        self._matcher = Matcher(query, vocabulary.characters)
        self._default_language = vocabulary.default_language

    def hit(self, document: StoredDocument, score: float, keep: Callable[[StoredDocument], StoredDocument]) -> Hit:
        """Takes the packed sections and vectors out of the document."""
        packed, vectors = document.pop(SECTIONS, ""), document.pop(VECTORS, "")
        language = language_code(document.get("language") or self._default_language)
        stored = "\n".join(as_list(document.get("content")))
        content = unicodedata.normalize("NFC", stored)
        if matches := self._matcher.matches(content, language):
            names = names_of(" ".join(as_list(document.get("title"))), language) - {""}
            # Whoever types a page's name wants the whole page.
            sections = [] if self._name in names else unpack_sections(packed, stored)
            part, matches = best_part(content, sections if content == stored else _composed(sections, stored), matches)
            passage = _passage(content, part, matches, self._length)
            link = link_to(part.section, sections, content, document.get("url", ""), names)
        elif self._meaning and (start := self._meaning.best_start(vectors)) is not None and start < len(stored):
            sections = unpack_sections(packed, stored)
            part = next(part for part in parts_of(sections, len(stored)) if start < part.end)
            passage = _passage(stored, part._replace(start=start), [Match(start, start + 1, 0)], self._length)
            names = names_of(" ".join(as_list(document.get("title"))), language)
            link = link_to(part.section, sections, stored, document.get("url", ""), names)
        else:
            passage, link = " ".join(as_list(document.get("abstract"))), None
        snippet = " ".join(passage.split())
        return Hit(
            keep(document),
            snippet,
            score,
            _joined(self._matcher.matches(snippet, language, all_parts=True)),
            link,
            packed_sections=packed,
        )


def _composed(sections: Sequence[Section], stored: str) -> list[Section]:
    """Their offsets once accents are composed with their letters."""
    offsets = sorted({0, *(offset for section in sections for offset in section[:3])})
    lengths = (len(unicodedata.normalize("NFC", stored[start:end])) for start, end in pairwise(offsets))
    moved = dict(zip(offsets, accumulate(lengths, initial=0), strict=True))
    return [Section(moved[start], moved[title_end], moved[end], anchor) for start, title_end, end, anchor in sections]


def _passage(content: str, part: Part, matches: Sequence[Match], length: int) -> str:
    """The first stretch with the most of the query in it, from the start of its sentence if that is near."""
    first, _ = best_window(matches, {match.term: match.end - match.start for match in matches})
    start = max(part.start, first.start - int(_LEAD_IN * length))
    if breaks := [found.end() for found in _SENTENCE_END.finditer(content, start, first.start)]:
        start = breaks[-1]
    elif start > part.start:
        start = content.find(" ", start, first.start) + 1 or start
    # A heading that is followed at once by a subsection would be a snippet by itself.
    limit = part.section.end if part.section else part.end
    end = max(min(start + length, limit), min(first.end, start + 2 * length))
    if end < limit and (space := content.rfind(" ", max(first.end, end - 30), end + 1)) > 0:
        end = space
    return content[start:end]


def _joined(matches: Sequence[Match]) -> tuple[tuple[int, int], ...]:
    """Their spans, with those that overlap made one."""
    spans: list[tuple[int, int]] = []
    for start, end, _ in matches:
        if spans and start < spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return tuple(spans)
