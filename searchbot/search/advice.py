"""Tell someone when the syntax did what they may not have meant."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise

from searchbot.errors import QueryError
from searchbot.search.query.parser import FIELD_NAMES
from searchbot.search.query.tokens import tokenize
from searchbot.search.query.tree import AllOf, AnyOf, Category, Not, Phrase, Query, leaves, wanted_texts
from searchbot.search.searcher import Results, Search

_INNER_WILDCARD = re.compile(r"\*\w")
_SIMILARITY = 0.75  # of a mistyped name to the right one


def refuse_mistakes(query: Query, categories: Callable[[], Iterable[str]]) -> None:
    """Only for a query that found nothing, because `*args` and `error:timeout` are words in a programmer's manual."""
    for text in wanted_texts(query):
        if not isinstance(text, Phrase) and _INNER_WILDCARD.search(text.text):
            raise QueryError(f"Nothing was found for {text.text}. A * works only at the end of a word, as in tele*.")
    if named := [leaf for leaf in leaves(query) if isinstance(leaf, Category)]:
        names = {name.lower(): name for name in (*FIELD_NAMES, *categories())}
        for leaf in named:
            if leaf.name.lower() not in names and (
                close := get_close_matches(leaf.name.lower(), names, 1, _SIMILARITY)
            ):
                raise QueryError(
                    f"Nothing was found, and there is no field {leaf.name}:. Did you mean {names[close[0]]}:?"
                )


def with_exclusions(results: Results, search: Search) -> Results:
    """A pasted command or message may hold `-` or `NOT` as text. So the result names the words that they ruled out."""
    if not (excluded := tuple(dict.fromkeys(_excluded_texts(search.query)))):
        return results
    plain = search.text
    for token, following in reversed(list(pairwise([*tokenize(plain), None]))):
        if not token or token.name or (token.kind == "NOT" and following and following.name):
            continue  # nobody excludes by a field's name without meaning to
        if token.kind == "NOT":
            plain = f"{plain[: token.start]}not{plain[token.end :]}"
        elif token.is_negated:
            plain = plain[: token.start] + plain[token.start + 1 :]
    return replace(results, excluded=excluded, plain_query=plain)


def _excluded_texts(query: Query) -> Iterator[str]:
    match query:
        case Not(part):
            yield from (leaf.text for leaf in wanted_texts(part) if not leaf.field)
        case AllOf(parts) | AnyOf(parts):
            for part in parts:
                yield from _excluded_texts(part)
