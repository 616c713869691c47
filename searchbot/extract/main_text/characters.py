"""What a block's characters show in any script: its length, digits and punctuation."""

import numpy as np
from numpy.typing import NDArray

_MARKS = ("0123456789", "$€£¥₹₽₩￥", "©", "|·•»›", ",，、،", ".。।۔։።", "?？؟", "!！", ":：", "…]", "(){}=_<>;")
_DENSE = len(_MARKS) + 1
_DENSE_WEIGHT = 2.5  # a Chinese, Japanese or Korean character says about as much as this many letters

_KIND_OF_CHARACTER = np.zeros(0x10000, np.uint8)
_KIND_OF_CHARACTER[0x3040:0xD7B0] = _DENSE
for _kind, _characters in enumerate(_MARKS, 1):
    _KIND_OF_CHARACTER[list(map(ord, _characters))] = _kind


def lengths_and_marks(blocks: list[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each block's length; and rows for how dense each kind of mark is in it (digits first) and which ends it."""
    sizes = np.array(list(map(len, blocks)))
    ends = np.cumsum(sizes)
    codes = np.frombuffer("".join(blocks).encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _KIND_OF_CHARACTER.take(codes, mode="clip")
    places = np.flatnonzero(kinds)
    cells = kinds[places].astype(np.intp) * len(blocks) + np.searchsorted(ends, places, "right")
    counts = np.bincount(cells, minlength=(_DENSE + 1) * len(blocks)).reshape(-1, len(blocks))
    lengths = sizes + (_DENSE_WEIGHT - 1) * counts[_DENSE]
    return lengths, np.vstack([100 * counts[1:_DENSE] / lengths, kinds[ends - 1] == np.arange(1, _DENSE)[:, None]])
