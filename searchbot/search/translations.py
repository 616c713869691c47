"""Give the translations of a page one place in the results.

An engine's own collapsing leaves totals and facet counts as they were. So a search lists the translations that it
matches, and is asked again without those that are not shown. Any page of results then agrees with any other.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from searchbot.document import StoredDocument
from searchbot.search.analysis import language_code
from searchbot.search.searcher import MAX_FACET_VALUES, Results, Search, top_facets, values_to_count

_Ask = Callable[[Search], Results]


class Translation(NamedTuple):
    """What an index lists of a page that has translations. The group comes first, so that its members sort together."""

    group: str
    hreflang: str
    url: str
    categories: dict[str, list[str]]

    def key(self) -> str:
        return msgspec.json.encode(self).decode()

    def is_selected(self, facets: Mapping[str, Sequence[str]], ignored: str | None = None) -> bool:
        return all(name == ignored or {*values} & {*self.categories.get(name, ())} for name, values in facets.items())


_decode = msgspec.json.Decoder(Translation).decode


def without_translations(ask: _Ask, search: Search) -> Results:
    """Of each page that matches in several languages, only the one that suits the reader best."""
    results = ask(search)
    listed = list(map(_decode, results.translation_keys))
    if len({each.group for each in listed}) == len(listed):
        return results
    groups: defaultdict[str, list[Translation]] = defaultdict(list)
    for each in listed:
        if each.is_selected(search.facets):
            groups[each.group].append(each)
    languages = _languages(ask, search, results.relaxed)
    places = {each.hreflang: _place(each.hreflang, languages) for each in listed}
    hidden = {
        each.url
        for group in groups.values()
        for each in sorted(group, key=lambda each: (places[each.hreflang], each.hreflang, each.url))[1:]
    }
    if hidden:
        results = ask(replace(search, skipped_urls={*hidden, *search.skipped_urls}, merges_translations=False))
    return replace(results, facets=_counted_once(results.facets, search, listed, hidden))


def _languages(ask: _Ask, search: Search, is_relaxed: bool) -> list[str]:
    """The reader's, and that of the best hit. A question has its own language, whatever the browser is set to."""

    def keep(document: StoredDocument) -> StoredDocument:
        return {"language": document.get("hreflang") or document.get("language") or ""}

    best = replace(search, limit=1, offset=0, sort="relevance", is_bare=True, keep=keep, merges_translations=False)
    found = [hit.document["language"] for hit in ask(best).hits]
    return [*found, *search.languages] if is_relaxed else [*search.languages, *found]


def _place(hreflang: str, languages: Sequence[str]) -> tuple[int, int]:
    """The language decides, and then the region."""
    codes = [language_code(tag) for tag in (*languages, hreflang)]
    return codes.index(codes[-1]), [*languages, hreflang].index(hreflang)


def _counted_once(
    facets: Mapping[str, Mapping[str, int]], search: Search, listed: Iterable[Translation], hidden: Collection[str]
) -> dict[str, dict[str, int]]:
    """A value counts each page of which any translation has it, since choosing the value shows that translation."""
    if search.is_bare:
        return {}
    groups: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    counted: Counter[tuple[str, str]] = Counter()
    for each in listed:
        for name, values in each.categories.items():
            if each.is_selected(search.facets, name if search.open_facets else None):
                for value in set(values):
                    groups[name, value].add(each.group)
                    counted[name, value] += each.url not in hidden
    counts = {name: dict(values) for name, values in facets.items()}
    for (name, value), pages in groups.items():
        known = facets.get(name, {})
        if value in known or len(known) < MAX_FACET_VALUES:  # else its count was cut off
            counts.setdefault(name, {})[value] = known.get(value, 0) - counted[name, value] + len(pages)
    return top_facets(counts, values_to_count(search))
