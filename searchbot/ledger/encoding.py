"""How the ledger packs and compares values."""

import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
import zstandard

compress = zstandard.ZstdCompressor(level=1).compress
decompress = zstandard.ZstdDecompressor().decompress

_sorted_json = msgspec.json.Encoder(order="sorted").encode


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def digest_values(*values: object) -> str:
    return digest_bytes(_sorted_json(values))


def digest_document(document: Mapping[str, Any]) -> str:
    """Equal for documents that differ only in when they were indexed."""
    return digest_values({**document, "indexed_at": None})


def now(days_ago: float = 0) -> str:
    return (datetime.now(UTC) - timedelta(days_ago)).strftime("%Y-%m-%dT%H:%M:%SZ")
