"""The network with one hidden layer that gives each block its chance of being content."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from searchbot.extract.main_text.box_tree import Floats
from searchbot.extract.main_text.features import Features

MODEL_FILE = Path(__file__).with_name("model.npz")
_GROUP_WEIGHT = 0.3
_RECALL_BIAS = 1.1
_MIN_EXPECTED_RECALL = 0.83  # where the model is unsure, extra text does less harm than lost text


@dataclass(frozen=True)
class Model:
    """The trained weights that score each block of a page as main text or boilerplate."""

    vocabulary: dict[str, int]
    number_weights: NDArray[np.float32]
    word_weights: NDArray[np.float32]
    hidden_bias: NDArray[np.float32]
    output_weights: NDArray[np.float32]
    output_bias: NDArray[np.float32]

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as arrays:
            words = arrays["vocabulary"].tobytes().decode().split()
            weights = {name: arrays[name].astype(np.float32) for name in arrays if name != "vocabulary"}
        return cls({word: number for number, word in enumerate(words)}, **weights)

    def save(self, path: Path) -> None:
        words = np.frombuffer(" ".join(self.vocabulary).encode(), np.uint8)
        arrays: dict[str, NDArray[np.generic]] = dict(vars(self))
        arrays.update(vocabulary=words, word_weights=self.word_weights.astype(np.float16))
        np.savez_compressed(path, allow_pickle=False, **arrays)

    def chances(self, features: Features) -> Floats:
        words, present = features.word_table(self.vocabulary)
        hidden = features.numbers.T @ self.number_weights + present.T.astype(np.float32) @ self.word_weights[words]
        blocks, openings = features.wording.pairs(self.vocabulary)
        firsts = np.flatnonzero(np.diff(blocks, prepend=-1))
        hidden[blocks[firsts]] += np.add.reduceat(self.word_weights[openings], firsts)
        logits = np.maximum(hidden + self.hidden_bias, 0) @ self.output_weights + self.output_bias
        own = 0.5 + 0.5 * np.tanh(logits.astype(float) / 2)
        # Blocks that look alike, such as the rows of a table or the posts of a thread, should share their fate.
        groups, lengths = features.groups, features.lengths
        shared = np.bincount(groups, own * lengths) / np.bincount(groups, lengths)
        chances: Floats = (1 - _GROUP_WEIGHT) * own + _GROUP_WEIGHT * shared[groups]
        return chances


@cache
def shipped_model() -> Model:
    return Model.load(MODEL_FILE)


def likeliest_blocks(chances: Floats, lengths: Floats) -> NDArray[np.bool_]:
    """The choice of blocks with the best expected F1, leaning to recall. It is never empty."""
    order = np.argsort(-chances, kind="stable")
    found = np.cumsum((chances * lengths)[order])
    scores = 2 * found / (np.cumsum(lengths[order]) + _RECALL_BIAS * found[-1])
    scores[found < _MIN_EXPECTED_RECALL * found[-1]] = 0
    kept: NDArray[np.bool_] = chances >= chances[order[scores.argmax()]]
    return kept
