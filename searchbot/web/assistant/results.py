"""The answer to a search, cut to a size that suits a model's context."""

from itertools import islice

from pydantic import BaseModel, Field

from searchbot.document import StoredDocument
from searchbot.search.answers import Answer
from searchbot.search.searcher import Hit

MAX_LIMIT = 20
# In characters.
ALL_PASSAGES = 6000
LONGEST_PASSAGE = 1200
ALL_FACETS = 1500
LONGEST_TITLE = 200

_VALUES_OF_A_FACET = 10


class Link(BaseModel):
    """A section of a page."""

    title: str
    url: str


class Passage(BaseModel):
    """One page that was found."""

    title: str
    url: str
    section: Link | None = Field(description="Where the passage is. Null for the top of the page.")
    passage: str
    date: str | None = Field(description="When the page was published, or else last modified.")


class Found(BaseModel):
    """One page of hits."""

    total: int
    hits: list[Passage]
    facets: dict[str, dict[str, int]] = Field(description="The most frequent values, with their numbers of pages.")
    notes: list[str] = Field(description="How the search that ran differs from the one asked for.")


def passage_length(limit: int) -> int:
    return min(LONGEST_PASSAGE, ALL_PASSAGES // limit)


def shown_part(document: StoredDocument) -> StoredDocument:
    date = document.get("published") or document.get("modified")
    return {"title": str(document.get("title") or "")[:LONGEST_TITLE], "url": document["url"], "date": date}


def found_of(answer: Answer, unavailable: list[str]) -> Found:
    results, notes = answer.results, list(answer.notes("exact"))
    if pinned := [hit.document["url"] for hit in results.hits if hit.is_pinned]:
        notes.append(f"The site's owner put these pages first for this search: {', '.join(pinned)}")
    if unavailable:
        notes.append(f"These profiles did not answer, so their pages are missing: {', '.join(unavailable)}.")
    hits = list(map(_passage, results.hits))
    return Found(total=results.total, hits=hits, facets=_first_values(results.facets), notes=notes)


def _passage(hit: Hit) -> Passage:
    section = Link(**hit.section._asdict()) if hit.section else None
    return Passage(**hit.document, section=section, passage=hit.snippet)


def _first_values(facets: dict[str, dict[str, int]]) -> dict[str, dict[str, int]]:
    """Each category gets its first value before any gets its second."""
    ranked = sorted(
        (rank, name, value)
        for name, counts in facets.items()
        for rank, value in enumerate(islice(counts, _VALUES_OF_A_FACET))
    )
    kept: dict[str, dict[str, int]] = {}
    room = ALL_FACETS
    for _, name, value in ranked:
        if (size := len(value) + (name not in kept) * len(name)) <= room:
            kept.setdefault(name, {})[value] = facets[name][value]
            room -= size
    return kept
