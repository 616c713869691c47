"""Time `searchbot apply` after rule edits that touch every page of a generated site, on the embedded back end."""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.arguments import positive
from benchmarks.generated_site import generated, write_site
from benchmarks.measure import SEARCHBOT, measure
from benchmarks.nginx import serving
from benchmarks.throughput import throughput_header, throughput_row


class Rules(NamedTuple):
    """Where every page goes, and the value that it has in the category Edition."""

    index_name: str
    edition: str


CRAWLED = Rules("old_index", "first")
MOVED = CRAWLED._replace(index_name="new_index")
RELABELLED = MOVED._replace(edition="second")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.apply", description=__doc__)
    parser.add_argument("--pages", metavar="N", type=positive, default=10_000, help="default: 10000")
    parser.add_argument("--keep", metavar="DIR", type=Path, help="keep the crawled state here, and reuse it")
    arguments = parser.parse_args(argv)
    with tempfile.TemporaryDirectory(prefix="searchbot-benchmark-") as scratch:
        profile = (arguments.keep or Path(scratch)).resolve() / f"pages-{arguments.pages}" / "config" / "generated"
        _prepare(profile, arguments.pages)
        _time_edits(profile, arguments.pages)


def _prepare(profile: Path, pages: int) -> None:
    profile.mkdir(parents=True, exist_ok=True)
    _write_rules(profile, CRAWLED)
    crawled = profile / "crawled"
    if crawled.exists():
        measure(SEARCHBOT, "apply", profile)  # undoes the edits of the run before
    else:
        # A crawl that was cut short knows the site by a port that is no longer served.
        shutil.rmtree(profile.parents[1] / "data", ignore_errors=True)
        _crawl(profile, pages)
        crawled.touch()
    _require_indexed(profile, pages, CRAWLED)


def _crawl(profile: Path, pages: int) -> None:
    print(f"Generating and crawling {pages:,} pages...", file=sys.stderr)
    with generated(write_site, pages) as folder, serving(folder) as site:
        options = {"start_urls": [site], "concurrency": 16, "delay": 0, "boilerplate": "off"}
        (profile / "profile.yml").write_text(json.dumps(options))
        measure(SEARCHBOT, "crawl", profile)


def _time_edits(profile: Path, pages: int) -> None:
    print(throughput_header("Edit"), flush=True)
    _write_rules(profile, MOVED)
    rehearsal = measure(SEARCHBOT, "apply", profile, "--dry-run")
    if f"({pages:,} moved)" not in rehearsal.output:
        raise SystemExit(f"The dry run did not plan to move {pages:,} pages:\n{rehearsal.output}")
    _require_indexed(profile, pages, CRAWLED)
    print(throughput_row("Routing, `--dry-run`", pages, rehearsal), flush=True)
    for edit, rules in (("Routing", MOVED), ("Category", RELABELLED), ("None", RELABELLED)):
        _write_rules(profile, rules)
        run = measure(SEARCHBOT, "apply", profile)
        _require_indexed(profile, pages, rules)
        print(throughput_row(edit, pages, run), flush=True)


def _write_rules(profile: Path, rules: Rules) -> None:
    (profile / "meta-tag-mapping.txt").write_text("author->Author\n")
    (profile / "index-name-mapping.txt").write_text(f".*->{rules.index_name}\n")
    (profile / "regex-url-to-category-mapping.txt").write_text(
        f"/section-(\\d+)/->Section->$1\n.*->Edition->{rules.edition}\n"
    )


def _require_indexed(profile: Path, pages: int, rules: Rules) -> None:
    """The second search, of all indices, would show copies left behind."""
    for scope in (["--index", rules.index_name], []):
        answer = json.loads(measure(SEARCHBOT, "search", profile, "", "--json", "--limit=0", *scope).output)
        found = answer["total"], answer["facets"].get("Edition")
        if found != (pages, {rules.edition: pages}):
            raise SystemExit(f"Expected {pages:,} pages with {rules}, but a search gives {found}.")


if __name__ == "__main__":
    main()
