"""The formats words and text, and the lines that all tab-separated formats are made of."""

import hashlib
from collections.abc import Iterator

from searchbot.export.source import ExportedDocument, Source
from searchbot.export.splitting import Splitter
from searchbot.terminal import printable

ADDRESS = "/addr"


def cell(text: str) -> str:
    """Without tabs, line breaks or control characters."""
    text = " ".join(text.split())
    return text if text.isprintable() else printable(text)


def line(*values: str) -> str:
    return "\t".join(map(cell, values)) + "\n"


def text_lines(source: Source, splitter: Splitter) -> Iterator[str]:
    for document in source:
        yield line(*_heading(document), splitter.without_stop_words(document.text("content")))


def word_lines(
    source: Source, splitter: Splitter, key_tag: str | None, *, counts: bool, addresses_first: bool
) -> Iterator[str]:
    if addresses_first:
        for document in source:
            yield line(ADDRESS, _key(source, document, key_tag), *_heading(document))
    for document in source:
        key = _key(source, document, key_tag)
        if not addresses_first:
            yield line(ADDRESS, key, *_heading(document))
        words = splitter.counts(document.prose)
        yield "".join(f"{key}\t{word}\t{count}\n" if counts else f"{key}\t{word}\n" for word, count in words.items())


def _heading(document: ExportedDocument) -> tuple[str, str, str]:
    return document.url, document.text("title"), document.text("abstract")


def _key(source: Source, document: ExportedDocument, tag: str | None) -> str:
    values = source.extract_of(document).meta.get(tag.strip().lower()) if tag else None
    key = cell(values[0]) if values else ""
    # With the key /addr, a page's words would read as addresses.
    return key if key not in ("", ADDRESS) else hashlib.md5(document.url.encode(), usedforsecurity=False).hexdigest()
