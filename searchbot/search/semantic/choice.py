"""Which model a profile names, and how it is loaded."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from searchbot.errors import ModelError
from searchbot.search.vector_header import MODEL_TAG, VECTOR_HEADER

if TYPE_CHECKING:
    from searchbot.search.semantic.model import Model

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

ModelName = str | Path  # on Hugging Face, or a folder


class Loaded(NamedTuple):
    """A model that is ready to run."""

    name: ModelName
    model: "Model"
    header: str  # of its packed vectors


def tag_of(name: ModelName) -> str:
    """Tells a searcher which of the two default models a site got."""
    return hashlib.sha256(str(name if isinstance(name, str) else "").encode()).hexdigest()[:MODEL_TAG]


def load_model(name: ModelName) -> Loaded:
    """Raises ModelError."""
    try:
        from searchbot.search.semantic.model import Model, downloaded

        model = Model(name if isinstance(name, Path) else downloaded(name))
    except ImportError as error:
        raise ModelError(
            f"semantic in profile.yml needs {error.name}. Install searchbot with the extra semantic: "
            "pip install '.[semantic]' in its folder."
        ) from None
    except Exception as error:  # the hub's client, the tokenizer and the runtime share no narrower class
        cause = (str(error).strip().partition("\n")[0] or type(error).__name__).rstrip(".")
        remedy = "" if isinstance(name, Path) else " Without Internet, name a folder with a copy of it."
        raise ModelError(
            f"Cannot load the model {name}: {cause}. "
            f"semantic in profile.yml takes true, a model's name on Hugging Face, or its folder.{remedy}"
        ) from None
    return Loaded(name, model, (tag_of(name) + model.digest)[:VECTOR_HEADER])
