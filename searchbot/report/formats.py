"""A report as text, CSV or JSON, written row by row."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TextIO

from searchbot.report.cells import inert
from searchbot.report.linking_pages import Referrers
from searchbot.report.sections import RunChanges, Section
from searchbot.terminal import counted, printable

PAGES_SHOWN = 5  # under one row, on a terminal


def write_text(sections: Iterable[Section], file: TextIO, row_limit: int | None) -> None:
    empty = []
    for section in sections:
        rows, count = iter(section.rows), 0
        for count, row in enumerate(islice(rows, row_limit), 1):
            if count == 1:
                print(section.title, file=file)
            print(printable(f"  {row.subject}  {row.detail}".rstrip()), file=file)
            pages_limit = PAGES_SHOWN if row_limit else None
            lines = [*_referrer_lines(row.linked_from, pages_limit), *_change_lines(row.changes, pages_limit)]
            lines += [f"add to {name}: {line}" for name, line in row.lines_to_add.items()]
            file.writelines(f"      {printable(line)}\n" for line in lines)
        if more := sum(1 for _ in rows):
            print(f"  and {more:,} more; --output FILE saves them all", file=file)
        if count:
            print(file=file)
        else:
            empty.append(section.title[0].lower() + section.title[1:])
    if empty:
        print(f"None found: {', '.join(empty)}.", file=file)


def _referrer_lines(referrers: Referrers | None, limit: int | None) -> Iterator[str]:
    if referrers:
        for url in (shown := referrers.pages[:limit]):
            written = referrers.written_as.get(url)
            yield f"linked from {url}" + (f" as {written}" if written else "")
        if more := referrers.total - len(shown):
            yield f"and from {more:,} more" + ("; --output FILE lists them" if limit else "")


def _change_lines(changes: RunChanges | None, limit: int | None) -> Iterator[str]:
    if changes:
        shown = list(islice(changes.pages, limit))
        yield from (f"{change.kind:<8}{change.url}  {change.reason}" for change in shown)
        if (more := changes.total - len(shown)) and len(shown) == limit:
            yield f"and {more:,} more; --run {changes.run} lists them"
        elif more:
            yield f"the ledger has no list of {counted(more, 'further page' if shown else 'page')}"


def write_csv(sections: Iterable[Section], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(["section", "subject", "detail", "linked_from", "written_as"])
    for section in sections:
        for row in section.rows:
            referrers = row.linked_from or Referrers()
            for source in referrers.pages or [""]:
                written = referrers.written_as.get(source, "")
                writer.writerow(map(inert, (section.name, row.subject, row.detail, source, written)))
            for change in row.changes.pages if row.changes else ():
                writer.writerow(map(inert, (change.kind, change.url, f"{row.subject}: {change.reason}", "", "")))
            for name, line in row.lines_to_add.items():
                writer.writerow(map(inert, (name, row.subject, line, "", "")))


def write_json(sections: Iterable[Section], file: TextIO) -> None:
    file.write("{")
    for position, section in enumerate(sections):
        file.write(f'{"," if position else ""}\n"{section.name}": [')
        for number, row in enumerate(section.rows):
            entry: dict[str, object] = {section.subject: row.subject, "detail": row.detail}
            if (referrers := row.linked_from) and referrers.pages:
                entry["linked_from"] = referrers.pages
                if referrers.written_as:
                    entry["written_as"] = referrers.written_as
                if more := referrers.total - len(referrers.pages):
                    entry["linked_from_more"] = more
            if row.changes:
                entry |= {"run": row.changes.run, "changes": [change._asdict() for change in row.changes.pages]}
            if row.lines_to_add:
                entry["lines_to_add"] = row.lines_to_add
            file.write(f"{',' if number else ''}\n  {json.dumps(entry)}")
        file.write("]")
    file.write("\n}\n")
