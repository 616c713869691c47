"""How often a hit on the right page links to the right section.

The folder holds one subfolder for each set, with `site/` (start at index.html) and `queries.json`, a list of
`{"query": ..., "anchors": ["page.html#id", ...]}`. The published figures are from these sets, which are no part of
searchbot:

- aws-full: AWS's guides (CC BY-SA 4.0) with the 100 questions of github.com/siagholami/aws-documentation (CC BY 4.0).
  Its anchors are derived from the answers' text.
- pg: PostgreSQL 15's manual and its index terms.
"""

import argparse
import json
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import lxml.html

from benchmarks.nginx import serving
from benchmarks.relevance import crawl
from searchbot.backends.opening import open_searcher
from searchbot.errors import QueryError
from searchbot.profile.loader import load_setup
from searchbot.search.merge import search_all
from searchbot.search.request import SearchRequest
from searchbot.search.searcher import Searcher

RANKS = 50  # in which the right page is looked for

Entry = dict[str, Any]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sections", description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("folder", type=Path, help="the unpacked sets")
    parser.add_argument("--keep", metavar="DIR", type=Path, help="keep the indices, and use them again next time")
    arguments = parser.parse_args(argv)
    sets = {
        file.parent: entries
        for file in sorted(arguments.folder.glob("*/queries.json"))
        if (entries := [entry for entry in json.loads(file.read_bytes()) if entry.get("anchors")])
    }
    if not sets:
        parser.error(f"no set in {arguments.folder} has anchors")
    print("| Set | Queries | That find their page | Right section |\n|---|--:|--:|--:|")
    every: list[bool] = []
    with tempfile.TemporaryDirectory(prefix="searchbot-") as temporary:
        for folder, entries in sets.items():
            profile = _crawled(arguments.keep or Path(temporary), folder)
            with closing(open_searcher(load_setup(str(profile)))) as searcher:
                for label, part in _halves(folder.name, entries):
                    verdicts = [verdict for entry in part if (verdict := _judge(searcher, folder, entry)) is not None]
                    _print_row(label, len(part), verdicts)
                    every += verdicts
    _print_row("All", sum(map(len, sets.values())), every)


def _print_row(label: str, queries: int, verdicts: list[bool]) -> None:
    print(f"| {label} | {queries:,} | {len(verdicts):,} | {sum(verdicts) / max(1, len(verdicts)):.1%} |", flush=True)


def _crawled(project: Path, folder: Path) -> Path:
    if not (profile := project / folder.name).exists():
        project.mkdir(parents=True, exist_ok=True)
        with serving(folder / "site") as site:
            crawl(profile, site, None)
    return profile


def _halves(name: str, entries: list[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    if name != "pg":
        yield name, entries
        return
    for half, label in enumerate(("pg, the half tuned on", "pg, the other half")):
        yield label, [entry for entry in entries if zlib.crc32(entry["query"].encode()) % 2 == half]


def _judge(searcher: Searcher, folder: Path, entry: Entry) -> bool | None:
    """Whether the first hit on a right page has a right section. None if there is no such hit."""
    with suppress(QueryError):
        for hit in search_all([searcher], SearchRequest(entry["query"]).search(RANKS, 0, dict)).hits:
            page = unquote(urlsplit(hit.document["url"]).path[1:])
            if right := {link.partition("#")[2] for link in entry["anchors"] if link.startswith(f"{page}#")}:
                anchor = unquote(urlsplit(hit.section.url).fragment) if hit.section else None
                return not right.isdisjoint(_ids_at(folder / "site" / page, anchor))
    return None


def _ids_at(file: Path, anchor: str | None) -> list[str]:
    """Of the element that an anchor leads to and those around it. Without an anchor, that of the first h1."""
    target = "(//*[@id=$anchor] | //a[@name=$anchor])[1]/ancestor-or-self::*" if anchor else "(//h1)[1]"
    return list(_parsed(file).xpath(f"{target}/@id", anchor=anchor or ""))


@cache
def _parsed(file: Path) -> Any:
    return lxml.html.parse(file)


if __name__ == "__main__":
    main()
