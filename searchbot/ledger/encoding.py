"""How the ledger packs and compares values."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import zstandard

DIGEST_LENGTH = 32

compress = zstandard.ZstdCompressor(level=1).compress
decompress = zstandard.ZstdDecompressor().decompress

_sorted_json = msgspec.json.Encoder(order="sorted").encode


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:DIGEST_LENGTH]


def digest_values(*values: object) -> str:
    return digest_bytes(_sorted_json(values))


def document_id(profile: str, url: str) -> str:
    """`url` is where the page was read."""
    return digest_values(profile, url)


def fingerprint_of(title: object, content: object, readers: Sequence[str] = ()) -> str:
    """Pages with the same fingerprint are duplicates. It ends in the mark of their readers, who must be the same."""
    return digest_values(title, content) + readers_mark(readers)


def readers_mark(readers: Sequence[str]) -> str:
    return digest_values(readers) if readers else ""


def readers_mark_in(fingerprint: str) -> str:
    return fingerprint[DIGEST_LENGTH:]


def readers_mark_sql(fingerprint: str) -> str:
    return f"substr({fingerprint}, {DIGEST_LENGTH + 1})"


def without_labels(document: Mapping[str, Any]) -> dict[str, Any]:
    """The bulk of a document, which is stored and hashed apart so that an edit to the rest costs little."""
    return {key: value for key, value in document.items() if key not in ("index", "categories", "indexed_at")}


def digest_labelled(text_digest: str, index: str, categories: bytes) -> str:
    return digest_bytes(f"{text_digest} {index} ".encode() + categories)


def digest_document(document: Mapping[str, Any]) -> str:
    """Equal for documents that differ only in when they were indexed. It ends in the mark of their readers."""
    categories = msgspec.json.encode(document.get("categories") or {})
    digest = digest_labelled(digest_values(without_labels(document)), document["index"], categories)
    return digest + readers_mark(document.get("readers") or ())


def utc_time(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def now(days_ago: float = 0) -> str:
    return utc_time(time.time() - days_ago * 86400)
