"""A cursor over the text of a Java pattern, and the escapes that stand for one character."""

import re
import sys
import unicodedata

JAVA_INT_MAX = 2**31 - 1

_REPEAT_SIGNS = {"?": (0, 1), "*": (0, JAVA_INT_MAX), "+": (1, JAVA_INT_MAX)}
_ESCAPE_OR_QUOTE = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)
_SPACE_AND_COMMENTS = re.compile(r"(?:[ \t-\r]+|#[^\n\r\x85\u2028\u2029\0]*)*")
_UNIX_SPACE_AND_COMMENTS = re.compile(r"(?:[ \t-\r]+|#[^\n\0]*)*")
_CONTROL_ESCAPES = {"a": "\a", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}


class JavaRegexError(ValueError):
    """A pattern is invalid in Java, cannot keep its Java meaning, or is past a limit."""


class Source:
    """The unread rest of a pattern, and the flags in force there (Java's letters, such as `i`)."""

    def __init__(self, pattern: str, flags: set[str]) -> None:
        self._text = _ESCAPE_OR_QUOTE.sub(_unquote, pattern)
        self._position = 0
        self.flags = flags

    def peek(self) -> str:
        """Return the next character that means something, or "" at the end."""
        if "x" in self.flags:
            self.take_match(_UNIX_SPACE_AND_COMMENTS if "d" in self.flags else _SPACE_AND_COMMENTS)
        return self._text[self._position : self._position + 1]

    def take(self) -> str:
        character = self.peek()
        self._position += len(character)
        return character

    def accept(self, expected: str) -> bool:
        self.peek()
        found = self._text.startswith(expected, self._position)
        if found:
            self._position += len(expected)
        return found

    def take_match(self, expected: re.Pattern[str] | str) -> re.Match[str] | None:
        """Take what matches right here, skipping no space."""
        match = (re.compile(expected) if isinstance(expected, str) else expected).match(self._text, self._position)
        if match:
            self._position = match.end()
        return match

    def require(self, expected: str, problem: str) -> re.Match[str]:
        match = self.take_match(expected)
        if match is None:
            raise JavaRegexError(problem)
        return match

    def take_counts(self) -> tuple[int, int]:
        """Read a repeat such as + or {2,5}, and return its least and greatest count."""
        sign = self.take()
        if sign in _REPEAT_SIGNS:
            return _REPEAT_SIGNS[sign]
        space = r"[ \t-\r]*" if "x" in self.flags else ""
        low, comma, high = self.require(
            rf"([0-9]{{1,10}}){space}(,?){space}([0-9]{{1,10}})?{space}\}}",
            r"a { must start a count such as {2}, {2,} or {0,2}; write \{ to match a brace",
        ).groups("")
        least = int(low)
        most = int(high or JAVA_INT_MAX) if comma else least
        if not least <= most <= JAVA_INT_MAX or (high and not comma):
            raise JavaRegexError(f"the count {{{low}{comma}{high}}} is out of order or too large; write it as {{2,5}}")
        return least, most

    def take_escape_letter(self) -> str:
        return self.require(r"(?s:.)", r"the pattern ends in a lone backslash; write \\ to match one")[0]

    def take_escaped_character(self, letter: str) -> str:
        """Read the rest of an escape such as \\x41, and return the character it stands for."""
        if letter in _CONTROL_ESCAPES:
            return _CONTROL_ESCAPES[letter]
        if not (letter.isascii() and letter.isalnum()):
            return letter
        if letter == "N":
            return self._take_named_character()
        if letter == "c":
            return chr(ord(self.require(r'[!"$-~]', r"\c needs a letter, as in \cA")[0]) ^ 64)
        code = self._take_code(letter)
        if code > sys.maxunicode or 0xD800 <= code <= 0xDFFF:
            raise JavaRegexError(rf"U+{code:X} is not a whole character; write the character's code, as in \x{{1F600}}")
        return chr(code)

    def _take_code(self, letter: str) -> int:
        if letter == "0":
            digits = self.require("[0-3][0-7]{2}|[0-7]{1,2}", r"\0 needs octal digits, as in \0101")[0]
            if "x" in self.flags and len(digits) < 3 and self.peek().isdigit():
                raise JavaRegexError(r"under (?x) an octal escape runs into the next digit; use the form \x41")
            return int(digits, 8)
        if letter == "x":
            match = self.require(r"[0-9a-fA-F]{2}|\{[0-9a-fA-F]+\}", r"\x needs hex digits, as in \x41 or \x{1F600}")
            return int(match[0].strip("{}"), 16)
        if letter == "u":
            if pair := self.take_match(r"(?i:(d[89ab][0-9a-f]{2}))\\u(?i:(d[c-f][0-9a-f]{2}))"):
                return ord(bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be"))
            return int(self.require("[0-9a-fA-F]{4}", r"\u needs four hex digits, as in \u00e9")[0], 16)
        raise JavaRegexError(rf"\{letter} is not valid here; remove the backslash, or write \\{letter} to match it too")

    def _take_named_character(self) -> str:
        name = self.require(r"\{([ -|~]*)\}", r"\N needs a character's name, as in \N{EM DASH}")[1].strip().upper()
        try:
            character = unicodedata.lookup(name)
        except KeyError:
            character = ""
        # Python also knows aliases, sequences and computed names, which Java does not.
        computed = name.startswith(("CJK UNIFIED", "HANGUL SYLLABLE"))
        if len(character) != 1 or unicodedata.name(character, "") != name or computed:
            raise JavaRegexError(rf"\N{{{name}}} names no known character; write the character itself")
        return character


def _unquote(match: re.Match[str]) -> str:
    """Turn \\Q...\\E into single escapes. Java does so before parsing, so a repeat takes the last character only."""
    quoted = match[1]
    if quoted is None:
        return match[0]
    escaped = re.sub(r"(?a)[^\w\x80-\U0010ffff]", r"\\\g<0>", quoted)
    # A leading digit must not join an escape that stands before the quote.
    return re.sub(r"^[0-9]", r"\\x3\g<0>", escaped)
