"""Fits the main-text model's weights: cross-entropy, AdamW and dropout, from fixed seeds."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from searchbot.extract.main_text.box_tree import Floats
from searchbot.extract.main_text.model import Model

Weights: TypeAlias = NDArray[np.float32]

NETWORKS = 3  # fitted apart, then joined side by side into one whose output is their mean
HIDDEN_UNITS = 16
STEPS = 2000
BATCH = 256
LEARNING_RATE = 0.006
WEIGHT_DECAY = 0.6
NUMBER_DROPOUT = 0.1
WORD_DROPOUT = 0.5
WORD_SCALE = 0.3  # keeps the many words from outweighing the numbers


def fit(
    vocabulary: dict[str, int], numbers: Weights, words: Sequence[NDArray[np.intp]], labels: Floats, weights: Floats
) -> Model:
    """`numbers`, `words`, `labels` and `weights` have a row for each block."""
    mean, spread = numbers.mean(axis=0, dtype=float), numbers.std(axis=0, dtype=float) + 0.05
    scaled = (numbers - mean.astype(np.float32)) / spread.astype(np.float32)
    networks = [_fit_one(seed, scaled, words, 2 * len(vocabulary), labels, weights) for seed in range(NETWORKS)]
    by_number, by_word, hidden_bias, output, output_bias = (np.hstack(part) for part in zip(*networks, strict=True))
    by_number = by_number / spread[:, None]
    joined = by_number, by_word * WORD_SCALE, hidden_bias - mean @ by_number, output / NETWORKS, output_bias.mean()
    return Model(vocabulary, *(np.array(part, np.float32) for part in joined))


def _fit_one(
    seed: int, numbers: Weights, words: Sequence[NDArray[np.intp]], word_count: int, labels: Floats, weights: Floats
) -> list[Weights]:
    random = np.random.default_rng(seed)
    by_number = random.normal(0, 0.08, (numbers.shape[1], HIDDEN_UNITS)).astype(np.float32)
    by_word = np.zeros((word_count, HIDDEN_UNITS), np.float32)
    hidden_bias, output_bias = np.zeros(HIDDEN_UNITS, np.float32), np.zeros(1, np.float32)
    output = random.normal(0, 0.1, HIDDEN_UNITS).astype(np.float32)
    parameters: list[Weights] = [by_number, by_word, hidden_bias, output, output_bias]
    moments = [(np.zeros_like(parameter), np.zeros_like(parameter)) for parameter in parameters]

    for step, batch in enumerate(random.choice(len(labels), (STEPS, BATCH), p=weights / weights.sum())):
        inputs = numbers[batch] * (random.random((BATCH, numbers.shape[1])) > NUMBER_DROPOUT) / (1 - NUMBER_DROPOUT)
        batch_words = [words[block] for block in batch]
        rows, columns = np.repeat(np.arange(BATCH), list(map(len, batch_words))), np.concatenate(batch_words)
        shown = random.random(len(rows)) > WORD_DROPOUT
        present = np.zeros((BATCH, word_count), np.float32)
        present[rows[shown], columns[shown]] = WORD_SCALE / (1 - WORD_DROPOUT)

        hidden = np.maximum(inputs @ by_number + present @ by_word + hidden_bias, 0)
        error = (0.5 + 0.5 * np.tanh((hidden @ output + output_bias) / 2) - labels[batch]) / BATCH
        blame = (np.outer(error, output) * (hidden > 0)).astype(np.float32)
        gradients = inputs.T @ blame, present.T @ blame, blame.sum(axis=0), error @ hidden, error.sum()

        rate = LEARNING_RATE * (1 - step / STEPS)
        for parameter, gradient, (trend, size) in zip(parameters, gradients, moments, strict=True):
            trend += 0.1 * (gradient - trend)
            size += 0.01 * (gradient**2 - size)
            parameter -= rate * (WEIGHT_DECAY * parameter + trend / (np.sqrt(size) + 1e-6))
    return parameters
