"""Cut what a person typed into brackets, operators and terms."""

import re
from typing import NamedTuple

_QUOTES = '"“”„'
_PLAIN = rf"[^\s(){_QUOTES}]"
_TOKEN = re.compile(
    rf"""
    (?P<close>\))
    | (?P<sign>[-+](?=[\w({_QUOTES}]))?
      (?: (?: (?P<name>[^\W\d][\w-]*) | [{_QUOTES}](?P<quoted_name>[^{_QUOTES}]+)[{_QUOTES}] ) : (?=[^\s:)])
        | (?P<spaced_name>(?i: title|url|site|filetype|lang | (?:date|published|modified|after|before)(?=:\s+[\d<>]) ))
          :\s+ (?=[^\s:)])
      )?
      (?: (?P<open>\()
        | [{_QUOTES}] (?P<phrase>[^{_QUOTES}]*) [{_QUOTES}]?
        | (?P<word> (?<=:)\[\S+\ TO\ \S+?\] | {_PLAIN} (?: {_PLAIN} | \({_PLAIN}*\) )* )  # count(*) is one word
      )
    """,
    re.VERBOSE,
)
_LISTED = re.compile(r"(?:[^,;]|(?<![^\W\d_])[,;]|[,;](?![^\W\d_]))+")  # ends at a comma between letters
# Undecodable bytes in a command line arrive as surrogates, which no engine can be sent.
_SURROGATE = re.compile("[\ud800-\udfff]")
# What follows a command, as in `psql -U` or `pg_dump -Fc`, and is hardly a word that someone would exclude.
_OPTION = re.compile(r"-[A-Z][a-z]?")
_CAPITALS = re.compile(r"[A-Z]{2,}\W*")
OPERATORS = ("AND", "OR", "NOT")


class Token(NamedTuple):
    """One piece of a typed query, such as a word, a phrase or a bracket."""

    kind: str  # "word", "phrase", a bracket or an operator
    text: str
    name: str | None  # what stands before a colon
    is_negated: bool
    end: int
    start: int = 0  # of its sign or name, if it has one


def tokenize(text: str) -> list[Token]:
    """A phrase that is never closed runs to the end."""
    tokens: list[Token] = []
    for found in _TOKEN.finditer(_SURROGATE.sub(" ", text)):
        if found[0] in OPERATORS:
            kind = found[0]
        else:
            kind = found["open"] or found["close"] or ("word" if found["word"] else "phrase")
        content = found["word"] or " ".join((found["phrase"] or "").split())
        name, is_negated = found["name"] or found["quoted_name"] or found["spaced_name"], found["sign"] == "-"
        if tokens and _OPTION.fullmatch(found[0]):
            is_negated = False
        if kind == "word" and not (name or is_negated):
            start = found.start("word")
            tokens += [
                Token(kind, word[0], None, False, start + word.end(), start + word.start())
                for word in _LISTED.finditer(content)
            ]
        elif content or kind != "phrase":
            tokens.append(Token(kind, content, name, is_negated, found.end(), found.start()))
    return [token._replace(kind="word") if _is_quoted_code(tokens, at) else token for at, token in enumerate(tokens)]


def _is_quoted_code(tokens: list[Token], position: int) -> bool:
    """Among words in capitals, as in `IS NOT NULL`, the capitals of `NOT` do not mark an operator."""
    if tokens[position].kind != "NOT" or position == len(tokens) - 1:
        return False
    neighbours = [*tokens[max(0, position - 1) : position], tokens[position + 1]]
    return all(token.kind == "word" and not token.name and _CAPITALS.fullmatch(token.text) for token in neighbours)
