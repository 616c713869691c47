"""Time crawls under special conditions: a distant site, long mapping files, a stalling host and a tiny site."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.arguments import add_row_names, add_sizes
from benchmarks.delayed_sites import DelayedSite, StallingSite, serving_late
from benchmarks.generated_rules import MATCHED_CATEGORY, add_rules
from benchmarks.generated_site import generated, write_site
from benchmarks.generated_text import Prose
from benchmarks.nginx import serving
from benchmarks.profile import temporary_profile
from benchmarks.real_sites import site_folder
from benchmarks.warm_up import add_warm_up_option, warm_up
from tests.support.opensearch import running_opensearch

LATENCY = 0.05
LATENCY_CONCURRENCY = 32
STALL_SECONDS = 20  # under the crawler's timeout
STALLING_PAGES = 200  # more than the crawler requests at once over all hosts
TINY_PAGES = 5
HEADER = """\
| Condition | Measured | Against | Ratio | Target |
|---|--:|--:|--:|--:|"""


class Row(NamedTuple):
    condition: str
    measured: str
    against: str
    ratio: str
    target: str


def main(argv: Sequence[str] | None = None) -> None:
    conditions = {"latency": _latency, "rules": _rules, "hosts": _hosts, "tiny": _tiny}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.conditions", description=__doc__)
    add_row_names(parser, conditions)
    sizes = (
        ("--latency-pages", 10_000, "pages of the site that answers late"),
        ("--rule-lines", 2000, "lines in each mapping file"),
        ("--rule-pages", 3000, "pages of the generated site that the rules are tried on"),
        ("--hosts", 200, "hosts, with the slow one"),
        ("--host-pages", 20, "pages on each of the other hosts"),
        ("--rounds", 3, "for rules and tiny, report the median of N"),
    )
    add_sizes(parser, sizes)
    parser.add_argument("--rule-site", metavar="SITE", default="postgresql", help="or a folder (default: postgresql)")
    add_warm_up_option(parser)
    arguments = parser.parse_args(argv)
    if arguments.hosts < 2:
        parser.error("--hosts must be 2 or more")
    with running_opensearch() as cluster:
        warm_up(cluster, arguments.warm_up)
        print(HEADER, flush=True)
        for name in arguments.rows:
            for row in conditions[name](cluster, arguments):
                print(f"| {' | '.join(row)} |", flush=True)


def _latency(cluster: str, arguments: argparse.Namespace) -> Iterator[Row]:
    site = DelayedSite("Distant site", Prose(arguments.latency_pages), arguments.latency_pages, LATENCY)
    with serving_late([site]), temporary_profile(cluster, site.url, concurrency=LATENCY_CONCURRENCY) as profile:
        run = profile.crawl(site.pages)
    limit = LATENCY_CONCURRENCY / LATENCY
    spans = {
        "process start to exit": run.seconds,
        "first request to last answer": site.last_answer - site.first_request,
    }
    for span, seconds in spans.items():
        rate = site.pages / seconds
        condition = f"{site.pages:,} pages after {1000 * LATENCY:.0f} ms, {span}"
        yield Row(condition, f"{rate:.0f} pages/s", f"{limit:.0f} possible", f"{rate / limit:.0%}", "85% or more")


def _rules(cluster: str, arguments: argparse.Namespace) -> Iterator[Row]:
    with generated(write_site, arguments.rule_pages) as generated_site:
        for name, folder in ((arguments.rule_site, site_folder(arguments.rule_site)), ("generated", generated_site)):
            rounds = [_without_and_with_rules(cluster, folder, arguments.rule_lines) for _ in range(arguments.rounds)]
            bare, ruled = map(median, zip(*rounds, strict=True))
            condition = f"{arguments.rule_lines:,} lines in each mapping file, {name}"
            yield Row(condition, f"{ruled:.1f} s", f"{bare:.1f} s without", f"{ruled / bare:.2f}", "under 1.15")


def _without_and_with_rules(cluster: str, folder: Path, lines: int) -> tuple[float, float]:
    with serving(folder) as site:
        with temporary_profile(cluster, site) as profile:
            bare = profile.run("crawl")
            pages = profile.search()["total"]
        with temporary_profile(cluster, site) as profile:
            add_rules(profile, site, folder, lines)
            ruled = profile.run("crawl")
            answer = profile.search()
    if answer["total"] != pages:
        raise SystemExit(f"{folder} gave {pages:,} pages without the rules, but {answer['total']:,} with them.")
    if not answer["facets"].get(MATCHED_CATEGORY):
        raise SystemExit(f"The rules gave no page of {folder} the category {MATCHED_CATEGORY}.")
    return bare.seconds, ruled.seconds


def _hosts(cluster: str, arguments: argparse.Namespace) -> Iterator[Row]:
    others = arguments.hosts - 1
    alone, beside = (_fetch_hosts(cluster, others, arguments.host_pages, stalling) for stalling in (False, True))
    condition = f"{others:,} hosts fetched beside a very slow one"
    yield Row(condition, f"{beside:.1f} s", f"{alone:.1f} s without", f"{beside / alone:.2f}", "about 1")


def _fetch_hosts(cluster: str, hosts: int, pages: int, with_stalling_host: bool) -> float:
    """Seconds from the crawl's first request until the prompt hosts have sent their last page."""
    prose = Prose(hosts * pages)
    prompt = [DelayedSite(f"Site {number}", prose, pages, LATENCY) for number in range(hosts)]
    sites = [StallingSite(prose, STALLING_PAGES, STALL_SECONDS, prompt), *prompt] if with_stalling_host else prompt
    with serving_late(sites), temporary_profile(cluster, *(site.url for site in sites)) as profile:
        profile.crawl(sum(site.pages for site in sites))
    return max(site.last_answer for site in prompt) - min(site.first_request for site in sites)


def _tiny(cluster: str, arguments: argparse.Namespace) -> Iterator[Row]:
    with generated(write_site, TINY_PAGES) as folder, serving(folder) as site:
        for back_end, address in (("embedded", None), ("OpenSearch", cluster)):
            times = []
            for _ in range(arguments.rounds):
                with temporary_profile(address, site) as profile:
                    times.append(profile.crawl(TINY_PAGES).seconds)
            yield Row(f"{TINY_PAGES} pages, {back_end}", f"{median(times):.2f} s", "", "", "0.7 s")


if __name__ == "__main__":
    main()
