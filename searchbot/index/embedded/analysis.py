"""Split text into terms, exactly as the analyzer in es_mappings/default.json does."""

import re
import unicodedata

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

ANALYZER_NAME = "words"
_LONGEST_TERM_BYTES = 4000  # no search is longer

ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(_LONGEST_TERM_BYTES + 1))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .build()
)

_PLAIN_FORMS = {
    **{chr(combining_accent): "" for combining_accent in range(0x300, 0x370)},
    **{letter: unicodedata.normalize("NFD", letter)[0] for letter in "İΆΈΉΊΌΎΏΪΫάέήίόύώϊϋΐΰ"},
    "ς": "σ",
}
_MARKED = re.compile(f"[{''.join(_PLAIN_FORMS)}]")


def strip_marks(text: str) -> str:
    """Remove the accents that Tantivy's filters leave. All text passes through this before `ANALYZER`."""
    return text if text.isascii() else _MARKED.sub(lambda marked: _PLAIN_FORMS[marked[0]], text)
