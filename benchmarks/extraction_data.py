"""Reads and scores WCXB, the Web Content Extraction Benchmark (Murrough Foley, 2026, CC BY 4.0)."""

import gzip
import json
import re
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import turbohtml
from turbohtml import Document


class Page(NamedTuple):
    file: Path
    host: str
    kind: str
    content: str

    def body(self) -> bytes:
        return gzip.decompress(self.file.read_bytes())

    def fold(self, folds: int) -> int:
        return zlib.crc32(self.host.encode()) % folds


def read_pages(folder: Path) -> list[Page]:
    """`folder` holds `html/` and `ground-truth/`."""
    pages = []
    for file in sorted(folder.glob("ground-truth/*.json")):
        record = json.loads(file.read_bytes())
        host = (urlsplit(record.get("url") or "").hostname or "").removeprefix("www.")
        kind, content = record["_internal"]["page_type"]["primary"], record["ground_truth"].get("main_content") or ""
        pages.append(Page(folder / "html" / f"{file.stem}.html.gz", host, kind, content))
    if not pages:
        raise SystemExit(f"{folder} has no ground-truth/*.json: give the folder of an unpacked WCXB split")
    return pages


def parse(body: bytes) -> Document:
    """The pages were saved as UTF-8, whatever they declare."""
    return turbohtml.parse(body, encoding="utf-8", positions=False)


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def recall_and_f1(text: str, content: str) -> tuple[float, float]:
    found, wanted = Counter(words_of(text)), Counter(words_of(content))
    if not wanted:
        return float(not found), float(not found)
    shared = (found & wanted).total()
    return shared / wanted.total(), 2 * shared / (found.total() + wanted.total())
