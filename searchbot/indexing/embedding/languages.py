"""Which model suits a site's languages. An English model makes searches in other languages worse."""

from collections.abc import Iterable

from searchbot.document import StoredDocument
from searchbot.search.analysis import language_code
from searchbot.search.semantic.choice import ENGLISH, MULTILINGUAL, ModelName

# Shares of pages in other languages. They differ, so that a site near the limit is not embedded again and again.
_TO_MULTILINGUAL, _BACK_TO_ENGLISH = 0.1, 0.02


def default_model(documents: Iterable[StoredDocument], default_language: str, before: ModelName) -> ModelName:
    are_foreign = [foreign_language(document, default_language) is not None for document in documents]
    if not are_foreign:
        return before
    limit = _BACK_TO_ENGLISH if before == MULTILINGUAL else _TO_MULTILINGUAL
    return MULTILINGUAL if sum(are_foreign) > limit * len(are_foreign) else ENGLISH


def foreign_language(document: StoredDocument, default_language: str) -> str | None:
    """None for English."""
    language = language_code(str(document.get("language") or default_language))
    return None if language == "en" else language
