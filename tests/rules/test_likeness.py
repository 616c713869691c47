"""Seeded: error pages are alike whatever they echo, and pages with words of their own are not."""

import random

import pytest

from searchbot.rules.pages.likeness import Sketch, Text, closing_notice, share_kept
from tests.support.site import prose


@pytest.mark.parametrize("seed", range(50))
def test_one_text_with_other_numbers_and_addresses_is_alike(seed):
    rng = random.Random(seed)
    words = prose(seed, rng.randrange(4, 80)).split()

    def answer():
        # The address may hold a word of the text itself.
        path = "/".join([*prose(rng.random(), rng.randrange(1, 6)).split(), rng.choice(words)])
        return Sketch.of(f"https://abc.com/{path}", Text("", f"{' '.join(words)} /{path} #{rng.getrandbits(64):x}9"))

    first, second = answer(), answer()

    assert first.is_like(second)
    assert second.is_like(first)


@pytest.mark.parametrize("seed", range(50))
def test_a_few_words_of_its_own_set_a_page_apart_however_large_the_template(seed):
    template = prose(seed, random.Random(seed).randrange(400))
    first, second = (Sketch.of("https://abc.com/", Text("", f"{template} {prose(n, 5)}")) for n in "ab")

    assert not first.is_like(second)


def test_teasers_share_their_last_new_sentence():
    olds = [Text("", f"{prose(n)}.\nAll rights reserved.") for n in range(2)]
    notices = {closing_notice(old, Text("", f"{old.content[:30]}… 请订阅。\nAll rights reserved.")) for old in olds}

    assert len(notices) == 1
    assert None not in notices
    assert closing_notice(olds[0], Text("", "All rights reserved.")) is None


def test_the_share_kept_counts_distinct_words_in_any_letter_case():
    assert share_kept(Text("Obst", "Äpfel und Birnen und Nüsse"), Text("", "ÄPFEL, BIRNEN")) == 0.5
