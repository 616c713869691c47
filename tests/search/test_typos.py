import random
from string import ascii_lowercase

from searchbot.search.typos import is_slip, is_two_slips


def mistyped(word, chance):
    """One edit, after the first letter."""
    at, letter = chance.randrange(1, len(word) - 1), chance.choice(ascii_lowercase)
    head, (one, other), tail = word[:at], word[at : at + 2], word[at + 2 :]
    return head + chance.choice([other, letter + other, letter + one + other, other + one]) + tail


def test_any_one_edit_is_a_slip_and_three_strange_letters_never_are():
    chance = random.Random(1)
    for _ in range(500):
        word = "".join(chance.choices(ascii_lowercase, k=chance.randrange(5, 12)))
        assert is_slip(mistyped(word, chance), word)
        assert is_two_slips(mistyped(word, chance) + "ж", word)
        assert not is_slip(mistyped(word, chance)[:2] + "жж" + word[2:], word)
        assert not is_two_slips(word + "жжж", word)
