"""An embedding model on ONNX Runtime, from Hugging Face or from a folder. Only this part needs the extra."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

_BERT_WEIGHTS = "model.safetensors"
_WEIGHTS = ("onnx/model_quantized.onnx", _BERT_WEIGHTS, "onnx/model.onnx", "model.onnx")  # those run in 8 bits first
_TOKENIZER, _CONFIG = "tokenizer.json", "config.json"
_SETTINGS = (_CONFIG, "config_sentence_transformers.json", "1_Pooling/config.json")
_MAX_TOKENS = 256
_SAMPLED_BLOCKS, _BLOCK_BYTES = 256, 4096
_MULTILINGUAL_VOCABULARY = 60_000  # pieces, at the least
_ENGLISH_WORDS = "which should although whether anything nevertheless"  # one piece each to a model of English
# Texts that have nothing to do with each other. Models differ widely in how similar they call those.
_UNRELATED_QUERIES = ("when does the last train leave", "symptoms of a cold", "sort a list in place")
_UNRELATED_PASSAGES = (
    "Fold the egg whites into the batter, and bake it for forty minutes.",
    "The tenant pays the rent on the first working day of each month.",
    "Glaciers carved these valleys during the last ice age.",
)


def downloaded(name: str) -> Path:
    """The model's folder in Hugging Face's cache. The network is used only if the model is not there yet."""
    from huggingface_hub import hf_hub_download, list_repo_files, try_to_load_from_cache

    cached = try_to_load_from_cache(name, _TOKENIZER)
    if isinstance(cached, str) and any((Path(cached).parent / file).is_file() for file in _WEIGHTS):
        return Path(cached).parent
    published = list_repo_files(name)
    settings = {file: Path(hf_hub_download(name, file)) for file in _SETTINGS if file in published}
    config = _read_settings(settings[_CONFIG]) if _CONFIG in settings else {}
    hf_hub_download(name, _choose_weights(published, config))
    return Path(hf_hub_download(name, _TOKENIZER)).parent  # last, as it marks the download as whole


class Model:
    """Turns text into vectors of length 1. Any number of threads may use it at once."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise ValueError("there is no such folder")
        config, usage, pooling = (_read_settings(folder / name) for name in _SETTINGS)
        files = [name for name in (_TOKENIZER, *_WEIGHTS) if (folder / name).is_file()]
        weights = folder / _choose_weights(files, config)
        prompts = usage.get("prompts") or {}
        self._query_prompt = prompts.get("query", "")
        self._passage_prompt = prompts.get("passage") or prompts.get("document", "")
        self._uses_first_token = bool(pooling.get("pooling_mode_cls_token"))
        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER)).compile()
        self._truncation = Truncation(max_length=min(_MAX_TOKENS, config.get("max_position_embeddings", _MAX_TOKENS)))
        self._inputs: Callable[[Sequence[int]], dict[str, NDArray[Any]]] = self._token_inputs
        graph: Path | bytes = weights
        if weights.suffix != ".onnx":
            from searchbot.search.semantic.bert import Bert

            bert = Bert(weights, config)
            graph, self._inputs = bert.graph(), bert.inputs
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4  # a thread for each text is more efficient
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._input_names = [each.name for each in self._session.get_inputs()]
        self.digest = _digest(weights, self._passage_prompt, self._uses_first_token)
        is_small = self._tokenizer.get_vocab_size() < _MULTILINGUAL_VOCABULARY
        self.is_english_only = is_small and self.pieces_of(_ENGLISH_WORDS) == len(_ENGLISH_WORDS.split())
        pairs = product(map(self.embed_query, _UNRELATED_QUERIES), map(self.embed_passage, _UNRELATED_PASSAGES))
        self.unrelated = float(np.mean([query @ passage for query, passage in pairs]))  # their usual similarity

    def embed_query(self, text: str) -> NDArray[np.float32]:
        return self._embed(self._query_prompt + text)

    def embed_passage(self, text: str) -> NDArray[np.float32]:
        return self._embed(self._passage_prompt + text)

    def pieces_of(self, text: str) -> int:
        """A word that the model knows is one piece, or a few. Random letters are many."""
        return len(self._token_ids(text)) - len(self._token_ids(""))

    def _embed(self, text: str) -> NDArray[np.float32]:
        """One text at a time: in a batch, the rounding to 8 bits would make each vector depend on the others."""
        states = self._session.run(None, self._inputs(self._token_ids(text)))[0][0]
        vector: NDArray[np.float32] = np.atleast_2d(states)[: 1 if self._uses_first_token else None].mean(axis=0)
        return vector / np.float32(np.linalg.norm(vector) or 1)

    def _token_ids(self, text: str) -> list[int]:
        whole = text.encode(errors="replace").decode()  # a command line may hold lone surrogates
        return list(self._tokenizer.encode(whole, padding=None, truncation=self._truncation).ids)

    def _token_inputs(self, ids: Sequence[int]) -> dict[str, NDArray[Any]]:
        tokens = np.array([ids], dtype=np.int64)
        known = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        return {name: values for name, values in known.items() if name in self._input_names}


def _choose_weights(files: Collection[str], config: Mapping[str, Any]) -> str:
    is_bert = (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")
    usable = [name for name in _WEIGHTS if name in files and (is_bert or name != _BERT_WEIGHTS)]
    if not (usable and _TOKENIZER in files):
        raise ValueError(f"it needs {_TOKENIZER}, and onnx/model.onnx or a BERT model's {_BERT_WEIGHTS} and {_CONFIG}")
    return usable[0]


def _read_settings(file: Path) -> dict[str, Any]:
    with suppress(FileNotFoundError):
        return dict(json.loads(file.read_bytes()))
    return {}


def _digest(weights: Path, *settings: object) -> str:
    """Training changes weights throughout the file, so blocks from all over it tell models apart."""
    size = weights.stat().st_size
    digest = hashlib.sha256(repr((size, settings)).encode())
    with weights.open("rb") as file:
        for number in range(_SAMPLED_BLOCKS):
            file.seek(size * number // _SAMPLED_BLOCKS)
            digest.update(file.read(_BLOCK_BYTES))
    return digest.hexdigest()
