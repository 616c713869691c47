"""Which words a typed word may be a mistake for."""

import re

WORD = re.compile(r"[^\W_]+")

_ANY_EDIT_FROM = 4  # letters; a shorter word is one edit away from too many others
_FIRST_LETTER_FROM = 5
_TWO_EDITS_FROM = 7
_UNFINISHED_FROM = 4
_LONGEST_ENDING = 12
_DIGITS = re.compile(r"\d+")


def is_slip(typed: str, word: str, *, in_context: bool = False) -> bool:
    """Whether one edit is a likely cause. The other parts of an identifier or phrase make any edit likely."""
    if not _is_within(typed, word, 1):
        return False
    is_swap = sorted(typed) == sorted(word)
    return in_context or is_swap or len(typed) >= (_ANY_EDIT_FROM if typed[0] == word[0] else _FIRST_LETTER_FROM)


def may_have_two_slips(typed: str) -> bool:
    return len(typed) >= _TWO_EDITS_FROM


def is_two_slips(typed: str, word: str, *, in_question: bool = False) -> bool:
    """A question often has a right word that no page has. Unlike that, a misspelling keeps to the same letters."""
    if in_question and len(set(typed) ^ set(word)) > 1:
        return False
    return typed[0] == word[0] and _is_within(typed, word, 2)


def may_be_unfinished(typed: str) -> bool:
    return len(typed) >= _UNFINISHED_FROM


def is_unfinished(typed: str, word: str) -> bool:
    return may_be_unfinished(typed) and word.startswith(typed) and len(word) <= len(typed) + _LONGEST_ENDING


def has_same_numbers(typed: str, word: str) -> bool:
    """Another number is another thing: part A1235 is no correction of A1234."""
    return _DIGITS.findall(typed) == _DIGITS.findall(word)


def _is_within(one: str, other: str, edits: int) -> bool:
    """An edit adds, drops or changes a letter, or swaps two."""
    if abs(len(one) - len(other)) > edits or len(set(one).difference(other)) > edits:  # quick to tell
        return False
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    if one == other or not edits:
        return one == other
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_is_within(*rest, edits - 1) for rest in rests)
