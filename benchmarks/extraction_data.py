"""Reads and scores two sets of labelled pages.

WCXB is the Web Content Extraction Benchmark (Murrough Foley, 2026, CC BY 4.0). The pages with snippets are
trafilatura's evaluation set (Adrien Barbaresi and contributors, github.com/adbar/trafilatura, Apache-2.0).
"""

import argparse
import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import trafilatura
from turbohtml import Document

from searchbot.extract.shown import parse_shown

FOLDS = 5


class Page(NamedTuple):
    """A page of WCXB, with all of its main text."""

    file: Path
    host: str
    kind: str
    content: str

    def body(self) -> bytes:
        return gzip.decompress(self.file.read_bytes())

    @staticmethod
    def parse(body: bytes) -> Document:
        """The pages were saved as UTF-8, whatever they declare."""
        return parse_shown(body, encoding="utf-8")


class SnippetPage(NamedTuple):
    """A page of trafilatura's set, with a few snippets that its main text must have and a few that it must not."""

    file: Path
    host: str
    wanted: list[str]
    unwanted: list[str]

    def body(self) -> bytes:
        return self.file.read_bytes()

    @staticmethod
    def parse(body: bytes) -> Document:
        return parse_shown(body, detect_encoding=True)


def read_arguments(description: str | None) -> tuple[list[Page], list[SnippetPage]]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("wcxb", type=Path, help="the folder with html/ and ground-truth/")
    parser.add_argument("snippets", type=Path, help="the folder with pages/ and evaldata.json")
    arguments = parser.parse_args()
    return read_pages(arguments.wcxb), read_snippet_pages(arguments.snippets)


def read_pages(folder: Path) -> list[Page]:
    """`folder` holds `html/` and `ground-truth/`."""
    pages = []
    for file in sorted(folder.glob("ground-truth/*.json")):
        record = json.loads(file.read_bytes())
        host = _host(record.get("url") or "")
        kind, content = record["_internal"]["page_type"]["primary"], record["ground_truth"].get("main_content") or ""
        pages.append(Page(folder / "html" / f"{file.stem}.html.gz", host, kind, content))
    if not pages:
        raise SystemExit(f"{folder} has no ground-truth/*.json: give the folder of an unpacked WCXB split")
    return pages


def read_snippet_pages(folder: Path) -> list[SnippetPage]:
    if not (index := folder / "evaldata.json").is_file():
        raise SystemExit(f"{folder} has no evaldata.json: give the folder of trafilatura's evaluation set")
    return [
        SnippetPage(folder / "pages" / record["file"], _host(url) or url, record["with"], record["without"])
        for url, record in json.loads(index.read_bytes()).items()
    ]


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def fold_of(host: str) -> int:
    return zlib.crc32(host.encode()) % FOLDS


def by_trafilatura(body: bytes) -> str:
    return trafilatura.extract(body, include_comments=False) or ""


def snippet_scores(texts: Iterable[tuple[SnippetPage, str]]) -> tuple[float, float, float]:
    """Precision, recall and F1 over the snippets of all pages, as trafilatura's own evaluation counts them."""
    right = wrong = wanted = 0
    for page, text in texts:
        right += sum(snippet in text for snippet in page.wanted)
        wrong += sum(snippet in text for snippet in page.unwanted)
        wanted += len(page.wanted)
    return right / max(right + wrong, 1), right / wanted, 2 * right / (right + wrong + wanted)


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def recall_and_f1(text: str, content: str) -> tuple[float, float]:
    found, wanted = Counter(words_of(text)), Counter(words_of(content))
    if not wanted:
        return float(not found), float(not found)
    shared = (found & wanted).total()
    return shared / wanted.total(), 2 * shared / (found.total() + wanted.total())
