"""The format csv: a row for each document, a column for each field and category."""

import csv
from typing import TextIO

from searchbot.export.source import ExportedDocument, Source, texts_of
from searchbot.export.tab_separated import cell
from searchbot.report.cells import inert

MAX_CELL_LENGTH = 32_767  # Excel's, in UTF-16 units

# Every other field, and each category, gets a column between these two groups.
FIRST_COLUMNS = (
    "url", "title", "abstract", "host", "profile", "index", "language", "content_type", "size",
    "published", "modified", "indexed_at", "priority",
)  # fmt: skip
LAST_COLUMNS = ("headings", "content")


def write_csv(source: Source, file: TextIO) -> None:
    names = {name for document in source for name in _flat(document)}
    columns = [*FIRST_COLUMNS, *sorted(names.difference(FIRST_COLUMNS, LAST_COLUMNS)), *LAST_COLUMNS]
    if file.seekable():  # Excel needs the byte-order mark to read UTF-8; a program behind a pipe would trip on it
        file.write("\ufeff")
    writer = csv.writer(file)
    writer.writerow(map(_cell, columns))
    for document in source:
        values = _flat(document)
        writer.writerow(_cell(values.get(name)) for name in columns)


def _flat(document: ExportedDocument) -> dict[str, object]:
    fields = {name: value for name, value in document.fields.items() if name != "categories"}
    return fields | {f"categories.{name}": values for name, values in document.categories.items()}


def _cell(value: object) -> str:
    text = inert(cell(" | ".join(texts_of(value))))
    if 2 * len(text) <= MAX_CELL_LENGTH or len(units := text.encode("utf-16-le")) <= 2 * MAX_CELL_LENGTH:
        return text
    return units[: 2 * (MAX_CELL_LENGTH - 1)].decode("utf-16-le", errors="ignore") + "…"
