"""Java's character classes, properties and letter case, as sets of the `regex` package (version 1 syntax)."""

import re
from functools import cache

import regex

from searchbot.rules.patterns.java_source import JavaRegexError, Source

MAX_CLASS_NESTING = 10
CLASS_ESCAPES = frozenset("dDhHsSvVwWpP")

_SYNTAX_CHARACTER = re.compile(r"[\\.^$*+?{}()\[\]|&~-]")
_LAST_CASED_CODE = 0x1E943
_CASED = r"\p{Lowercase}\p{Uppercase}\p{Lt}"
_GRAPHIC = r"[^\p{White_Space}\p{Cc}\p{Cs}\p{Cn}]"
_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\u200c\u200d"
_HEX_DIGIT = r"\p{Nd}\p{Hex_Digit}"

# Each name's members by default, and under (?U).
_POSIX = {
    "Alnum": ("0-9A-Za-z", r"\p{Alphabetic}\p{Nd}"),
    "Alpha": ("A-Za-z", r"\p{Alphabetic}"),
    "Blank": (" \t", r"\p{Zs}\t"),
    "Cntrl": (r"\x00-\x1f\x7f", r"\p{Cc}"),
    "Digit": ("0-9", r"\p{Nd}"),
    "Graph": (r"!-\~", _GRAPHIC),
    "Lower": ("a-z", r"\p{Lowercase}"),
    "Print": (r" -\~", _GRAPHIC + r"\p{Zs}"),
    "Punct": (r"!-/:-@\[-`\{-\~", r"\p{P}"),
    "Space": (" \t-\r", r"\p{White_Space}"),
    "Upper": ("A-Z", r"\p{Uppercase}"),
    "XDigit": ("0-9A-Fa-f", _HEX_DIGIT),
}
_SHORTHANDS = {
    "d": _POSIX["Digit"],
    "h": (" \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000",) * 2,
    "s": _POSIX["Space"],
    "v": ("\n-\r\x85\u2028\u2029",) * 2,
    "w": ("0-9A-Z_a-z", _WORD),
}
_CATEGORIES = (
    "C Cc Cf Cn Co Cs L LC Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs"
)
_PLAIN_NAMES = {
    **{name: rf"\p{{gc={name}}}" for name in _CATEGORIES.split()},
    **{name: members for name, (members, _) in _POSIX.items()},
    "ASCII": r"\x00-\x7f",
    "L1": r"\x00-\xff",
    "LD": r"\p{L}\p{Nd}",
    "all": r"\x00-\U0010ffff",
    "javaAlphabetic": r"\p{Alphabetic}",
    "javaDigit": r"\p{Nd}",
    "javaISOControl": r"\p{Cc}",
    "javaLetter": r"\p{L}",
    "javaLetterOrDigit": r"\p{L}\p{Nd}",
    "javaLowerCase": r"\p{Lowercase}",
    "javaSpaceChar": r"\p{Z}",
    "javaTitleCase": r"\p{Lt}",
    "javaUpperCase": r"\p{Uppercase}",
    "javaWhitespace": r"\t-\r\x1c-\x1f[\p{Z}--[\xa0\u2007\u202f]]",
}
_UNICODE_POSIX = {name.upper(): members for name, (_, members) in _POSIX.items()}
_NAMES_AFTER_IS = {
    **_UNICODE_POSIX,
    "ALPHABETIC": r"\p{Alphabetic}",
    "ASSIGNED": r"\P{Cn}",
    "CONTROL": r"\p{Cc}",
    "HEXDIGIT": _HEX_DIGIT,
    "HEX_DIGIT": _HEX_DIGIT,
    "IDEOGRAPHIC": r"\p{Ideographic}",
    "LETTER": r"\p{L}",
    "LOWERCASE": r"\p{Lowercase}",
    "PUNCTUATION": r"\p{P}",
    "TITLECASE": r"\p{Lt}",
    "UPPERCASE": r"\p{Uppercase}",
    "WHITESPACE": r"\p{White_Space}",
    "WHITE_SPACE": r"\p{White_Space}",
    "WORD": _WORD,
}
_IGNORING_CASE = {
    **dict.fromkeys(["a-z", "A-Z"], "A-Za-z"),
    **dict.fromkeys([r"\p{gc=Ll}", r"\p{gc=Lu}", r"\p{gc=Lt}"], r"\p{gc=LC}"),
    **dict.fromkeys([r"\p{Lowercase}", r"\p{Uppercase}", r"\p{Lt}"], _CASED),
}


