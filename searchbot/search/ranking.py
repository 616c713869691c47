"""What both back ends share so that their results look alike."""

from collections.abc import Mapping

from searchbot.search.backend import Search

MAX_HITS = 10_000
MAX_FACET_VALUES = 100
MAX_PREFIX_WORDS = 10_000  # that the end of os.pa* may stand for; the engines' default of 50 loses pages


def page_of(search: Search) -> range:
    """The ranks that are wanted and can be had."""
    start = max(0, min(search.offset, MAX_HITS))
    return range(start, min(start + max(0, search.limit), MAX_HITS))


def top_facets(counts: Mapping[str, Mapping[str, int]]) -> dict[str, dict[str, int]]:
    """Categories by name, each with its most frequent values; ties are in alphabetical order."""
    return {
        name: dict(sorted(values.items(), key=lambda entry: (-entry[1], entry[0]))[:MAX_FACET_VALUES])
        for name, values in sorted(counts.items())
        if values
    }
