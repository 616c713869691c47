"""How a document is laid out in Tantivy."""

import zlib
from collections.abc import Iterator

import msgspec
import tantivy

from searchbot.index.backend import Change
from searchbot.index.embedded.analysis import ANALYZER_NAME, strip_marks
from searchbot.index.ranking import FIELD_WEIGHTS

# Raise this with any change to the fields or their analysis. `index`, `id`, `source` and `bucket` must stay as
# they are: an older index is read through them.
VERSION = 1

_BUCKETS = 2**32
_SCAN_PAGE = 5000  # documents, on average
# Tantivy would read a JSON string that looks like a time as a date.
VALUE_PREFIX = "="


class _Searchable(msgspec.Struct):
    title: str | None = None
    headings: list[str] | str | None = None
    abstract: str | None = None
    content: str | None = None
    categories: dict[str, list[str] | str] | None = None


_decode_searchable = msgspec.json.Decoder(_Searchable).decode


def build_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("key", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("index", stored=True, fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("id", stored=True)
    builder.add_bytes_field("source", stored=True)
    builder.add_unsigned_field("bucket", fast=True)
    for name in FIELD_WEIGHTS:
        builder.add_text_field(name, tokenizer_name=ANALYZER_NAME)
    builder.add_text_field("category_names", fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_json_field("categories", fast=True, tokenizer_name="raw", index_option="basic")
    return builder.build()


def key_of(change: Change) -> str:
    return f"{change.index} {change.id}"


def category_key(name: str) -> str:
    """The name in characters that mean nothing in a JSON path."""
    return "x" + name.encode(errors="replace").hex()


def to_tantivy(change: Change, source: bytes) -> tantivy.Document:
    """Raises ValueError if the source is not JSON, or a searchable field is not text."""
    fields = _decode_searchable(source)
    source.decode()  # the decoder skips other fields without checking their encoding
    document = tantivy.Document()
    document.add_text("key", key_of(change))
    document.add_text("index", change.index)
    document.add_bytes("id", change.id.encode())
    document.add_bytes("source", source)
    document.add_unsigned("bucket", zlib.crc32(change.id.encode()))
    for name in FIELD_WEIGHTS:
        for text in _as_list(getattr(fields, name)):
            document.add_text(name, strip_marks(text))
    categories = {}
    for name, values in (fields.categories or {}).items():
        document.add_text("category_names", name)
        categories[category_key(name)] = [VALUE_PREFIX + value for value in dict.fromkeys(_as_list(values))]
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


def _as_list(value: list[str] | str | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []
