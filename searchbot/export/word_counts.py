"""The vocabulary of a profile, with the number of pages that have each word."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice

import regex

from searchbot.export.source import ExportedDocument, Source
from searchbot.export.splitting import Splitter, lowered
from searchbot.search.analysis import fold

PAGES_IN_A_BATCH = 500

_NON_LATIN_LETTER = regex.compile(r"[\p{L}--\p{Latin}--\p{Common}]", regex.V1)


@dataclass(frozen=True)
class WordFilter:
    """True asks for a trait, False for its absence, and None for neither."""

    prefix: str = ""
    min_length: int = 0
    max_length: int | None = None
    digits: bool | None = None
    capitals: bool | None = None
    non_latin: bool | None = None

    def admits(self, word: str, *, always_capitalized: bool) -> bool:
        return (
            self.min_length <= len(word) <= (self.max_length or len(word))
            and (not self.prefix or fold(word).startswith(fold(self.prefix)))
            and self.capitals in (None, always_capitalized)
            and (self.digits is None or self.digits == any(map(str.isdigit, word)))
            and (self.non_latin is None or self.non_latin == bool(_NON_LATIN_LETTER.search(word)))
        )


def count_pages(
    source: Iterable[ExportedDocument], splitter: Splitter, wanted: WordFilter, *, by_word: bool
) -> Iterator[tuple[str, int]]:
    """The commonest word first, unless they are sorted by word."""
    documents = iter(source)
    try:
        # SQLite keeps a database without a name in a temporary file, as a vocabulary grows with the site.
        with closing(sqlite3.connect("")) as tally:
            tally.execute("CREATE TABLE words (word TEXT PRIMARY KEY, pages INT, capitalized INT) WITHOUT ROWID")
            for first in documents:
                tally.executemany(
                    """INSERT INTO words VALUES (?, ?, ?) ON CONFLICT (word) DO UPDATE
                    SET pages = pages + excluded.pages, capitalized = capitalized AND excluded.capitalized""",
                    _count_batch(chain([first], islice(documents, PAGES_IN_A_BATCH)), splitter),
                )
            rows = tally.execute(f"SELECT * FROM words ORDER BY {'' if by_word else 'pages DESC,'} word")
            for word, pages, capitalized in rows:
                if wanted.admits(word, always_capitalized=bool(capitalized)):
                    yield word, pages
    except sqlite3.Error as error:
        raise OSError(0, str(error), "The folder for temporary files (TMPDIR)") from error


def _count_batch(documents: Iterator[ExportedDocument], splitter: Splitter) -> list[tuple[str, int, bool]]:
    pages, spellings = Counter[str](), set[str]()
    for document in documents:
        written = splitter.spellings(document.prose)
        spellings |= written
        pages.update(set(lowered(written)))
    return [(word, count, word not in spellings) for word, count in sorted(pages.items())]


def pages_with(word: str, source: Source, splitter: Splitter) -> Iterator[tuple[ExportedDocument, int]]:
    """Each with the number of times that it has the word. That may be a stop word, or several words in a row."""
    parts = lowered(splitter.words(word))
    for document in source:
        words = lowered(splitter.words(document.prose))
        starts = (position for position, each in enumerate(words) if each == parts[0])
        if count := sum(words[start : start + len(parts)] == parts for start in starts):
            yield document, count
