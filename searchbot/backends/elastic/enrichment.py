"""Add to a document the keys that the mappings index but keep out of `_source`.

A field has one analyzer, so only the sender can choose a stemmer by the document's language.
"""

from collections.abc import Collection, Iterable, Mapping

import msgspec

from searchbot.search.analysis import STEMMERS, language_code
from searchbot.search.fields import STATIC_BOOST, TRANSLATION_KEY, Fields, decode_fields
from searchbot.search.relevance import STEM_WEIGHTS
from searchbot.search.scripts import UNSPACED, beyond_ascii, visible
from searchbot.search.vocabulary import PLAIN, Vocabulary

_NO_STEMMER = "none"


def enrich(
    source: bytes, vocabularies: Mapping[str, Vocabulary], labels: Iterable[str], stemmers: Collection[str]
) -> bytes:
    """`vocabularies` are by profile, and `stemmers` are the index's.

    A source that is no document is left for the engine to reject.
    """
    try:
        fields = decode_fields(source)
    except ValueError:
        return source
    language = language_code(fields.language or vocabularies.get(fields.profile or "", PLAIN).default_language)
    stemmer = language if language in STEMMERS and language in stemmers else _NO_STEMMER
    extras = {
        "stems": {field: {stemmer: _words_to_stem(fields, field)} for field in STEM_WEIGHTS},
        **fields.word_parts(language),
        "url_words": fields.url_words,
        "line_starts": _spaced(fields.line_starts),
        STATIC_BOOST: fields.static_boost,
        "filter_labels": [*fields.labels(), *fields.search_labels(language), *labels],
        "sort_date": fields.date,
    }
    if translation_key := fields.translation_key:
        extras[TRANSLATION_KEY] = translation_key
    return b"%b,%b" % (source.rstrip()[:-1], msgspec.json.encode(extras)[1:])


def _words_to_stem(fields: Fields, field: str) -> str:
    if field != "content":
        return _spaced(" ".join(fields.texts(field)))
    # Each word once, which halves the engine's work. How often it occurs counts in `content` itself.
    text = " ".join(text for name in ("title", "abstract", "keywords", field) for text in fields.texts(name))
    return _spaced(" ".join(set(text.replace(", ", " ").replace(". ", " ").split())))


def _spaced(text: str) -> str:
    """Without unspaced scripts, whose single characters would match far too much."""
    return visible(UNSPACED.sub(" ", text) if UNSPACED.search(beyond_ascii(text)) else text)
