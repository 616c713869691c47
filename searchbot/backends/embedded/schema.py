"""How a document is laid out in Tantivy."""

import re
import zlib
from collections.abc import Iterator

import msgspec
import tantivy

from searchbot.backends.contract import Change
from searchbot.search.analysis import (
    ACCENTED,
    FOLDED,
    SPELLED,
    STEMMERS,
    UNSPLIT,
    language_code,
    prepare,
    prepare_spelled,
)
from searchbot.search.fields import (
    SIGNALS,
    STATIC_BOOST,
    TRANSLATION_KEY,
    Fields,
    as_list,
    decode_fields,
    epoch_seconds,
)
from searchbot.search.query.periods import DATE_FIELDS
from searchbot.search.relevance import HINT_WEIGHTS, MATCH_WEIGHTS
from searchbot.search.scripts import beyond_ascii, visible
from searchbot.search.searcher import UNDATED
from searchbot.search.vocabulary import Vocabulary
from searchbot.search.word_parts import PART_FIELDS

# Raise this with any change to the fields or their analysis. A new text field needs no raise: the manifest lists those.
# `index`, `id`, `source` and `bucket` must stay as they are, because an older index is read through them.
VERSION = 7
URLS_SINCE = 5  # the first version with the field `url`
TRANSLATIONS_SINCE = 6
BOOST_SCALE_SINCE = 7
BOOST_SCALE = 4  # Tantivy cannot weight a score by less than 1, so static boosts are stored this much larger

_BUCKETS = 2**32
_SCAN_PAGE = 5000  # documents, on average
# Tantivy would read a JSON string that looks like a time as a date.
VALUE_PREFIX = "="
ANALYZERS = {"folded": FOLDED, "spelled": SPELLED, "unsplit": UNSPLIT}
NO_DATE = UNDATED
UNDECLARED = "undeclared"  # in place of a language
HAS_ACCENTS = "accents"  # the label of a document whose words are in `spelled` too
# From the first underscore on: enough to tell an identifier from its words, and far quicker to find than its start.
IDENTIFIER_TAIL = re.compile(r"_\w+")

TEXT_FIELDS = (*MATCH_WEIGHTS, *HINT_WEIGHTS)
_decode_keys = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def build_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("key", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("index", stored=True, fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("url", fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_text_field(TRANSLATION_KEY, fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("id", stored=True)
    builder.add_bytes_field("source", stored=True)
    builder.add_unsigned_field("bucket", indexed=True, fast=True)
    for name in TEXT_FIELDS:
        builder.add_text_field(name, tokenizer_name="folded")
    for name in ("spelled", "spelled_title"):
        builder.add_text_field(name, tokenizer_name="spelled", index_option="basic")
    for name in ("line_starts", "identifiers", *PART_FIELDS.values()):
        builder.add_text_field(name, tokenizer_name="unsplit", index_option="basic")
    for name in ("labels", "stemmer"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in DATE_FIELDS:
        builder.add_integer_field(name, fast=True)
    builder.add_float_field(STATIC_BOOST, fast=True)
    builder.add_text_field("category_names", tokenizer_name="raw", index_option="basic")
    builder.add_json_field("categories", fast=True, tokenizer_name="raw", index_option="basic")
    return builder.build()


def key_of(change: Change) -> str:
    return f"{change.index} {change.id}"


def category_key(name: str) -> str:
    """The name in characters that mean nothing in a JSON path."""
    return "x" + name.encode(errors="replace").hex()


def to_tantivy(change: Change, source: bytes, vocabulary: Vocabulary) -> tantivy.Document:
    """Raises ValueError if the source is not JSON, or a field has the wrong type."""
    fields = decode_fields(source)
    source.decode()  # the decoder skips other fields without checking their encoding
    document = tantivy.Document()
    document.add_text("key", key_of(change))
    document.add_text("index", change.index)
    document.add_text("url", fields.url or "")
    if translation_key := fields.translation_key:
        document.add_text(TRANSLATION_KEY, translation_key)
    document.add_bytes("id", change.id.encode())
    document.add_bytes("source", _without_signals(source))
    document.add_unsigned("bucket", zlib.crc32(change.id.encode()))
    _add_text(document, fields, vocabulary)
    for label in (*fields.labels(), *fields.search_labels()):
        document.add_text("labels", label)
    for name in DATE_FIELDS:
        date = getattr(fields, name)
        document.add_integer(name, epoch_seconds(date) if date else NO_DATE)
    # Tantivy weights a score by log2(2 + value).
    document.add_float(STATIC_BOOST, 2 ** (BOOST_SCALE * fields.static_boost) - 2)
    categories = {}
    for name, values in (fields.categories or {}).items():
        document.add_text("category_names", name)
        categories[category_key(name)] = [VALUE_PREFIX + value for value in dict.fromkeys(as_list(values))]
    document.add_json("categories", msgspec.json.encode(categories).decode())
    return document


def stored_changes(index: tantivy.Index) -> Iterator[Change]:
    """The changes that would fill the index again. Tantivy has no cursor, so this pages by ranges of a hash."""
    searcher = index.searcher()
    width = _BUCKETS // (searcher.num_docs // _SCAN_PAGE + 1)
    for start in range(0, _BUCKETS, width):
        page = tantivy.Query.range_query(index.schema, "bucket", tantivy.FieldType.Unsigned, start, start + width - 1)
        for _, address in searcher.search(page, max(1, count_matches(searcher, page))).hits:
            stored = searcher.doc(address)
            yield Change(stored["index"][0], stored["id"][0].decode(), stored["source"][0])


def count_matches(searcher: tantivy.Searcher, query: tantivy.Query) -> int:
    return int(searcher.search(query, 1).count)  # type: ignore[attr-defined]  # missing from Tantivy's stubs


def _add_text(document: tantivy.Document, fields: Fields, vocabulary: Vocabulary) -> None:
    """Text is analysed once, or twice if it has accents. Stems are left to the search."""
    for name in TEXT_FIELDS:
        for text in fields.texts(name):
            document.add_text(name, prepare(text, vocabulary.characters))
    for name, parts in fields.word_parts(vocabulary.default_language).items():
        document.add_text(name, parts)
    whole = "\n".join(text for name in MATCH_WEIGHTS for text in fields.texts(name))
    document.add_text("spelled_title", prepare_spelled(" ".join(fields.texts("title"))))
    document.add_text("line_starts", fields.line_starts)
    document.add_text("identifiers", " ".join(IDENTIFIER_TAIL.findall(whole)))
    if ACCENTED.search(visible(beyond_ascii(whole))):
        document.add_text("spelled", prepare_spelled(whole))
        document.add_text("labels", HAS_ACCENTS)
    language = language_code(fields.language) if fields.language else UNDECLARED
    document.add_text("stemmer", language if language in STEMMERS or language == UNDECLARED else "none")


def _without_signals(source: bytes) -> bytes:
    return msgspec.json.encode({key: value for key, value in _decode_keys(source).items() if key not in SIGNALS})
