"""A report as text, CSV or JSON, written row by row."""

import csv
import json
from collections.abc import Iterable
from itertools import islice
from typing import TextIO

from searchbot.report.cells import inert
from searchbot.report.sections import Section
from searchbot.terminal import printable

LINKING_PAGES_SHOWN = 5


def write_text(sections: Iterable[Section], file: TextIO, row_limit: int | None) -> None:
    empty = []
    for section in sections:
        rows, count = iter(section.rows), 0
        for count, row in enumerate(islice(rows, row_limit), 1):
            if count == 1:
                print(section.title, file=file)
            print(printable(f"  {row.subject}  {row.detail}".rstrip()), file=file)
            shown = row.linked_from[:LINKING_PAGES_SHOWN] if row_limit else row.linked_from
            file.writelines(f"      linked from {printable(url)}\n" for url in shown)
            if more := len(row.linked_from) - len(shown):
                print(f"      and from {more:,} more", file=file)
        if more := sum(1 for _ in rows):
            print(f"  and {more:,} more; --output FILE saves them all", file=file)
        if count:
            print(file=file)
        else:
            empty.append(section.title.lower())
    if empty:
        print(f"None found: {', '.join(empty)}.", file=file)


def write_csv(sections: Iterable[Section], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(["section", "subject", "detail", "linked_from"])
    for section in sections:
        for row in section.rows:
            for source in row.linked_from or [""]:
                writer.writerow(map(inert, (section.name, row.subject, row.detail, source)))


def write_json(sections: Iterable[Section], file: TextIO) -> None:
    file.write("{")
    for position, section in enumerate(sections):
        file.write(f'{"," if position else ""}\n"{section.name}": [')
        for number, row in enumerate(section.rows):
            entry: dict[str, object] = {section.subject: row.subject, "detail": row.detail}
            if row.linked_from:
                entry["linked_from"] = row.linked_from
            file.write(f"{',' if number else ''}\n  {json.dumps(entry)}")
        file.write("]")
    file.write("\n}\n")
