"""Time work that searchbot was not tuned on: other real sites, PDFs, rendering, the embedded index and commands."""

import argparse
import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.arguments import add_row_names, positive
from benchmarks.generated_pdfs import PAGES as PDF_PAGES
from benchmarks.generated_pdfs import write_pdfs
from benchmarks.generated_site import generated, write_scripted_site
from benchmarks.generated_text import LAST_WORD
from benchmarks.measure import Measurement
from benchmarks.nginx import serving
from benchmarks.profile import Profile, temporary_profile
from benchmarks.real_sites import site_folder
from benchmarks.throughput import throughput_header, throughput_row
from benchmarks.warm_up import add_warm_up_option, warm_up
from tests.support.opensearch import running_opensearch

LEAST_SHARE_INDEXED = 0.95  # a real site has a few pages that nothing links to


def main(argv: Sequence[str] | None = None) -> None:
    workloads = {"large": _large, "small": _small, "pdfs": _pdfs, "rendered": _rendered, "embedded": _embedded}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.untuned", description=__doc__)
    add_row_names(parser, workloads)
    parser.add_argument("--large-site", metavar="SITE", default="openjdk", help="or a folder (default: openjdk)")
    parser.add_argument("--small-site", metavar="SITE", default="apache", help="or a folder (default: apache)")
    parser.add_argument("--pdfs", metavar="N", type=positive, default=300, help="default: 300")
    parser.add_argument("--rendered-pages", metavar="N", type=positive, default=100, help="default: 100")
    add_warm_up_option(parser)
    arguments = parser.parse_args(argv)
    with running_opensearch() as cluster:
        warm_up(cluster, arguments.warm_up)
        print(throughput_header("Work"), flush=True)
        for name in arguments.rows:
            for row in workloads[name](cluster, arguments):
                print(row, flush=True)


def _large(cluster: str, arguments: argparse.Namespace) -> Iterator[str]:
    return _real_site(cluster, arguments.large_site, with_commands=True)


def _small(cluster: str, arguments: argparse.Namespace) -> Iterator[str]:
    return _real_site(cluster, arguments.small_site)


def _embedded(cluster: str, arguments: argparse.Namespace) -> Iterator[str]:
    return _real_site(None, arguments.large_site)


def _real_site(cluster: str | None, name: str, with_commands: bool = False) -> Iterator[str]:
    folder = site_folder(name)
    distinct = _distinct_pages(folder)  # also brings the files into the page cache
    with serving(folder) as site, temporary_profile(cluster, site) as profile:
        profile.follow_pages_only()
        run = profile.run("crawl")
        pages = profile.search()["total"]
        if pages < LEAST_SHARE_INDEXED * distinct:
            raise SystemExit(f"Only {pages:,} of the {distinct:,} distinct pages in {folder} were indexed.")
        yield throughput_row(f"Crawl of {name}{'' if cluster else ', embedded'}", pages, run)
        if with_commands:
            yield throughput_row(f"`apply` of a new category to {name}", pages, _apply(profile, pages))
            yield throughput_row(f"`report` on {name}", pages, _report(profile))
            yield throughput_row(f"`export` of {name}", pages, _export(profile, pages))


def _distinct_pages(folder: Path) -> int:
    return len({hashlib.sha256(file.read_bytes()).digest() for file in folder.rglob("*.html") if file.is_file()})


def _apply(profile: Profile, pages: int) -> Measurement:
    profile.prepend("regex-url-to-category-mapping.txt", [".*->Edition->second"])
    run = profile.run("apply")
    if (found := profile.search()["facets"].get("Edition")) != {"second": pages}:
        raise SystemExit(f"Expected the new category on {pages:,} pages, but a search gives {found}.")
    return run


def _report(profile: Profile) -> Measurement:
    run = profile.run("report", "--json")
    if not json.loads(run.output):
        raise SystemExit("The report is empty.")
    return run


def _export(profile: Profile, pages: int) -> Measurement:
    run = profile.run("export")
    if (exported := run.output.count("\n")) != pages:
        raise SystemExit(f"Expected {pages:,} documents, but the export has {exported:,}.")
    return run


def _pdfs(cluster: str, arguments: argparse.Namespace) -> Iterator[str]:
    files = arguments.pdfs
    with generated(write_pdfs, files) as folder, temporary_profile(cluster, f"{folder}/") as profile:
        yield throughput_row(f"Folder of {PDF_PAGES}-page PDFs", files, profile.crawl(files, each_with=LAST_WORD))


def _rendered(cluster: str, arguments: argparse.Namespace) -> Iterator[str]:
    pages = arguments.rendered_pages
    with (
        generated(write_scripted_site, pages) as folder,
        serving(folder) as site,
        temporary_profile(cluster, site) as profile,
    ):
        yield throughput_row("Rendered site", pages, profile.crawl(pages, each_with=LAST_WORD))


if __name__ == "__main__":
    main()
