"""Turns what a benchmark says of a page into a label and a weight for each of its blocks."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from benchmarks.extraction_data import Page, SnippetPage, by_trafilatura, snippet_scores, words_of
from searchbot.extract.main_text.box_tree import Floats

MIN_CONTENT_FOUND = 0.4  # below this, the page's content came from scripts and its labels mislead
ARTICLE_WEIGHT = 0.35  # since the pages with snippets are nearly all articles too
MIN_TELLING_LENGTH = 25  # a shorter text turns up inside others by chance


class Labels(NamedTuple):
    """How far each block is content, and how much each counts as evidence of three kinds."""

    content: Floats
    by_full_text: Floats
    by_snippets: Floats
    by_trafilatura: Floats


def full_text_labels(blocks: list[str], page: Page) -> Labels:
    words, wanted, nothing = list(map(words_of, blocks)), len(words_of(page.content)), np.zeros(len(blocks))
    labels, sizes = _word_labels(words, page.content), np.array(list(map(len, words)), float)
    is_sound = labels @ sizes > MIN_CONTENT_FOUND * wanted
    weight = ARTICLE_WEIGHT if page.kind == "article" else 1
    return Labels(labels, _costs(sizes, wanted) * is_sound * weight, nothing, nothing)


def snippet_labels(blocks: list[str], page: SnippetPage) -> Labels:
    """Snippets label a few blocks. Where trafilatura gets all of them right, its text labels the others."""
    labels, weights = np.zeros(len(blocks)), np.zeros(len(blocks))
    for snippet in page.wanted:
        if found := [index for index, block in enumerate(blocks) if snippet.strip() in block]:
            labels[found] = 1
            weights[found] += 1 / len(found) ** 2  # perhaps only one of the copies is content
    for snippet in page.unwanted:
        if found := [index for index, block in enumerate(blocks) if snippet.strip() in block and not labels[index]]:
            weights[found] += 1 / len(found)

    text = by_trafilatura(page.body())
    whole, lines = _unspaced(text), {_unspaced(line).lstrip("-") for line in text.splitlines()}
    votes = np.array(
        [block in lines or (len(block) > MIN_TELLING_LENGTH and block in whole) for block in map(_unspaced, blocks)]
    )
    sizes = np.array([len(words_of(block)) for block in blocks], float)
    is_trusted = (weights == 0) & (snippet_scores([(page, text)])[2] == 1)
    by_votes = _costs(sizes, sizes @ votes) * is_trusted
    return Labels(np.where(weights > 0, labels, votes), np.zeros(len(blocks)), weights, by_votes)


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _costs(sizes: Floats, wanted: float) -> Floats:
    """Roughly what a mistake on each block would cost its page's F1."""
    costs: Floats = np.minimum((sizes + 1) / (0.75 * wanted + sizes.sum() / 8 + 25), 0.05)
    return costs


def _word_labels(blocks: list[list[str]], content: str) -> Floats:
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
