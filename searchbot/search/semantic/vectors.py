"""How a page's vectors are stored beside its document, and how a query's vector ranks pages by them.

They are one base64 text: a header that names the model, then each passage's start and its vector in 8-bit numbers.
"""

import base64
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from searchbot.search.vector_header import VECTOR_HEADER, vector_labels

if TYPE_CHECKING:
    from searchbot.search.semantic.model import Model

_T = TypeVar("_T")

SCALE = 127
START_BYTES = 4
MEANING_WEIGHT = 100.0  # of a page's similarity, beside its score for the words
OPENING_SHARE = 0.2  # of the first passage in a page's similarity, as it says what the page is about
MIN_SIMILARITY = 0.35  # for meaning alone to find a page. 0 is that of unrelated texts, and 1 that of the same text.


def rounded(vector: NDArray[np.float32]) -> bytes:
    return np.rint(vector * SCALE).astype(np.int8).tobytes()


def pack_vectors(header: str, passages: Iterable[tuple[int, bytes]]) -> str:
    records = b"".join(start.to_bytes(START_BYTES, "little") + vector for start, vector in passages)
    return header + base64.b64encode(records).decode()


class Meaning:
    """What one query means to one model. It ignores the vectors of any other model."""

    def __init__(self, model: "Model", header: str, text: str) -> None:
        self.vector = model.embed_query(text)
        self.label = vector_labels(header)[-1]  # of the documents that have this model's vectors
        self.unrelated = model.unrelated
        self._record = np.dtype([("start", "<u4"), ("vector", np.int8, len(self.vector))])

    def passages(self, packed: str) -> NDArray[Any]:
        is_comparable = packed and vector_labels(packed)[-1] == self.label
        padded = packed[VECTOR_HEADER:] + "==" if is_comparable else ""  # OpenSearch leaves the padding out
        return np.frombuffer(base64.b64decode(padded), self._record)

    def similarities(self, vectors: NDArray[np.int8]) -> NDArray[np.float64]:
        cosines = np.einsum("ij,j->i", vectors.astype(np.float32), self.vector / SCALE)  # @ would start threads
        return np.asarray((cosines - self.unrelated) / (1 - self.unrelated), np.float64)

    def similarity(self, packed: str) -> float | None:
        """Mostly that of the page's best passage."""
        each = self.similarities(self.passages(packed)["vector"])
        return float((1 - OPENING_SHARE) * each.max() + OPENING_SHARE * each[0]) if len(each) else None

    def best_start(self, packed: str) -> int | None:
        passages = self.passages(packed)
        return int(passages["start"][self.similarities(passages["vector"]).argmax()]) if len(passages) else None

    def reorder(
        self, hits: Sequence[tuple[float, _T, float | None]], coverage: float, *, scale: float = 1
    ) -> list[tuple[float, _T]]:
        """A hit without vectors keeps its rank. Scores stay with the ranks, so profiles still merge as before.

        `coverage` is 1 if the best passage has each word once. Above that, the visitor has used the site's own words,
        and they rank better than a small model does. `scale` is how much larger than usual the scores are.
        """
        weight = scale * MEANING_WEIGHT / max(1.0, coverage) ** 3
        fused = {
            rank: score + weight * similarity
            for rank, (score, _, similarity) in enumerate(hits)
            if similarity is not None
        }
        moved = dict(zip(fused, sorted(fused, key=lambda rank: -fused[rank]), strict=True))
        return [(score, hits[moved.get(rank, rank)][1]) for rank, (score, _, _) in enumerate(hits)]
