"""Read what a person typed. Only quotation marks have a meaning; all else is text."""

import re

from searchbot.query.tree import AllOf, Phrase, Query, Word

MAX_CHARACTERS = 1000
MAX_PARTS = 64

_QUOTES = '"“”„'
_PART = re.compile(f"[{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}]?|(?P<word>[^\\s{_QUOTES}]+)")
# Undecodable bytes in a command line arrive as surrogates, which no engine can be sent.
_SURROGATE = re.compile("[\ud800-\udfff]")


class QueryError(ValueError):
    """The search is too large to run. The message is for the person who typed it."""


def parse_query(text: str) -> Query:
    """All words and "phrases" must match. A phrase that is never closed runs to the end."""
    if len(text) > MAX_CHARACTERS:
        raise QueryError(f"The search has {len(text):,} characters. Shorten it to {MAX_CHARACTERS:,} or fewer.")
    typed = [
        Word(word) if word else Phrase(" ".join(phrase.split()))
        for phrase, word in _PART.findall(_SURROGATE.sub(" ", text))
        if word or phrase.strip()
    ]
    # Punctuation is not indexed: beside words it is ignored ("R & D"), and alone it finds nothing.
    parts = [part for part in typed if any(map(str.isalnum, part.text))] or typed[:1]
    if len(parts) > MAX_PARTS:
        raise QueryError(f"The search has {len(parts)} words and phrases. Shorten it to {MAX_PARTS} or fewer.")
    return AllOf(tuple(parts))
