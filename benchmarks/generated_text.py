"""Seeded prose in made-up words."""

import random
from itertools import accumulate

SEED = 1
VOCABULARY = 30_000
SENTENCE_WORDS = 15
MAX_POOL = 20_000
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in "aeiou"]
LAST_WORD = "quixotic"  # no syllables spell it, so a search for it finds the texts that were read to their end


class Prose:
    """Sentences and labels come from pools, because drawing every word of a large site would take minutes."""

    def __init__(self, documents: int) -> None:
        self._chance = chance = random.Random(SEED)
        self._vocabulary = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(VOCABULARY)]
        # Zipf's law, so that the index sees a few common words and many rare ones.
        self._weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
        pool = range(min(100 * documents, MAX_POOL))
        self._sentences = [f"{self.phrase(SENTENCE_WORDS)}." for _ in pool]
        self._labels = [self.phrase(2) for _ in pool]

    def phrase(self, words: int) -> str:
        return " ".join(self._chance.choices(self._vocabulary, cum_weights=self._weights, k=words)).capitalize()

    def sentences(self, count: int) -> list[str]:
        return self._chance.choices(self._sentences, k=count)

    def paragraph(self, sentences: int = 6) -> str:
        return f"<p>{' '.join(self.sentences(sentences))}</p>"

    def labels(self, count: int) -> list[str]:
        return self._chance.choices(self._labels, k=count)
