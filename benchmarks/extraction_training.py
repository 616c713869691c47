"""Retrains the main-text model: python -m benchmarks.extraction_training WCXB/dev"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.extraction_data import Page, parse, read_pages, words_of
from benchmarks.extraction_network import fit
from searchbot.extract.main_text.box_tree import Floats
from searchbot.extract.main_text.features import Features
from searchbot.extract.main_text.landmarks import outside_landmarks
from searchbot.extract.main_text.model import MODEL_FILE, Model
from searchbot.extract.main_text.page import summary_of
from searchbot.extract.visible_text import INVISIBLE, Outline

MIN_HOSTS_OF_A_WORD = 12  # so that no site's own class names are learned
MIN_CONTENT_FOUND = 0.4  # below this, the page's content came from scripts and its labels mislead


class Example(NamedTuple):
    page: Page
    features: Features
    labels: Floats
    weights: Floats


def examples_of(pages: Sequence[Page]) -> list[Example]:
    examples = []
    for page in pages:
        document = parse(page.body())
        summary = summary_of(document)
        outline = Outline(document.remove(INVISIBLE))
        blocks, wanted = list(map(words_of, outline.blocks)), len(words_of(page.content))
        if not (blocks and wanted):
            continue
        labels, sizes = _labels(blocks, page.content), np.array(list(map(len, blocks)))
        if labels @ sizes > MIN_CONTENT_FOUND * wanted:
            # Roughly what a mistake on the block would cost its page's F1.
            weights = np.minimum((sizes + 1) / (0.75 * wanted + sizes.sum() / 8 + 25), 0.05)
            examples.append(Example(page, Features(outline, outside_landmarks(outline), summary), labels, weights))
    return examples


def train(examples: Sequence[Example]) -> Model:
    uses = {(word, example.page.host) for example in examples for word in example.features.words()}
    hosts = Counter(word for word, _ in uses)
    common = sorted(word for word, count in hosts.items() if count >= MIN_HOSTS_OF_A_WORD)
    vocabulary = {word: number for number, word in enumerate(common)}
    block_words: list[NDArray[np.intp]] = []
    for example in examples:
        words, present = example.features.word_table(vocabulary)
        block_words += [words[column] for column in present.T]
    return fit(
        vocabulary,
        np.vstack([example.features.numbers.T for example in examples]),
        block_words,
        labels=np.concatenate([example.labels for example in examples]),
        weights=np.concatenate([example.weights for example in examples]),
    )


def _labels(blocks: list[list[str]], content: str) -> Floats:
    """The share of each block's words that lie in a run of three that the content has too."""
    wanted, words = words_of(content), [word for block in blocks for word in block]
    runs = set(zip(wanted, wanted[1:], wanted[2:], strict=False))
    covered = np.zeros(len(words))
    for place, run in enumerate(zip(words, words[1:], words[2:], strict=False)):
        if run in runs:
            covered[place : place + 3] = 1
    sizes = np.array(list(map(len, blocks)))
    before, ends = np.concatenate([[0], np.cumsum(covered)]), np.cumsum(sizes)
    labels: Floats = (before[ends] - before[ends - sizes]) / np.maximum(sizes, 1)

    nearby = np.convolve(labels, np.ones(7))[3:-3] - labels
    lines = {tuple(words_of(line)) for line in content.splitlines()}
    labels[[0 < len(block) < 3 and tuple(block) in lines for block in blocks] & (nearby > 0.5)] = 1

    # Of several copies of a text, only as many count as the content has: those in the best company.
    unclaimed = Counter(wanted)
    for index in np.argsort(-(labels + nearby / 6), kind="stable"):
        if labels[index]:
            claimed = Counter(blocks[index]) & unclaimed
            labels[index] = min(labels[index], claimed.total() / sizes[index])
            if labels[index] > 0.5:
                unclaimed.subtract(claimed)
    return labels


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    train(examples_of(read_pages(parser.parse_args().folder))).save(MODEL_FILE)
    print(f"Wrote {MODEL_FILE}")
