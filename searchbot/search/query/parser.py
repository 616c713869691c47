"""Read what a person typed. Stray brackets and operators are forgiven; what would be costly is refused."""

import re
from collections import deque

from searchbot.errors import QueryError
from searchbot.search.query.periods import PERIOD_NAMES, parse_period
from searchbot.search.query.tokens import OPERATORS, Token, tokenize
from searchbot.search.query.tree import AllOf, AnyOf, Category, Label, Not, Phrase, Prefix, Query, Word
from searchbot.search.scripts import visible

MAX_CHARACTERS = 1000
MAX_PARTS = 32
MAX_DEPTH = 4  # engines limit how deep a request may nest
MAX_PREFIXES = 4
SHORTEST_PREFIX, LONGEST_PREFIX = 2, 80

_TEXT_FIELDS = {"title": "title", "url": "url_words"}
FIELD_NAMES = (*_TEXT_FIELDS, *PERIOD_NAMES, "site", "filetype", "lang")
_EXAMPLES = 'budget, title:"annual report" or (tax OR duty)'
_SITE = re.compile(r"(?:\w+://)?(?:www\.|\*?\.)?(?P<host>\[.*?\]|[^/:]*)(?::\d*)?(?P<path>.*)", re.DOTALL)


def parse_query(text: str) -> Query:
    """`NOT` binds most tightly, then `AND`, which is also what a space means, then `OR`."""
    if len(text) > MAX_CHARACTERS:
        raise QueryError(f"The search has {len(text):,} characters. Shorten it to {MAX_CHARACTERS:,} or fewer.")
    tokens = tokenize(text := visible(text))
    terms = [token for token in tokens if token.kind in ("word", "phrase")]
    if not any(map(_has_meaning, terms)):
        # Alone, an operator is a word, and punctuation finds nothing.
        alone = [token.text for token in tokens if token.text and token.text != "*"]
        if not alone and text.strip() not in ("", "*"):
            raise QueryError(f"{text.strip()} has no word to search for. Type one, as in {_EXAMPLES}.")
        return AllOf(tuple(map(Word, [word for word in alone if word in OPERATORS][:MAX_PARTS] or alone[:1])))
    # Punctuation is not indexed, so beside words it is ignored ("R & D").
    if (parts := sum(map(_has_meaning, terms))) > MAX_PARTS:
        raise QueryError(f"The search has {parts} words and phrases. Shorten it to {MAX_PARTS} or fewer.")
    if sum(map(_is_prefix, terms)) > MAX_PREFIXES:
        raise QueryError(f"Too many words end in *. Use {MAX_PREFIXES} or fewer.")
    query = _group(deque(token for token in tokens if token not in terms or _has_meaning(token)), None, 0)
    return query if isinstance(query, AllOf) else AllOf((query,) if query else ())


def _group(tokens: deque[Token], name: str | None, depth: int) -> Query | None:
    """Reads up to the closing bracket. `name` stood before the opening one, as in `title:(a OR b)`."""
    if depth > MAX_DEPTH:
        raise QueryError(f"The search has too many brackets within brackets. Use {MAX_DEPTH} levels or fewer.")
    choices: list[list[Query]] = [[]]
    negated = False
    while tokens:
        token = tokens.popleft()
        if token.kind == ")" and depth:
            break
        if token.kind == "OR":
            choices.append([])
        elif token.kind == "NOT":
            negated = not negated
        elif token.kind not in ("AND", ")"):
            scope = token.name or name
            if part := _group(tokens, scope, depth + 1) if token.kind == "(" else _term(token, scope):
                choices[-1].append(Not(part) if negated != token.is_negated else part)
            negated = False
    filled = [parts[0] if len(parts) == 1 else AllOf(tuple(parts)) for parts in choices if parts]
    return AnyOf(tuple(filled)) if len(filled) > 1 else next(iter(filled), None)


def _term(token: Token, name: str | None) -> Query:
    if name is None:
        return _text(token, None)
    operator, value = name.lower(), token.text.lower()
    if operator in _TEXT_FIELDS:
        return _text(token, _TEXT_FIELDS[operator])
    if operator in PERIOD_NAMES:
        return parse_period(operator, token.text)
    if operator == "site":
        return _site(value)
    if operator == "filetype":
        return Label(operator, value.removeprefix("."))
    if operator == "lang":
        return Label(operator, re.split("[-_]", value)[0])
    return Category(name, token.text)


def _text(token: Token, field: str | None) -> Query:
    if token.kind == "phrase":
        return Phrase(token.text, field)
    if not _is_prefix(token):
        return Word(token.text, field)
    start = token.text.rstrip("*")
    if len(start) < SHORTEST_PREFIX:
        raise QueryError(f"{token.text} matches too many words. Type at least {SHORTEST_PREFIX} letters before *.")
    if len(start) > LONGEST_PREFIX:
        raise QueryError(f"The word before * is too long. Shorten it to {LONGEST_PREFIX} characters or fewer.")
    return Prefix(start, field)


def _site(value: str) -> Query:
    parts = _SITE.fullmatch(value)
    assert parts, "the pattern matches any text"
    site = Label("site", parts["host"])
    return AllOf((site, Phrase(parts["path"], "url_words"))) if any(map(str.isalnum, parts["path"])) else site


def _is_prefix(token: Token) -> bool:
    return token.kind == "word" and token.text.endswith("*") and _has_meaning(token)


def _has_meaning(token: Token) -> bool:
    return any(map(str.isalnum, (token.name or "") + token.text))
