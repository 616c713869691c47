"""Compile Java 17 regular expressions with the `regex` package, keeping their meaning and group numbers."""

import math
import re
from typing import NamedTuple

import regex

from searchbot.rules.patterns.java_classes import (
    CLASS_ESCAPES,
    translate_class,
    translate_class_escape,
    translate_literal,
)
from searchbot.rules.patterns.java_source import JAVA_INT_MAX, JavaRegexError, Source

__all__ = ["JavaRegexError", "compile_java"]

MAX_LENGTH = 20_000
MAX_GROUP_NESTING = 30
# `regex` writes out a repeat's minimum count, so nested counts multiply its time and memory.
MAX_EXPANDED_SIZE = 200_000

# `regex` prepares a literal in cubic time, deaf to any timeout, so long ones are cut by a test that always passes.
_LITERAL_CHUNK = 200
_LITERAL_CUT = "(?!^)"
_PLAIN_TEXT = re.compile(rf"(?:[^\\.^$*+?{{()\[|]|\\[^0-9A-Za-z]){{1,{_LITERAL_CHUNK}}}(?![*+?{{])")
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")

_BREAKS = "\n\r\x85\u2028\u2029"
_NOT_INSIDE_CRLF = "(?<!\r(?=\n))"
_LINE_BREAK = f"(?:\r\n|[{_BREAKS}\v\f])"
# By default, and under (?d).
_DOT = (f"[^{_BREAKS}]", ".")
_LINE_START = (rf"(?<![^{_BREAKS}]){_NOT_INSIDE_CRLF}(?!\Z)", r"(?m:^)(?!\Z)")
_LINE_END = (f"(?![^{_BREAKS}]){_NOT_INSIDE_CRLF}", "(?m:$)")
_LAST_LINE_END = (f"(?:\\Z|(?=\r\n\\Z|[{_BREAKS}]\\Z){_NOT_INSIDE_CRLF})", "$")
# For Java 17's \b, any script's letters and digits make words, along with the marks that follow them.
_WORD_BEHIND = r"(?<=_|[\p{L}\p{Nd}]\p{Mn}*)"
_WORD_AHEAD = r"[\p{L}\p{Nd}_]"
_WORD_GOES_ON = rf"{_WORD_AHEAD}|(?<!_)\p{{Mn}}"
_WORD_BOUNDARIES = {
    "b": rf"(?u:{_WORD_BEHIND}(?!{_WORD_GOES_ON})|(?!{_WORD_BEHIND})(?={_WORD_AHEAD}))",
    "B": rf"(?u:{_WORD_BEHIND}(?={_WORD_GOES_ON})|(?!{_WORD_BEHIND}|{_WORD_AHEAD}))",
}


def compile_java(pattern: str, *, ignore_case: bool = False, dot_all: bool = False) -> regex.Pattern[str]:
    """Return a pattern whose `search` answers as Java's `Matcher.find` does, or raise JavaRegexError.

    `ignore_case` and `dot_all` are Java's CASE_INSENSITIVE (ASCII letters only) and DOTALL.
    """
    if len(pattern) > MAX_LENGTH:
        raise JavaRegexError(f"the pattern is longer than {MAX_LENGTH:,} characters; split it into several rules")
    flags = {flag for flag, wanted in (("i", ignore_case), ("s", dot_all)) if wanted}
    translation = _Translator(Source(pattern, flags)).translate()
    try:
        return regex.compile(translation, regex.ASCII | regex.VERSION1, cache_pattern=False)
    except (regex.error, RecursionError) as error:
        raise JavaRegexError(f"the pattern cannot be compiled ({error}); write it more simply") from error


class _Piece(NamedTuple):
    """A translated part of a pattern, and what repeats and lookbehinds need to know of it."""

    text: str
    shortest: int = 0
    longest: float = 0  # infinite where a lookbehind could not hold the piece
    copied_size: int = 0  # what writing out its repeats adds to the text
    has_choices: bool = False
    has_repeats: bool = False
    has_conditions: bool = False  # whether it may match nothing at one place and fail to at another


