"""Tell one URL's fate: each decision with its file and line, and the document that it gives."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from searchbot.cli.arguments import add_profile
from searchbot.errors import DONE
from searchbot.terminal import show


def add_arguments(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.add_argument("url", metavar="URL", help="a page that is not stored is fetched, if the rules allow it")
    parser.add_argument("--offline", action="store_true", help="never fetch")


def run(arguments: Namespace) -> int:
    from searchbot.crawl.typed_urls import crawled_url
    from searchbot.ledger.opening import open_ledger
    from searchbot.profile.loader import load_profile
    from searchbot.report.explanation import Explanation

    profile = load_profile(arguments.profile)
    with closing(open_ledger(profile)) as ledger:
        url = crawled_url(arguments.url, profile, ledger)
        explanation = Explanation(profile, ledger, url)
        if arguments.offline or not explanation.needs_fetch:
            show(explanation.text())
            return DONE

        from searchbot.cli.trial_fetch import explain_by_fetching

        return explain_by_fetching(profile, url, explanation)
