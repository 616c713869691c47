"""Retrains the main-text model: python -m benchmarks.extraction_training WCXB/dev SNIPPETS"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.extraction_data import Page, SnippetPage, read_arguments
from benchmarks.extraction_labels import Labels, full_text_labels, snippet_labels
from benchmarks.extraction_network import fit
from searchbot.extract.main_text.features import Features
from searchbot.extract.main_text.landmarks import outside_landmarks
from searchbot.extract.main_text.model import MODEL_FILE, Model
from searchbot.extract.main_text.page import summary_of
from searchbot.extract.visible_text import INVISIBLE, Outline

MIN_HOSTS_OF_A_WORD = 12  # so that no site's own class names are learned
MIN_SHARE_OF_HOSTS = 0.08  # for a word of the text, so that no topic is learned
SHARES = (0.66, 0.24, 0.1)  # of the training that goes to full texts, to snippets and to trafilatura's choices


class Example(NamedTuple):
    page: Page | SnippetPage
    features: Features
    labels: Labels


def examples_of(pages: Sequence[Page | SnippetPage]) -> list[Example]:
    examples = []
    for page in pages:
        document = page.parse(page.body())
        summary = summary_of(document)
        outline = Outline(document.remove(INVISIBLE))
        if blocks := outline.blocks:
            labels = full_text_labels(blocks, page) if isinstance(page, Page) else snippet_labels(blocks, page)
            examples.append(Example(page, Features(outline, outside_landmarks(outline), summary), labels))
    return examples


def train(examples: Sequence[Example]) -> Model:
    common = _common_words(examples, Features.words, 0)
    for kind in (Page, SnippetPage):  # each set has its own languages
        of_kind = [example for example in examples if isinstance(example.page, kind)]
        common |= _common_words(of_kind, lambda features: features.wording.words(), MIN_SHARE_OF_HOSTS)
    vocabulary = {word: number for number, word in enumerate(sorted(common))}
    block_words: list[NDArray[np.intp]] = []
    for _, features, _ in examples:
        words, present = features.word_table(vocabulary)
        blocks, openings = features.wording.pairs(vocabulary)
        by_block = np.split(openings, np.searchsorted(blocks, np.arange(1, len(features.lengths))))
        block_words += [np.concatenate([words[column], own]) for column, own in zip(present.T, by_block, strict=True)]
    labels, *evidence = np.hstack([np.array(labels)[:, features.scored] for _, features, labels in examples])
    weights = np.sum([share * row / row.sum() for share, row in zip(SHARES, evidence, strict=True) if row.any()], 0)
    return fit(
        vocabulary, np.vstack([example.features.numbers.T for example in examples]), block_words, labels, weights
    )


def _common_words(examples: Sequence[Example], words_of: Callable[[Features], set[str]], share: float) -> set[str]:
    by_host: dict[str, set[str]] = {}
    for page, features, _ in examples:
        by_host.setdefault(page.host, set()).update(words_of(features))
    needed = max(MIN_HOSTS_OF_A_WORD, share * len(by_host))
    return {word for word, hosts in Counter(chain.from_iterable(by_host.values())).items() if hosts >= needed}


if __name__ == "__main__":
    train(examples_of(list(chain(*read_arguments(__doc__))))).save(MODEL_FILE)
    print(f"Wrote {MODEL_FILE}")
