"""Add to a document the keys that the mappings index but keep out of `_source`.

A field has one analyzer, so only the sender can choose a stemmer by the document's language.
"""

from collections.abc import Collection, Iterable, Mapping

import msgspec

from searchbot.search.analysis import STEMMERS, language_code
from searchbot.search.fields import STATIC_BOOST, TRANSLATION_KEY, decode_fields
from searchbot.search.relevance import STEM_WEIGHTS
from searchbot.search.scripts import UNSPACED, beyond_ascii, visible
from searchbot.search.vocabulary import PLAIN, Vocabulary

_NO_STEMMER = "none"
_STEMMED_WITH_CONTENT = ("title", "abstract", "keywords")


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
    words = _distinct_words(fields.texts("content"))
    # Parts and hyphenated words lie between spaces, so they are looked for in this text, which is much shorter.
    shortened = msgspec.structs.replace(fields, content=b" ".join(words).decode())
    words |= _distinct_words(text for name in _STEMMED_WITH_CONTENT for text in fields.texts(name))
    # Each word once halves the engine's work. How often it occurs counts in `content` itself.
    to_stem = {name: " ".join(fields.texts(name)) for name in STEM_WEIGHTS} | {"content": b" ".join(words).decode()}
    extras = {
        "stems": {name: {stemmer: _spaced(text)} for name, text in to_stem.items()},
        **shortened.word_parts(language),
        "url_words": fields.url_words,
        "line_starts": _spaced(fields.line_starts),
        STATIC_BOOST: fields.static_boost,
        "filter_labels": [*fields.labels(), *shortened.search_labels(language), *labels],
        "sort_date": fields.date,
    }
    if translation_key := fields.translation_key:
        extras[TRANSLATION_KEY] = translation_key
    return b"%b,%b" % (source.rstrip()[:-1], msgspec.json.encode(extras)[1:])


def _distinct_words(texts: Iterable[str]) -> set[bytes]:
    """Bytes are searched and split faster than text."""
    return set(" ".join(texts).encode().replace(b", ", b"  ").replace(b". ", b"  ").split())


def _spaced(text: str) -> str:
    """Without unspaced scripts, whose single characters would match far too much."""
    return visible(UNSPACED.sub(" ", text) if UNSPACED.search(beyond_ascii(text)) else text)
