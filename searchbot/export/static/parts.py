"""Pagefind indexes of bounded size, each of one language.

Pagefind holds a whole index in memory while it builds it, and searches only one language at a time.
"""

import base64
import re
import shutil
import subprocess
from collections import Counter
from html import escape
from pathlib import Path
from urllib.parse import quote

import regex

from searchbot.errors import BackendError, UsageError
from searchbot.export.source import ExportedDocument
from searchbot.export.tab_separated import cell
from searchbot.search.analysis import STEMMERS, language_code
from searchbot.search.vocabulary import Vocabulary
from searchbot.terminal import counted, tell

PART_CHARACTERS = 5_000_000
FILES_OF_TEXT_IN_A_PART = 200

_INSTALL = "Run: pip install 'pagefind[bin]==1.6.*'"
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]")  # as in page/finder.js
_INDEX_FILE = re.compile(r".*\.(pf_\w+|pagefind|json)")


class Parts:
    """Collects documents by language, and runs Pagefind whenever a part is full."""

    def __init__(self, work: Path, assets: Path, vocabulary: Vocabulary) -> None:
        self._program = _find_pagefind()
        self._work, self._assets, self._vocabulary = work, assets, vocabulary
        self._waiting = Counter[str]()  # characters, by language
        self.count = self.pages = 0

    def add(self, document: ExportedDocument, link: str) -> None:
        language = language_code(document.text("language") or self._vocabulary.default_language)
        language = language if language in STEMMERS else "unknown"
        (self._work / language).mkdir(parents=True, exist_ok=True)
        file = self._work / language / f"{self.pages:09}.html"
        self._waiting[language] += file.write_text(_as_html(document, link), encoding="utf-8")
        self.pages += 1
        if self._waiting[language] >= PART_CHARACTERS:
            self._build(language)
            tell(f"{counted(self.pages, 'page')} so far")

    def finish(self) -> None:
        for language, _ in self._waiting.most_common():
            self._build(language)

    def _build(self, language: str) -> None:
        # Not through the package's service, which waits 0.1 s for each page, and for ever if the program dies.
        options = ["--site=.", f"--force-language={language}", f"--max-fragments={FILES_OF_TEXT_IN_A_PART}"]
        options.append(f"--include-characters=_{self._vocabulary.characters.joining}")
        site = self._work / language
        result = subprocess.run([self._program, "--silent", *options], cwd=site, capture_output=True, text=True)
        if result.returncode:
            cause = result.stderr.strip()[-500:] or f"exit code {result.returncode}"
            raise BackendError(f"Pagefind failed, so nothing was exported: {cause}")
        self._keep(site / "pagefind")
        shutil.rmtree(site)
        del self._waiting[language]
        self.count += 1

    def _keep(self, bundle: Path) -> None:
        """A page that is opened from a disk may load plain scripts, but no modules or data. So all become scripts."""
        for file in bundle.rglob("*"):
            if _INDEX_FILE.fullmatch(file.name):
                script = self._assets / str(self.count) / f"{file.relative_to(bundle)}.js"
                script.parent.mkdir(parents=True, exist_ok=True)
                script.write_bytes(b'document.currentScript.content = "%b";\n' % base64.b64encode(file.read_bytes()))
        module = (bundle / "pagefind.js").read_text(encoding="utf-8").replace("import.meta.url", "undefined")
        body, exports = re.subn(r"\bexport\s*(?=\{[^{}]*\};?\s*$)", "return", module)
        if not exports:
            raise BackendError(f"This version of Pagefind is not supported. {_INSTALL}")
        function = f'function newPagefind(fetch) {{\n"use strict";\n{body}\n}}\n'
        (self._assets / "pagefind.js").write_text(function, encoding="utf-8")


def _find_pagefind() -> Path:
    try:
        from pagefind.service import get_executable
    except ImportError:
        raise UsageError(f"A static search needs Pagefind. {_INSTALL}") from None
    if (program := get_executable()) is None:
        raise UsageError(f"Pagefind's program is missing. {_INSTALL}")
    return program.absolute()


def _as_html(document: ExportedDocument, link: str) -> str:
    title, _, text = document.prose.replace("\u200b", "").partition("\n")
    text = text.lstrip().removeprefix(f"{title}\n")
    text = f"{text}\n{document.text('keywords')}".rstrip()
    # Encoded, so that no name or value means anything in Pagefind's own syntax.
    filters = "".join(
        f'<meta data-pagefind-filter="c{quote(name, safe="")}[content]" content="v{quote(value, safe="")}">'
        for name, values in document.categories.items()
        for value in values
    )
    return (
        f'<html><head><meta data-pagefind-meta="title[content]" content="{escape(cell(title))}">{filters}</head>'
        # The link travels as an id, because metadata is searched, and every page would be found by "html".
        f'<body><h1 id="v{quote(link, safe="")}">{_spaced(title or link)}</h1><p>{_spaced(text)}</p></body></html>'
    )


def _spaced(text: str) -> str:
    """Each Chinese or Japanese character is a word, as in the index."""
    return escape(text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text))
