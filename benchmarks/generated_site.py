"""A seeded site whose pages have about 5 KB of text and 50 links."""

import random
from itertools import accumulate
from pathlib import Path

SEED = 1
SECTIONS = 10
RELATED_LINKS = 40  # the menu has one more for each section
PARAGRAPHS = 8
SENTENCES = 6
SENTENCE_WORDS = 15
VOCABULARY = 30_000
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in "aeiou"]

PAGE = """<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>{title}</title><meta name="author" content="Desk {desk}"></head>
<body>
<nav>{menu}</nav>
<main>
<h1>{title}</h1>
{text}
</main>
<aside><h2>Related</h2><ul>{related}</ul></aside>
<footer>A generated site.</footer>
</body>
</html>
"""


def write_site(folder: Path, pages: int) -> None:
    chance = random.Random(SEED)
    vocabulary = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(VOCABULARY)]
    # Zipf's law, so that the index sees a few common words and many rare ones.
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def phrase(words: int) -> str:
        return " ".join(chance.choices(vocabulary, cum_weights=weights, k=words)).capitalize()

    def paragraph() -> str:
        return f"<p>{' '.join(f'{phrase(SENTENCE_WORDS)}.' for _ in range(SENTENCES))}</p>"

    menu = " ".join(f'<a href="{_path(number % pages)}">Section {number}</a>' for number in range(SECTIONS))
    for number in range(pages):
        # The first two links form a tree, so every page can be reached.
        related = [(2 * number + 1) % pages, (2 * number + 2) % pages]
        related += chance.choices(range(pages), k=RELATED_LINKS - len(related))
        file = folder / (_path(number)[1:] or "index.html")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(
            PAGE.format(
                title=f"{phrase(4)} {number}",
                desk=chance.randrange(20),
                menu=menu,
                text="\n".join(paragraph() for _ in range(PARAGRAPHS)),
                related="".join(f'<li><a href="{_path(other)}">{phrase(2)}</a></li>' for other in related),
            )
        )


def _path(number: int) -> str:
    return f"/section-{number % SECTIONS}/page-{number}.html" if number else "/"
