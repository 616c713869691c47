"""Seeded: error pages are alike whatever they echo, and pages with words of their own are not."""

import random

import pytest

from searchbot.rules.pages.likeness import Sketch, Text, new_sentences, share_kept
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


@pytest.mark.parametrize("cut", ["… ", "…", " [...]\n", "... "])
def test_only_the_notice_of_a_teaser_is_new(cut):
    old = Text("Moorings", f"Moorings\n{prose(1)}.\nAll rights reserved.")

    assert new_sentences(old, Text("", f"{old.content[:30]}{cut}请订阅。\nAll rights reserved.")) == "请订阅。"
    assert new_sentences(old, Text("", "All rights reserved.")) == ""


@pytest.mark.parametrize(
    "text", ["ブラウザを確認しています番号は{}です", "กำลังตรวจสอบเบราว์เซอร์รหัส{}", "جارٍ التحقق من متصفحك {}"]
)
@pytest.mark.parametrize(
    "ids",
    [("4711", "815"), ("qwert", "zuiop"), ("ab-cd-ef-gh-i1", "jk-lm-no-pq-r2"), ("ab-cd-ef-gh-" * 3, "k-l-m-n-" * 4)],
)
def test_a_request_id_makes_no_difference_in_any_script(text, ids):
    first, second = (Sketch.of("https://abc.com/", Text("", text.format(one))) for one in ids)

    assert first.is_like(second)


def test_the_share_kept_counts_distinct_words_in_any_letter_case():
    assert share_kept(Text("Obst", "Äpfel und Birnen und Nüsse"), Text("", "ÄPFEL, BIRNEN")) == 0.5
