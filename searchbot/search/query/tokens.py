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
OPERATORS = ("AND", "OR", "NOT")


class Token(NamedTuple):
    """One piece of a typed query, such as a word, a phrase or a bracket."""

    kind: str  # "word", "phrase", a bracket or an operator
    text: str
    name: str | None  # what stands before a colon
    is_negated: bool
    end: int


def tokenize(text: str) -> list[Token]:
    """A phrase that is never closed runs to the end."""
    tokens = []
    for found in _TOKEN.finditer(_SURROGATE.sub(" ", text)):
        if found[0] in OPERATORS:
            kind = found[0]
        else:
            kind = found["open"] or found["close"] or ("word" if found["word"] else "phrase")
        content = found["word"] or " ".join((found["phrase"] or "").split())
        name, is_negated = found["name"] or found["quoted_name"] or found["spaced_name"], found["sign"] == "-"
        if kind == "word" and not (name or is_negated):
            start = found.start("word")
            tokens += [Token(kind, word[0], None, False, start + word.end()) for word in _LISTED.finditer(content)]
        elif content or kind != "phrase":
            tokens.append(Token(kind, content, name, is_negated, found.end()))
    return tokens