class _Translator:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._group_count = 0
        self._forward_references: set[int] = set()
        # Java may leave text from an abandoned attempt in these groups.
        self._unreliable_groups: set[int] = set()
        self._group_numbers: dict[str, int] = {}
        self._shortest_by_group: dict[int, int] = {}
        self._depth = 0
        self._uncut_length = 0

    def translate(self) -> str:
        piece = self._alternatives()
        if self._source.peek():
            raise JavaRegexError(r"a ) closes no group; remove it, or write \) to match a parenthesis")
        if any(number <= self._group_count for number in self._forward_references):
            raise JavaRegexError("a back reference stands before its group; move it after the group")
        if len(piece.text) + piece.copied_size > MAX_EXPANDED_SIZE:
            raise JavaRegexError("the pattern is too large with its repeats written out; lower the counts or split it")
        return piece.text

    def _alternatives(self) -> _Piece:
        branches = [self._sequence()]
        while self._source.accept("|"):
            branches.append(self._sequence())
        if len(branches) == 1:
            return branches[0]
        longest = max(branch.longest for branch in branches)
        return _Piece(
            "|".join(branch.text for branch in branches),
            min(branch.shortest for branch in branches),
            longest if longest < JAVA_INT_MAX else math.inf,
            sum(branch.copied_size for branch in branches),
            has_choices=True,
            has_repeats=any(branch.has_repeats for branch in branches),
            has_conditions=any(branch.has_conditions for branch in branches),
        )

    def _sequence(self) -> _Piece:
        pieces: list[_Piece] = []
        longest: float = 0
        while self._source.peek() not in ("", "|", ")"):
            groups_before = self._group_count
            is_group = self._source.accept("(")
            atom = self._group() if is_group else self._atom()
            if atom is None:
                continue
            if not is_group and atom.shortest == 0:
                atom = atom._replace(has_conditions=True)
            piece = self._repeated(atom, is_group=is_group, groups=range(groups_before + 1, self._group_count + 1))
            longest += math.inf if longest >= JAVA_INT_MAX and piece.has_repeats else piece.longest
            pieces.append(piece)
        return _Piece(
            "".join(piece.text for piece in pieces),
            sum(piece.shortest for piece in pieces),
            longest,
            sum(piece.copied_size for piece in pieces),
            any(piece.has_choices for piece in pieces),
            any(piece.has_repeats for piece in pieces),
            any(piece.has_conditions for piece in pieces),
        )

    def _atom(self) -> _Piece:
        source, flags = self._source, self._source.flags
        if "x" not in flags and (plain := source.take_match(_PLAIN_TEXT)):
            return self._literal(_ESCAPED.sub(lambda escape: escape[1], plain[0]))
        if source.peek() == "{":
            # Java lets a count repeat nothing, so a{2}{3} means a{2}.
            return _Piece("")
        match character := source.take():
            case "\\":
                return self._escape(source.take_escape_letter())
            case "[":
                return _Piece(translate_class(source), 1, 1)
            case ".":
                return _Piece("(?s:.)" if "s" in flags else _DOT["d" in flags], 1, 1)
            case "^":
                return _Piece(_LINE_START["d" in flags] if "m" in flags else "^")
            case "$":
                return _Piece((_LINE_END if "m" in flags else _LAST_LINE_END)["d" in flags])
            case "*" | "+" | "?":
                raise JavaRegexError(_explain_dangling_repeat(character, source))
        return self._literal(character)

    def _literal(self, text: str) -> _Piece:
        translation = translate_literal(text, self._source.flags)
        self._uncut_length += len(text)
        if self._uncut_length >= _LITERAL_CHUNK:
            self._uncut_length = 0
            translation += _LITERAL_CUT
        return _Piece(translation, len(text), len(text))

    def _escape(self, letter: str) -> _Piece:
        source = self._source
        if letter in CLASS_ESCAPES:
            return _Piece(translate_class_escape(source, letter), 1, 1)
        if letter in "123456789k":
            return self._back_reference(letter)
        if letter == "X" or (letter == "b" and source.accept("{g}")):
            raise JavaRegexError(r"\X and \b{g} (graphemes) are not supported; \P{M}\p{M}* comes close to \X")
        match letter:
            case "A" | "G":
                return _Piece("^")
            case "z":
                return _Piece(r"\Z")
            case "Z":
                return _Piece(_LAST_LINE_END["d" in source.flags])
            case "b" | "B":
                return _Piece(rf"(?u:\{letter})" if "U" in source.flags else _WORD_BOUNDARIES[letter])
            case "R":
                return _Piece(_LINE_BREAK, 1, 2)
        return self._literal(source.take_escaped_character(letter))

    def _back_reference(self, letter: str) -> _Piece:
        source = self._source
        if letter == "k":
            name = source.require(r"<([A-Za-z0-9]+)>", r"\k needs a group's name, as in \k<year>")[1]
            if name not in self._group_numbers:
                raise JavaRegexError(rf"\k<{name}> names no earlier group; put (?<{name}>...) before it")
            number = self._group_numbers[name]
        else:
            number = int(letter)
            # A further digit belongs to the number only if that group has begun.
            while "0" <= source.peek() <= "9" and number * 10 + int(source.peek()) <= self._group_count:
                number = number * 10 + int(source.take())
        if {"i", "u"} <= source.flags:
            raise JavaRegexError(rf"a back reference cannot ignore non-ASCII case; write (?-u:\{number})")
        if number in self._unreliable_groups:
            raise JavaRegexError(
                f"group {number} lies in a lookaround, atomic group or repeat that ends before its back reference; "
                "move the group out, or the reference in"
            )
        if number > self._group_count:
            # Java lets a reference to no group at all stand, and never match.
            self._forward_references.add(number)
            return _Piece("(?!)", 0, math.inf)
        if number not in self._shortest_by_group:
            raise JavaRegexError("a back reference stands inside its own group; move it after the group")
        text = rf"(?i:\g<{number}>)" if "i" in source.flags else rf"\g<{number}>"
        return _Piece(text, self._shortest_by_group[number], math.inf)

    def _group(self) -> _Piece | None:
        """Translate a group whose ( has been read. A bare flag change such as (?i) gives None."""
        source = self._source
        outer_flags, groups_before = source.flags, self._group_count
        opening = self._group_opening()
        if opening is None:
            return None
        self._depth += 1
        if self._depth > MAX_GROUP_NESTING:
            raise JavaRegexError(f"groups nest more than {MAX_GROUP_NESTING} deep; split the pattern into several")
        body = self._alternatives()
        if not source.accept(")"):
            raise JavaRegexError(r"a ( is never closed; add the ), or write \( to match a parenthesis")
        self._depth -= 1
        source.flags = outer_flags
        text = f"{opening}{body.text})"
        if opening == "(" or opening.startswith("(?P"):
            self._shortest_by_group[groups_before + 1] = body.shortest
        if opening in ("(?<=", "(?<!"):
            _check_lookbehind(body, keeps_captures=opening == "(?<=" and self._group_count > groups_before)
        if opening in (*_LOOKAROUNDS, "(?>"):
            self._unreliable_groups.update(range(groups_before + 1, self._group_count + 1))
        if opening in _LOOKAROUNDS:
            return _Piece(text, copied_size=body.copied_size, has_conditions=True)
        if opening == "(?>":
            return body._replace(text=text, longest=math.inf, has_conditions=True)
        return body._replace(text=text)

    def _group_opening(self) -> str | None:
        source = self._source
        if not source.accept("?"):
            self._group_count += 1
            return "("
        if kind := source.take_match("[:=!>]|<[=!]"):
            return f"(?{kind[0]}"
        if named := source.take_match("<([A-Za-z][A-Za-z0-9]*)>"):
            if named[1] in self._group_numbers:
                raise JavaRegexError(f"two groups are named {named[1]}; rename one")
            self._group_count += 1
            self._group_numbers[named[1]] = self._group_count
            return f"(?P<{named[1]}>"
        added, removed, ending = source.require(
            "([idmsuxU]*)(?:-([idmsuxU]*))?([:)])",
            "(? must start (?:, (?=, (?!, (?<=, (?<!, (?>, (?<name> (letters and digits) or flags out of idmsuxU; "
            r"write (\? to match a question mark",
        ).groups("")
        # (?U) carries (?u) with it.
        source.flags = (source.flags | set(added.replace("U", "Uu"))) - set(removed.replace("U", "Uu"))
        return "(?:" if ending == ":" else None

    def _repeated(self, atom: _Piece, *, is_group: bool, groups: range) -> _Piece:
        source = self._source
        sign = source.peek()
        if sign not in ("?", "*", "+", "{"):
            return atom
        least, most = source.take_counts()
        mode = source.take() if source.peek() in ("?", "+") else ""
        optional = (least, most) == (0, 1)
        if least > 1 and atom.shortest == 0 and atom.has_choices and atom.has_conditions:
            raise JavaRegexError("a counted group can match nothing, which ends Java's count early; make it match text")
        may_match_text = atom.longest and (atom.shortest or atom.has_choices or r"\g<" in atom.text)
        if groups and most > 1 and not may_match_text:
            raise JavaRegexError("a repeated group captures but never matches any text; remove the repeat")
        if mode == "+" or not optional:
            is_capture = not atom.text.startswith(("(?:", "(?>", *_LOOKAROUNDS))
            own_group_is_reliable = is_capture and mode != "+" and atom.shortest > 0
            self._unreliable_groups.update(groups[1:] if own_group_is_reliable else groups)
        # Java does not go back into a repeated \R to split \r\n, unless its group has other choices.
        splits_crlf = is_group and (optional or atom.has_choices) and mode != "+"
        atomic = mode == "+" or (_LINE_BREAK in atom.text and not splits_crlf)
        text = f"(?>{atom.text})" if atomic and (is_group or atom.longest != 1) else f"(?:{atom.text})"
        text += f"{{{least},{most if most < JAVA_INT_MAX else ''}}}{mode}"
        longest = atom.longest * most if atom.longest and most else atom.longest
        simple_run = not is_group and atom.longest == 1 and not mode and sign != "{"
        if atomic or (atom.has_choices and not optional) or (longest >= JAVA_INT_MAX and not simple_run):
            longest = math.inf
        copied_size = min(atom.copied_size + least * (len(atom.text) + atom.copied_size), MAX_EXPANDED_SIZE)
        shortest = min(atom.shortest * least, JAVA_INT_MAX)
        has_choices, has_conditions = atom.has_choices or least != most, atom.has_conditions or mode == "+"
        return _Piece(text, shortest, longest, copied_size, has_choices, True, has_conditions)


def _check_lookbehind(body: _Piece, *, keeps_captures: bool) -> None:
    # One * or + overflows Java's sum of lengths, harmlessly so long as the rest has a fixed length.
    if body.longest > JAVA_INT_MAX + body.shortest:
        raise JavaRegexError(
            "a lookbehind needs a plain maximum length; use counts like {0,100} on single characters, "
            "and no back reference, atomic group, possessive repeat or repeated \\R"
        )
    # `regex` reads a lookbehind from right to left, so its groups would hold other text.
    if keeps_captures and body.has_repeats:
        raise JavaRegexError("a lookbehind with a repeat cannot capture; write its groups as (?:...)")


def _explain_dangling_repeat(sign: str, source: Source) -> str:
    cause = f"{sign} has nothing before it to repeat"
    if sign == "*" and (extension := source.take_match(r"\.([A-Za-z0-9]+)\Z")):
        return rf"{cause}: this is a regular expression, not a wildcard; write \.{extension[1]}$"
    return rf"{cause}; write .* for any text, or \{sign} to match the sign itself"