def translate_literal(text: str, flags: set[str]) -> str:
    if "i" not in flags:
        return _escape(text)
    if "u" in flags:
        # Java equates the small and capital sharp s only within a longer literal.
        return "".join("[ßẞ]" if c == "ß" and len(text) > 1 else f"[{_character_members(c, flags)}]" for c in text)
    # An (?i:) at a pattern's start would make `regex` ignore case in every other possible start, [^a] included.
    first = f"[{_character_members(text[0], flags)}]" if text[0].isalpha() else _escape(text[0])
    return f"{first}(?i:{_escape(text[1:])})" if len(text) > 1 else first


def translate_class(source: Source) -> str:
    """Translate a class whose [ has been read."""
    return _in_unicode_scope(_read_class(source, depth=1))


def translate_class_escape(source: Source, letter: str) -> str:
    """Translate one of CLASS_ESCAPES, such as \\d or \\p{L}, whose letter has been read."""
    return _in_unicode_scope(_read_class_escape(source, letter))


def _in_unicode_scope(character_set: str) -> str:
    # Patterns compile in ASCII mode, which would confine properties to ASCII too.
    return f"(?u:{character_set})" if "p{" in character_set or "P{" in character_set else character_set


def _escape(text: str) -> str:
    return _SYNTAX_CHARACTER.sub(r"\\\g<0>", text)


def _read_class(source: Source, depth: int) -> str:
    if depth > MAX_CLASS_NESTING:
        raise JavaRegexError(rf"classes nest more than {MAX_CLASS_NESTING} deep; write \[ to match a bracket")
    negation = "^" if source.take_match(r"\^") else ""
    operands = [_read_operand(source, depth, first=True)]
    while source.accept("&&"):
        operands.append(_read_operand(source, depth, first=False))
    source.take()
    return f"[{negation}{operands[0] if len(operands) == 1 else '&&'.join(f'[{each}]' for each in operands)}]"


def _read_operand(source: Source, depth: int, *, first: bool) -> str:
    """Read a class's members up to its ] or the next &&."""
    members: list[str] = []
    opens_with_class = source.peek() == "["
    # A ] that comes first is a member.
    while source.peek() != "]" or (first and not members):
        if source.take_match("(?=&&)"):
            break
        if source.peek() == "&" and (not first or "x" in source.flags):
            raise JavaRegexError(r"Java misreads an & after && or under (?x); write \& to match one")
        members.append(_read_class(source, depth + 1) if source.accept("[") else _read_member(source))
    regrouped_by_java = not first and opens_with_class and len(members) > 1 and source.peek() == "&"
    if not members or regrouped_by_java:
        raise JavaRegexError(r"&& needs one set on each side, as in [a-z&&[^b]]; write a single & to match one")
    return "".join(members)


def _read_member(source: Source) -> str:
    low = source.take()
    if not low:
        raise JavaRegexError(r"a [ is never closed; add the ], or write \[ to match a bracket")
    if low == "\\":
        letter = source.take_escape_letter()
        if letter == "v" and source.take_match("(?=-)"):
            raise JavaRegexError(r"Java reads \v before a hyphen as one character; write \x0B, or \v\- for both")
        if letter in CLASS_ESCAPES:
            return _read_class_escape(source, letter)
        low = source.take_escaped_character(letter)
    if source.peek() != "-" or not source.take_match(r"-(?=[^\[\]])"):
        return _character_members(low, source.flags)
    high = source.take()
    if high == "\\":
        letter = source.take_escape_letter()
        high = "" if letter in CLASS_ESCAPES else source.take_escaped_character(letter)
    if high < low:
        raise JavaRegexError(rf"the range from {low!r} does not end in a later character; write \- to match a hyphen")
    return _range_members(low, high, source.flags)


