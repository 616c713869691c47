"""Write the ONNX graph of a BERT model that is not published in 8 bits, with its weights rounded to them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_CONTRIB = "com.microsoft"  # ONNX Runtime's own operators
_ZERO = 128  # weights are unsigned, because signed ones overflow on processors with only AVX2


class Bert:
    """The weights of one model. The table of words is most of them, so it stays in its file."""

    def __init__(self, weights: Path, config: Mapping[str, Any]) -> None:
        self._config = config
        file: Any = safe_open(weights, "numpy")  # it has no annotations
        self._file = file
        self._words = self._file.get_slice("embeddings.word_embeddings.weight")
        self._places = self._weight("embeddings.position_embeddings.weight")
        self._places += self._weight("embeddings.token_type_embeddings.weight")[0]

    def inputs(self, ids: Sequence[int]) -> dict[str, NDArray[Any]]:
        words = np.concatenate([self._words[token : token + 1] for token in ids])
        return {"tokens": (words + self._places[: len(ids)])[None]}

    def graph(self) -> bytes:
        nodes: list[Any] = []
        constants: list[Any] = []

        def apply(operator: str, *operands: str | NDArray[Any], **attributes: Any) -> str:
            names = []
            for operand in operands:
                if not isinstance(operand, str):
                    constants.append(numpy_helper.from_array(operand, f"constant{len(constants)}"))
                names.append(operand if isinstance(operand, str) else constants[-1].name)
            nodes.append(helper.make_node(operator, names, [result := f"result{len(nodes)}"], **attributes))
            return result

        def dense(state: str, name: str) -> str:
            weight, bias = self._weight(f"{name}.weight").T, self._weight(f"{name}.bias")
            scale = np.maximum(np.abs(weight).max(axis=0) / 127, np.float32(1e-12))
            rounded, zero = (np.rint(weight / scale) + _ZERO).astype(np.uint8), np.full(len(scale), _ZERO, np.uint8)
            return apply("DynamicQuantizeMatMul", state, rounded, scale, zero, bias, domain=_CONTRIB)

        def normalized(state: str, name: str) -> str:
            weights = (self._weight(f"{name}.LayerNorm.{kind}") for kind in ("weight", "bias"))
            return apply("LayerNormalization", state, *weights, epsilon=self._config["layer_norm_eps"])

        state, heads = normalized("tokens", "embeddings"), self._config["num_attention_heads"]
        for layer in (f"encoder.layer.{number}" for number in range(self._config["num_hidden_layers"])):
            projections = [dense(state, f"{layer}.attention.self.{kind}") for kind in ("query", "key", "value")]
            attended = apply("MultiHeadAttention", *projections, num_heads=heads, domain=_CONTRIB)
            state = apply("Add", state, dense(attended, f"{layer}.attention.output.dense"))
            state = normalized(state, f"{layer}.attention.output")
            widened = apply("Gelu", dense(state, f"{layer}.intermediate.dense"), domain=_CONTRIB)
            state = normalized(apply("Add", state, dense(widened, f"{layer}.output.dense")), f"{layer}.output")

        shape = (1, "length", int(self._config["hidden_size"]))
        first, last = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name in ("tokens", state))
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        graph = helper.make_graph(nodes, "bert", first, last, constants)
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _weight(self, name: str) -> NDArray[np.float32]:
        return np.array(self._file.get_tensor(name), dtype=np.float32)
