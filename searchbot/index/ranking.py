"""What both back ends share so that they answer a search alike."""

from collections.abc import Mapping

from searchbot.index.backend import Document, Hit

FIELD_WEIGHTS = {"title": 3.0, "headings": 2.0, "abstract": 1.0, "content": 1.0}
# Added when the title alone matches the search. It exceeds what BM25 gives a few words in other fields.
TITLE_BONUS = 100.0
MAX_HITS = 10_000
MAX_FACET_VALUES = 100
SNIPPET_LENGTH = 200


def hits_wanted(limit: int) -> int:
    return max(0, min(limit, MAX_HITS))


def make_hit(document: Document, passage: str, score: float) -> Hit:
    """`passage` is the content around the match, or empty if the content holds none."""
    return Hit(document, " ".join((passage or document.get("abstract") or "").split()), score)


def top_facets(counts: Mapping[str, Mapping[str, int]]) -> dict[str, dict[str, int]]:
    """Categories by name, each with its most frequent values; ties are in alphabetical order."""
    return {
        name: dict(sorted(values.items(), key=lambda entry: (-entry[1], entry[0]))[:MAX_FACET_VALUES])
        for name, values in sorted(counts.items())
        if values
    }
