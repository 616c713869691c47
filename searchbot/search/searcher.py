"""A search, its results, and the interface of whatever answers it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from searchbot.document import StoredDocument
from searchbot.search.query.tree import Query

if TYPE_CHECKING:
    from searchbot.search.semantic.vectors import Meaning

UNDATED = -(2**62)  # sorts last
MAX_HITS = 10_000
FEW_HITS = 3  # meaning alone may add pages to a relaxed search that finds fewer
MAX_FACET_VALUES = 100
MAX_PREFIX_WORDS = 10_000  # that the end of os.pa* may stand for; the engines' default of 50 loses pages

# The groups of whoever searches. None is the owner, who finds every page.
Groups = frozenset[str] | None


class TermCounts(NamedTuple):
    """How many of a relaxed search's matches have each of its terms."""

    matches: int
    by_term: Mapping[Query, int]


@dataclass(frozen=True)
class Search:
    """What a back end is asked. `SearchRequest` builds it, so that no filter is left out."""

    query: Query
    facets: Mapping[str, Sequence[str]] = field(default_factory=dict)  # any value of a name, and all names
    index: str | None = None
    groups: Groups = frozenset()
    limit: int = 10
    offset: int = 0
    sort: Literal["relevance", "date"] = "relevance"
    open_facets: bool = False  # a category's counts ignore its own selection
    is_bare: bool = False  # no facet counts and no snippets
    # What a hit keeps of its document. Documents may be large, so each passes through this as soon as it is read.
    # With None no document is read, and hits have only their scores.
    keep: Callable[[StoredDocument], StoredDocument] | None = dict
    snippet_length: int = 200  # in characters
    text: str = ""  # the query as it was typed
    exact: bool = False  # it is never relaxed
    relaxed: bool = False  # it is relaxed even if it is no question
    counted: Mapping[str, Sequence[str]] = field(default_factory=dict)  # values to count however rare they are
    lists_urls: bool = False  # asks for `Results.urls`
    skipped_urls: Collection[str] = ()  # pages that do not match, because they are shown elsewhere
    pages: Collection[str] | None = None  # only the documents with these ids or links match
    languages: Sequence[str] = ()  # the reader's, best first, such as de-at. Pages in others rank lower.
    merges_translations: bool = False  # they take one place. A back end only lists them, in `translation_keys`.
    shared_counts: TermCounts | None = None  # of all the profiles that are searched together
    by_meaning: bool = False  # a profile with vectors may add pages that have none of the words
    meaning: "Meaning | None" = None  # reorders the first hits of a relaxed search
    similar_to: "Meaning | None" = None  # only pages with a similar passage match, and the similarity is their score


class SectionLink(NamedTuple):
    """The part of a page that a hit points at."""

    title: str
    url: str  # the page's link with the section's anchor; for a PDF it ends in #page=12


@dataclass(frozen=True)
class Hit:
    """One document that a search found, with its snippet and score."""

    document: StoredDocument
    snippet: str  # plain text
    score: float  # the higher, the earlier; in a search by date it is the date in seconds, or UNDATED
    highlights: tuple[tuple[int, int], ...] = ()  # start and end of each match in the snippet
    section: SectionLink | None = None  # where the snippet is from; None for the top of the page
    is_pinned: bool = False
    packed_sections: str = ""  # all that the page has


@dataclass(frozen=True)
class Results:
    """One page of hits, with the total and the facet counts of all matches."""

    total: int
    hits: list[Hit]
    facets: dict[str, dict[str, int]]  # each category's values, most frequent first
    relaxed: bool = False  # a hit need not have every word: the search was a question, or would have found nothing
    left_out: tuple[str, ...] = ()  # the words that a relaxed search did not look for, such as "how" and "the"
    missing: tuple[str, ...] = ()  # those of them that it left out because no page has them
    term_counts: Mapping[Query, int] = field(default_factory=dict)  # of a relaxed search
    excluded: tuple[str, ...] = ()  # the words and phrases that `-` or `NOT` ruled out
    plain_query: str | None = None  # if any were: the query that looks for them instead
    urls: Collection[str] = ()  # of up to MAX_HITS matches, if they were asked for
    translation_keys: Collection[str] = ()  # likewise. With `open_facets`, of matches that are not selected too.
    by_meaning: bool = False  # a hit may have none of the words

    def as_json(self) -> dict[str, Any]:
        hits = [{**hit.document, "snippet": hit.snippet} for hit in self.hits]
        answer = {"total": self.total, "hits": hits, "facets": self.facets}
        if self.relaxed:
            answer |= {"relaxed": True, "left_out": list(self.left_out)}
        if self.by_meaning:
            answer["by_meaning"] = True
        if self.excluded:
            answer |= {"excluded": list(self.excluded), "plain_query": self.plain_query}
        return answer


class Searcher(Protocol):
    """Answers searches over one profile's documents."""

    def search(self, search: Search) -> Results:
        """Any number of threads may search at once. Raises QueryError if the search is too large for the engine."""

    def close(self) -> None: ...


def page_of(search: Search) -> range:
    """The ranks that are wanted and can be had."""
    start = max(0, min(search.offset, MAX_HITS))
    return range(start, min(start + max(0, search.limit), MAX_HITS))


def values_to_count(search: Search) -> dict[str, list[str]]:
    """Those that must have a count even if they are not among the most frequent."""
    names = () if search.is_bare else {*search.facets, *search.counted}
    return {name: [*search.facets.get(name, ()), *search.counted.get(name, ())] for name in names}


def top_facets(counts: Mapping[str, Mapping[str, int]], kept: Mapping[str, Sequence[str]]) -> dict[str, dict[str, int]]:
    """Categories by name, each with its most frequent values and those in `kept`. Ties are in alphabetical order."""
    return {
        name: {
            value: count
            for rank, (value, count) in enumerate(sorted(values.items(), key=lambda entry: (-entry[1], entry[0])))
            if rank < MAX_FACET_VALUES or value in kept.get(name, ())
        }
        for name, values in sorted(counts.items())
        if values
    }
