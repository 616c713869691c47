"""The first characters of a page's packed vectors: a tag of the model's name, then a digest of the model itself."""

MODEL_TAG, VECTOR_HEADER = 4, 16  # their lengths
VECTOR_LABEL, ANY_VECTORS = "vectors", "any"


def vector_labels(packed: str) -> list[str]:
    """They tell a searcher whether the index has vectors, and from which model. The last is the model's digest."""
    return [ANY_VECTORS, packed[:MODEL_TAG], packed[MODEL_TAG:VECTOR_HEADER]] if packed else []
