"""Fits the main-text model's weights: cross-entropy, AdamW and dropout, from a fixed seed."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from searchbot.extract.main_text.box_tree import Floats
from searchbot.extract.main_text.model import Model

Weights: TypeAlias = NDArray[np.float32]

NETWORKS = 3  # side by side, each with its own error; the model's output is their mean
HIDDEN_UNITS = 16
STEPS = 2400
BATCH = 384
LEARNING_RATE = 0.008
WEIGHT_DECAY = 0.6
NUMBER_DROPOUT = 0.1
WORD_DROPOUT = 0.5
WORD_SCALE = 0.3  # keeps the many words from outweighing the numbers


def fit(
    vocabulary: dict[str, int], numbers: Weights, words: Sequence[NDArray[np.intp]], labels: Floats, weights: Floats
) -> Model:
    """`numbers`, `words`, `labels` and `weights` have a row for each block."""
    random, units = np.random.default_rng(0), NETWORKS * HIDDEN_UNITS
    mean = numbers.mean(axis=0, dtype=float).astype(np.float32)
    spread = numbers.std(axis=0, dtype=float).astype(np.float32) + 0.05
    by_number = random.normal(0, 0.08, (numbers.shape[1], units)).astype(np.float32)
    by_word = np.zeros((2 * len(vocabulary), units), np.float32)
    hidden_bias, output_bias = np.zeros(units, np.float32), np.zeros(NETWORKS, np.float32)
    output = random.normal(0, 0.1, (NETWORKS, HIDDEN_UNITS)).astype(np.float32)
    parameters: list[Weights] = [by_number, by_word, hidden_bias, output, output_bias]
    moments = [(np.zeros_like(parameter), np.zeros_like(parameter)) for parameter in parameters]

    for step, batch in enumerate(random.choice(len(labels), (STEPS, BATCH), p=weights / weights.sum())):
        inputs = (numbers[batch] - mean) / spread
        inputs *= (random.random(inputs.shape, np.float32) > NUMBER_DROPOUT) / np.float32(1 - NUMBER_DROPOUT)
        used, present = _word_inputs([words[block] for block in batch], random)

        hidden = np.maximum(inputs @ by_number + present @ by_word[used] + hidden_bias, 0).reshape(BATCH, *output.shape)
        chances = 0.5 + 0.5 * np.tanh(((hidden * output).sum(axis=2) + output_bias) / 2)
        error = (chances - labels[batch, None]).astype(np.float32)[:, :, None] / BATCH
        blame = (error * output * (hidden > 0)).reshape(BATCH, units)
        for_words = np.zeros_like(by_word)
        for_words[used] = present.T @ blame
        gradients = inputs.T @ blame, for_words, blame.sum(axis=0), (error * hidden).sum(axis=0), error.sum(axis=(0, 2))

        rate = LEARNING_RATE * (1 - step / STEPS)
        for parameter, gradient, (trend, size) in zip(parameters, gradients, moments, strict=True):
            trend += 0.1 * (gradient - trend)
            size += 0.01 * (gradient**2 - size)
            parameter -= rate * (WEIGHT_DECAY * parameter + trend / (np.sqrt(size) + 1e-6))

    by_number /= spread[:, None]
    joined = by_number, by_word * WORD_SCALE, hidden_bias - mean @ by_number, output.ravel() / NETWORKS
    return Model(vocabulary, *(np.array(part, np.float32) for part in (*joined, output_bias.mean())))


def _word_inputs(words: Sequence[NDArray[np.intp]], random: np.random.Generator) -> tuple[NDArray[np.intp], Weights]:
    """The words that dropout leaves to a batch, and a table of which block has which."""
    rows = np.repeat(np.arange(len(words)), list(map(len, words)))
    shown = random.random(len(rows)) > WORD_DROPOUT
    used, columns = np.unique(np.concatenate(words)[shown], return_inverse=True)
    present = np.zeros((len(words), len(used)), np.float32)
    present[rows[shown], columns] = WORD_SCALE / (1 - WORD_DROPOUT)
    return used, present