def _read_class_escape(source: Source, letter: str) -> str:
    if letter in "pP":
        name = source.require(r"\{[ -|~]+\}|[A-Z]", rf"\{letter} needs a property, as in \{letter}{{Alpha}}")[0]
        members = _property_members(name.removeprefix("{").removesuffix("}"), source.flags)
        if "i" in source.flags:
            members = _IGNORING_CASE.get(members, members)
    else:
        members = _SHORTHANDS[letter.lower()]["U" in source.flags]
    return f"[^{members}]" if letter.isupper() else f"[{members}]"


def _property_members(name: str, flags: set[str]) -> str:
    key, equals, value = name.partition("=")
    members = None
    if equals:
        if key.lower() in ("gc", "general_category"):
            members = _PLAIN_NAMES.get(value)
        elif key.lower() in ("sc", "script", "blk", "block"):
            members = _script_or_block(key, value)
    elif name.startswith("In"):
        members = _script_or_block("block", name[2:])
    elif name.startswith("Is"):
        bare = name[2:]
        members = _NAMES_AFTER_IS.get(bare.upper()) or _PLAIN_NAMES.get(bare) or _script_or_block("script", bare)
    else:
        members = ("U" in flags and _UNICODE_POSIX.get(name.upper())) or _PLAIN_NAMES.get(name)
    if not members:
        raise JavaRegexError(
            rf"the property {name!r} is unknown or unsupported; use a name like Alpha, Lu, IsLatin or InGreek"
        )
    return members


def _script_or_block(kind: str, name: str) -> str | None:
    spelling = "[A-Za-z][A-Za-z0-9 _-]*" if kind.lower() in ("blk", "block") else "[A-Za-z]+(?:_[A-Za-z]+)*"
    if not re.fullmatch(spelling, name):
        return None
    members = rf"\p{{{kind}={name}}}"
    try:
        regex.compile(members)
    except (regex.error, OverflowError):
        return None
    return members


def _character_members(character: str, flags: set[str]) -> str:
    if "i" in flags and "u" in flags:
        folded = _fold(character)
        if character != "ß" and folded in _characters_by_fold():
            return _characters_by_fold()[folded]
    elif "i" in flags and character.isascii() and character.isalpha():
        return character + character.swapcase()
    # An unescaped colon could start a POSIX class in `regex`.
    return r"\:" if character == ":" else _escape(character)


def _range_members(low: str, high: str, flags: set[str]) -> str:
    members = f"{_character_members(low, set())}-{_escape(high)}"
    if "i" in flags and "u" in flags:
        members += "".join(
            character
            for character, upper, folded in _case_mappings()
            if (low <= upper <= high or low <= folded <= high) and not low <= character <= high
        )
    elif "i" in flags:
        for first, last in ("az", "AZ"):
            if max(low, first) <= min(high, last):
                members += f"{max(low, first)}-{min(high, last)}".swapcase()
    return members


def _upper(character: str) -> str:
    """Java maps one character to one, where Python may give several."""
    return next(form for form in (character.upper(), character.title(), character) if len(form) == 1)


def _fold(character: str) -> str:
    return _upper(character).lower()[0]


@cache
def _case_mappings() -> list[tuple[str, str, str]]:
    """Every character that has another case, with its upper-case and folded forms."""
    characters = map(chr, range(_LAST_CASED_CODE + 1))
    return [(c, _upper(c), _fold(c)) for c in characters if c.upper() != c or c.lower() != c]


@cache
def _characters_by_fold() -> dict[str, str]:
    groups: dict[str, str] = {}
    for character, _, folded in _case_mappings():
        groups[folded] = groups.get(folded, "") + character
    return groups
