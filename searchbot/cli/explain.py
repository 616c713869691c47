"""Tell one URL's fate: each decision with its file and line, and the document that it gives."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from searchbot.cli.arguments import add_profile
from searchbot.exit_codes import DONE, UsageError
from searchbot.terminal import show


def add_arguments(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.add_argument("url", metavar="URL", help="a page that is not stored is fetched, if the rules allow it")
    parser.add_argument("--offline", action="store_true", help="never fetch")


def run(arguments: Namespace) -> int:
    from searchbot.ledger import Ledger
    from searchbot.profile.loader import load_profile
    from searchbot.report.explanation import Explanation
    from searchbot.rules.urls import normalize

    profile = load_profile(arguments.profile)
    url = normalize(arguments.url, profile.admission.start_urls[0] if arguments.url.startswith("/") else None)
    if url is None:
        raise UsageError(f"{arguments.url!r} is not a web address. Write it in full, as in https://www.abc.com/news/")
    with closing(Ledger(profile.location.state, profile.name)) as ledger:
        explanation = Explanation(profile, ledger, url)
        if arguments.offline or not explanation.needs_fetch:
            show(explanation.text())
            return DONE

    from searchbot.cli.trial_fetch import explain_by_fetching

    show(explain_by_fetching(profile, url))
    return DONE
